#include "compiler.h"

#include "standard_headers_cuh.h"

#include <dlfcn.h>
#include <libgen.h>
#include <link.h>
#include <nvrtc.h>
#include <sys/stat.h>

#define NVRTC_ENTRIES(X)                                                                           \
    X(Version)                                                                                     \
    X(GetErrorString)                                                                              \
    X(GetNumSupportedArchs)                                                                        \
    X(GetSupportedArchs)                                                                           \
    X(CreateProgram)                                                                               \
    X(DestroyProgram)                                                                              \
    X(AddNameExpression)                                                                           \
    X(CompileProgram)                                                                              \
    X(GetProgramLogSize)                                                                           \
    X(GetProgramLog)                                                                               \
    X(GetLoweredName)                                                                              \
    X(GetCUBINSize)                                                                                \
    X(GetCUBIN)                                                                                    \
    X(GetPTXSize)                                                                                  \
    X(GetPTX)

struct compilation {
#define DECLARE(name) typeof(nvrtc##name) *(name);
    NVRTC_ENTRIES(DECLARE)
#undef DECLARE
    const hal_kernel_desc *desc;
    nvrtcProgram program;
    char **options;
    int option_count;
    bool makes_cubin;
    bool lowers_name;
};

#define NVRTC(compilation, name, ...) check(compilation, (compilation)->name(__VA_ARGS__), #name)

static bool try_file(struct compiler *compiler, const char *folder, const char *name)
{
    char path[PATH_MAX + 64], real[PATH_MAX];
    struct stat status;
    snprintf(path, sizeof path, "%s%s", folder ? folder : "", name);
    if (!folder || *path != '/' || !realpath(path, real) || stat(real, &status) != 0)
        return false;
    memcpy(compiler->path, real, sizeof real);
    snprintf(compiler->identity, sizeof compiler->identity, "%.64s (%jx-%jx)",
             strrchr(real, '/') + 1, (uintmax_t)status.st_size, (uintmax_t)status.st_mtime);
    return true;
}

/* The folders of $LD_LIBRARY_PATH and of the system. */
static bool try_search_path(struct compiler *compiler, const char *name)
{
    void *program = dlopen(nullptr, RTLD_NOW);
    Dl_serinfo size;
    if (dlinfo(program, RTLD_DI_SERINFOSIZE, &size) != 0)
        return false;
    Dl_serinfo *search = malloc(size.dls_size + sizeof size);
    if (!search)
        return false;
    *search = size;
    bool found = false;
    if (dlinfo(program, RTLD_DI_SERINFO, search) == 0)
        for (const Dl_serpath *folder = search->dls_serpath;
             !found && folder < search->dls_serpath + search->dls_cnt; folder++)
            found = try_file(compiler, folder->dls_name, name);
    free(search);
    return found;
}

/* Only the loader can read its cache, and only by loading the library. */
static bool try_loader(struct compiler *compiler, const char *name)
{
    void *library = dlopen(name, RTLD_LAZY | RTLD_LOCAL | RTLD_NODELETE);
    struct link_map *map;
    return library && dlinfo(library, RTLD_DI_LINKMAP, &map) == 0 &&
           try_file(compiler, "", map->l_name);
}

void compiler_find(struct compiler *compiler, const char *named, int driver_version, uint32_t arch)
{
    if (named) {
        try_file(compiler, "", named);
        return;
    }
    for (int major = driver_version >= 13000 && arch >= 75 ? 13 : 12; major >= 12; major--) {
        char in_toolkit[32];
        snprintf(in_toolkit, sizeof in_toolkit, "/lib64/libnvrtc.so.%d", major);
        const char *in_folder = strrchr(in_toolkit, '/');
        if (try_search_path(compiler, in_folder) ||
            try_file(compiler, secure_getenv("CUDA_HOME"), in_toolkit) ||
            try_file(compiler, "/usr/local/cuda", in_toolkit) ||
            try_loader(compiler, in_folder + 1))
            return;
    }
}

static hal_status check(const struct compilation *compilation, nvrtcResult result, const char *call)
{
    if (result == NVRTC_SUCCESS)
        return HAL_OK;
    return FAIL(result == NVRTC_ERROR_OUT_OF_MEMORY ? HAL_ERROR_OUT_OF_MEMORY : HAL_ERROR_DRIVER,
                "nvrtc%s: %s (%d)", call, compilation->GetErrorString(result), result);
}

