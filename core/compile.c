#include "compile.h"

#include "error.h"
#include "names.h"

#include <dlfcn.h>
#include <limits.h>
#include <stdio.h>
#include <unistd.h>

static void name_module(char path[PATH_MAX + 32])
{
    snprintf(path, PATH_MAX + 32, "%s/libhal_compiler.so", module_folder());
}

static hal_status load_compiler(const struct compiler **compiler)
{
    static const struct compiler *_Atomic loaded;
    if (!loaded) {
        char path[PATH_MAX + 32];
        name_module(path);
        void *module = dlopen(path, RTLD_NOW | RTLD_LOCAL | RTLD_NODELETE);
        const struct compiler *table = module ? dlsym(module, "hal_compiler") : nullptr;
        if (!table)
            return FAIL(HAL_ERROR_UNAVAILABLE, "cannot load the compiler module: %s", dlerror());
        loaded = table;
    }
    *compiler = loaded;
    return HAL_OK;
}

struct cache_key compile_key(const char *stage)
{
    char module[PATH_MAX + 32];
    name_module(module);
    struct cache_key key = {};
    cache_key_add_text(&key, stage);
    cache_key_add_build(&key, library_path());
    cache_key_add_build(&key, module);
    return key;
}

static hal_status take_output(hal_status status, struct compiler_output output,
                              struct bytes *result)
{
    if (status == HAL_OK) {
        *result = (struct bytes){output.data, output.size};
        return HAL_OK;
    }
    error_set("%s", output.data ? (const char *)output.data : "out of host memory");
    free(output.data);
    return status;
}

/* Every file that the compiler asked for: a path, its NUL and the hash of its text, over and over.
 * One that was absent is listed too, since creating it could change which file an include finds. */
struct includes {
    struct bytes list;
    hal_status status; /* of a file that exists and cannot be used */
    char message[512];
};

static hal_status read_include(const char *path, struct bytes *text, XXH128_hash_t *hash)
{
    hal_status status = file_read(path, MAX_CODE_SIZE, text);
    if (status == HAL_OK && bytes_to_text(text, path) != HAL_OK)
        status = HAL_ERROR_COMPILE;
    *hash = (XXH128_hash_t){.low64 = status};
    if (status == HAL_OK) {
        *hash = XXH3_128bits(text->data, text->size);
    } else {
        free(text->data);
        text->data = nullptr;
    }
    return status;
}

static hal_status list_include(struct bytes *list, const char *path, XXH128_hash_t hash)
{
    char *grown = realloc(list->data, list->size + strlen(path) + 1 + sizeof hash);
    if (!grown)
        return FAIL_NO_MEMORY();
    char *end = mempcpy(stpcpy(grown + list->size, path) + 1, &hash, sizeof hash);
    *list = (struct bytes){grown, (size_t)(end - grown)};
    return HAL_OK;
}

static char *read_and_list(void *context, const char *path)
{
    struct includes *includes = context;
    struct bytes text;
    XXH128_hash_t hash;
    hal_status status = read_include(path, &text, &hash);
    if (status == HAL_OK || status == HAL_ERROR_UNAVAILABLE)
        status = list_include(&includes->list, path, hash);
    if (status != HAL_OK) {
        includes->status = status;
        snprintf(includes->message, sizeof includes->message, "%s", error_draft());
    }
    return text.data;
}

static bool includes_unchanged(const struct bytes *list)
{
    for (const char *path = list->data; path && path < list->data + list->size;) {
        const char *listed_hash = path + strlen(path) + 1;
        struct bytes text;
        XXH128_hash_t hash;
        read_include(path, &text, &hash);
        free(text.data);
        if (memcmp(&hash, listed_hash, sizeof hash) != 0)
            return false;
        path = listed_hash + sizeof hash;
    }
    return true;
}

void compile_list_includes(const struct bytes *list, char *paths)
{
    for (size_t at = 0; at < list->size; at += strlen(list->data + at) + 1 + sizeof(XXH128_hash_t))
        if (access(list->data + at, F_OK) == 0)
            paths = stpcpy(paths, list->data + at) + 1;
}

static hal_status run_glslang(struct compiler_glsl *glsl, struct bytes *spirv, struct bytes *list)
{
    const struct compiler *compiler;
    TRY(load_compiler(&compiler));
    struct includes includes = {};
    struct compiler_output output = {};
    glsl->read_file = read_and_list;
    glsl->context = &includes;
    hal_status status = compiler->compile_glsl(glsl, &output);
    status = take_output(status, output, spirv);
    *list = includes.list;
    return includes.status == HAL_OK ? status : FAIL(includes.status, "%s", includes.message);
}