static hal_status load(const struct compiler *compiler, struct compilation *compilation)
{
    void *library = dlopen(compiler->path, RTLD_NOW | RTLD_LOCAL | RTLD_NODELETE);
#define LOAD(name)                                                                                 \
    compilation->name = library ? dlsym(library, "nvrtc" #name) : nullptr;                         \
    if (!compilation->name)                                                                        \
        return FAIL(HAL_ERROR_UNAVAILABLE, "cannot load NVRTC: %s", dlerror());
    NVRTC_ENTRIES(LOAD)
#undef LOAD
    return HAL_OK;
}

static hal_status add_option(struct compilation *compilation, const char *start, const char *middle,
                             const char *end)
{
    if (asprintf(&compilation->options[compilation->option_count], "%s%s%s", start, middle, end) <
        0)
        return FAIL_NO_MEMORY();
    compilation->option_count++;
    return HAL_OK;
}

static hal_status choose_target(struct compilation *compilation, uint32_t arch)
{
    int count, known[256], nearest = 0;
    TRY(NVRTC(compilation, GetNumSupportedArchs, &count));
    if (count > (int)COUNT_OF(known))
        return FAIL(HAL_ERROR_DRIVER, "NVRTC lists %d architectures", count);
    TRY(NVRTC(compilation, GetSupportedArchs, known));
    for (int i = 0; i < count; i++)
        if (known[i] > nearest && known[i] <= (int)arch)
            nearest = known[i];
    if (!nearest)
        return FAIL(HAL_ERROR_UNSUPPORTED, "this NVRTC is too new for sm_%u", arch);
    char number[16];
    snprintf(number, sizeof number, "%d", nearest);
    /* A cubin loads on drivers that are older than NVRTC, where its PTX would not. */
    compilation->makes_cubin = nearest == (int)arch;
    return add_option(compilation,
                      "--gpu-architecture=", compilation->makes_cubin ? "sm_" : "compute_", number);
}

static hal_status choose_options(const struct compiler *compiler, struct compilation *compilation)
{
    const hal_kernel_desc *desc = compilation->desc;
    if (desc->portable) {
        int major, minor;
        TRY(NVRTC(compilation, Version, &major, &minor));
        /* Leaves out declarations that take time to parse, and that no translation uses. */
        return major * 100 + minor >= 1204 ? add_option(compilation, "--minimal", "", "") : HAL_OK;
    }
    for (uint32_t i = 0; i < desc->include_dir_count; i++)
        TRY(add_option(compilation, "--include-path=", desc->include_dirs[i], ""));
    char path[PATH_MAX];
    const char *folder = dirname(memcpy(path, compiler->path, sizeof path));
    TRY(add_option(compilation, "--include-path=", folder, "/../include"));
    return add_option(compilation, "--include-path=", folder, "/../include/cccl");
}

/* NVRTC compiles the entry's name, to resolve namespaces and templates. It must be only a name. */
static hal_status name_entry(struct compilation *compilation)
{
    const char *entry = compilation->desc->entry;
    compilation->lowers_name = !compilation->desc->portable && strncmp(entry, "_Z", 2) != 0;
    if (!compilation->lowers_name)
        return HAL_OK;
    if (entry[strspn(entry, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789"
                            "_:<>, *-")])
        return FAIL(HAL_ERROR_INVALID_ARGUMENT, "entry \"%s\" is not the name of a kernel", entry);
    return NVRTC(compilation, AddNameExpression, compilation->program, entry);
}

static hal_status create_program(struct compilation *compilation)
{
    static const char *const names[] = {"stdint.h", "cstdint", "stddef.h", "cstddef",
                                        "limits.h", "climits", "float.h",  "cfloat",
                                        "math.h",   "cmath",   "stdio.h",  "cstdio",
                                        "assert.h", "cassert", "cuda.h",   "cuda_runtime.h"};
    const char *texts[COUNT_OF(names)];
    for (size_t i = 0; i < COUNT_OF(names); i++)
        texts[i] = standard_headers_cuh;
    return NVRTC(compilation, CreateProgram, &compilation->program, compilation->desc->code,
                 "kernel.cu", (int)COUNT_OF(names), texts, names);
}

static hal_status refuse_with_log(const struct compilation *compilation)
{
    size_t size;
    TRY(NVRTC(compilation, GetProgramLogSize, compilation->program, &size));
    char *log = calloc(size + 1, 1);
    if (!log)
        return FAIL_NO_MEMORY();
    compilation->GetProgramLog(compilation->program, log);
    hal_status status = FAIL(HAL_ERROR_COMPILE, "NVRTC refused it:\n%s", log);
    free(log);
    return status;
}

static hal_status take_binary(const struct compilation *compilation, char **binary, size_t *size)
{
    nvrtcProgram program = compilation->program;
    const char *name = compilation->desc->entry;
    if (compilation->lowers_name)
        TRY(NVRTC(compilation, GetLoweredName, program, name, &name));
    size_t image_size, name_size = binary_name_size(name);
    TRY(compilation->makes_cubin ? NVRTC(compilation, GetCUBINSize, program, &image_size)
                                 : NVRTC(compilation, GetPTXSize, program, &image_size));
    *size = name_size + image_size;
    *binary = calloc(*size, 1);
    if (!*binary)
        return FAIL_NO_MEMORY();
    memcpy(*binary, name, strlen(name) + 1);
    return compilation->makes_cubin ? NVRTC(compilation, GetCUBIN, program, *binary + name_size)
                                    : NVRTC(compilation, GetPTX, program, *binary + name_size);
}

static hal_status compile(const struct compiler *compiler, uint32_t arch,
                          struct compilation *compilation)
{
    TRY(load(compiler, compilation));
    TRY(choose_target(compilation, arch));
    TRY(choose_options(compiler, compilation));
    TRY(create_program(compilation));
    TRY(name_entry(compilation));
    nvrtcResult result = compilation->CompileProgram(
        compilation->program, compilation->option_count, (const char *const *)compilation->options);
    if (result == NVRTC_SUCCESS || result == NVRTC_ERROR_OUT_OF_MEMORY)
        return check(compilation, result, "CompileProgram");
    return refuse_with_log(compilation);
}

hal_status compiler_run(const struct compiler *compiler, uint32_t arch, const hal_kernel_desc *desc,
                        char **binary, size_t *size)
{
    const uint32_t own_options = 3;
    struct compilation compilation = {
        .desc = desc, .options = calloc(desc->include_dir_count + own_options, sizeof(char *))};
    if (!compilation.options)
        return FAIL_NO_MEMORY();
    hal_status status = compile(compiler, arch, &compilation);
    if (status == HAL_OK)
        status = take_binary(&compilation, binary, size);
    if (compilation.program)
        compilation.DestroyProgram(&compilation.program);
    for (int i = 0; i < compilation.option_count; i++)
        free(compilation.options[i]);
    free(compilation.options);
    return status;
}