hal_status compile_to_spirv(const struct cache *cache, const hal_pipeline_desc *desc,
                            const hal_device_info *target, struct source *source, bool *compiled)
{
    *compiled = false;
    if (strcmp(source->format, HAL_FORMAT_GLSL) != 0)
        return HAL_OK;
    struct compiler_glsl glsl = {
        .source = source->code.data,
        .name = source->name,
        .folder = source->folder,
        .preamble = source->defines,
        .include_dirs = desc->include_dirs,
        .include_dir_count = desc->include_dir_count,
        .spirv_version = target->spirv_version ? target->spirv_version : SPIRV_1_5,
    };
    struct cache_key key = compile_key(HAL_FORMAT_GLSL);
    cache_key_add_text(&key, glsl.source);
    cache_key_add_text(&key, glsl.folder);
    cache_key_add_text(&key, glsl.preamble);
    cache_key_add(&key, &glsl.spirv_version, sizeof glsl.spirv_version);
    for (uint32_t i = 0; i < glsl.include_dir_count; i++)
        cache_key_add_text(&key, glsl.include_dirs[i]);

    enum { SPIRV, INCLUDES, PART_COUNT };
    struct bytes parts[PART_COUNT];
    hal_status status = HAL_OK;
    if (!cache_load(cache, &key, parts, PART_COUNT) || !includes_unchanged(&parts[INCLUDES])) {
        free(parts[SPIRV].data);
        free(parts[INCLUDES].data);
        memset(parts, 0, sizeof parts);
        *compiled = true;
        status = run_glslang(&glsl, &parts[SPIRV], &parts[INCLUDES]);
        if (status == HAL_OK)
            cache_store(cache, &key, parts, PART_COUNT);
    }
    source->includes = parts[INCLUDES];
    free(source->code.data);
    source->code = parts[SPIRV];
    source->format = HAL_FORMAT_SPIRV;
    return status;
}

hal_status compile_parse_format(const char *name, enum compiler_format *format)
{
    static const char *const names[] = {[COMPILER_SPIRV] = HAL_FORMAT_SPIRV,
                                        [COMPILER_CUDA] = HAL_FORMAT_CUDA,
                                        [COMPILER_OPENCL] = HAL_FORMAT_OPENCL};
    for (*format = 0; *format < COUNT_OF(names); ++*format)
        if (strcmp(name, names[*format]) == 0)
            return HAL_OK;
    return FAIL(HAL_ERROR_UNSUPPORTED, "cannot compile to \"%s\": use spirv, cuda or opencl", name);
}

hal_status compile_plan(const hal_pipeline_desc *desc, const struct source *source,
                        const char *format, const hal_device_info *target,
                        struct compiler_request *request)
{
    const hal_limits *limits = &target->limits;
    uint32_t required = desc->subgroup_size;
    REQUIRE(!desc->argument_count && !desc->shared_size &&
                all_zero(desc->group_size, sizeof desc->group_size),
            "arguments, group_size and shared_size are for native kernels: name their format");
    if (required && (!is_power_of_two(required) || required < limits->min_subgroup_size ||
                     required > limits->max_subgroup_size))
        return FAIL(HAL_ERROR_UNSUPPORTED,
                    "a subgroup size of %u is required, but %s gives powers of two from %u to %u",
                    required, target->name, limits->min_subgroup_size, limits->max_subgroup_size);
    *request = (struct compiler_request){
        .words = (const uint32_t *)source->code.data,
        .word_count = source->code.size / sizeof(uint32_t),
        .entry = desc->entry,
        .constants = desc->constants,
        .constant_count = desc->constant_count,
        .target = target,
        .subgroup_size = required ? required : (uint32_t)max_u64(limits->subgroup_size, 1),
        .unchecked = desc->flags & HAL_PIPELINE_UNCHECKED,
    };
    return compile_parse_format(format, &request->format);
}

hal_status compile_translate(const struct compiler_request *request,
                             struct compiler_reflection *reflection, struct bytes *code)
{
    const struct compiler *compiler;
    TRY(load_compiler(&compiler));
    struct compiler_output output = {};
    memset(reflection, 0, sizeof *reflection);
    hal_status status = compiler->translate(request, reflection, &output);
    status = take_output(status, output, code);
    hal_features missing = reflection->features & ~request->target->features;
    if (status == HAL_ERROR_UNSUPPORTED && missing) {
        error_set("the kernel needs features that %s lacks: ", request->target->name);
        error_append_features(missing);
    }
    return status;
}
