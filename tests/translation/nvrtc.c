/* Every test kernel's CUDA translation must compile, which takes NVRTC but no GPU. NVRTC is loaded
 * here rather than linked, so that the program starts without it. */
#include "harness.h"

#ifdef NVRTC_LIBRARY

#include <dlfcn.h>
#include <glob.h>
#include <nvrtc.h>
#include <stdlib.h>

#define NVRTC_FUNCTIONS(X)                                                                         \
    X(nvrtcCreateProgram)                                                                          \
    X(nvrtcCompileProgram)                                                                         \
    X(nvrtcGetProgramLogSize)                                                                      \
    X(nvrtcGetProgramLog)                                                                          \
    X(nvrtcDestroyProgram)

#define AS_MEMBER(name) typeof(name) *(name);
static struct {
    NVRTC_FUNCTIONS(AS_MEMBER)
} nvrtc;

static bool needs_untranslated_feature(const char *path)
{
    const char *name = strrchr(path, '/');
    return strstr(name, "DenormFlushToZero") || strstr(name, "RoundingModeRTZ") ||
           (strstr(name, "/atomic_") && strstr(name, "_16."));
}

static void compile(const char *path)
{
    /* Optimized modules are made for a newer GPU than the default, whose prelude differs. */
    static const hal_device_info hopper = {
        .features = UINT64_MAX, .limits.subgroup_size = 32, .cuda_arch = 90};
    const hal_device_info *target = strstr(path, ".opt.spv") ? &hopper : nullptr;
    const hal_pipeline_desc desc = {.path = path};
    hal_code *code = nullptr;
    if (needs_untranslated_feature(path)) {
        ASSERT_REFUSED(hal_compile(&desc, HAL_FORMAT_CUDA, nullptr, &code), HAL_ERROR_UNSUPPORTED,
                       "lacks");
        return;
    }
    if (hal_compile(&desc, HAL_FORMAT_CUDA, target, &code) != HAL_OK) {
        cr_expect_fail("%.900s", hal_last_error());
        return;
    }
    nvrtcProgram program = nullptr;
    cr_assert(nvrtc.nvrtcCreateProgram(&program, code->data, "kernel.cu", 0, nullptr, nullptr) ==
              0);
    const char *options[] = {target ? "--gpu-architecture=sm_90" : "--gpu-architecture=sm_75"};
    if (nvrtc.nvrtcCompileProgram(program, COUNT_OF(options), options) != NVRTC_SUCCESS) {
        size_t size = 0;
        cr_assert(nvrtc.nvrtcGetProgramLogSize(program, &size) == 0);
        char *log = malloc(size);
        cr_assert(log && nvrtc.nvrtcGetProgramLog(program, log) == 0);
        cr_expect_fail("%s: %.700s", path, log);
        free(log);
    }
    nvrtc.nvrtcDestroyProgram(&program);
    hal_code_release(code);
}

static void compile_share(size_t share, size_t shares)
{
    const char *chosen = getenv("HAL_BACKEND");
    if (chosen && *chosen && !strcasestr(chosen, "cuda"))
        cr_skip_test("HAL_BACKEND leaves out cuda");
    void *library = dlopen(NVRTC_LIBRARY, RTLD_NOW | RTLD_LOCAL);
    if (!library)
        cr_skip_test("%s", dlerror());
#define AS_LOOKUP(name) cr_assert((*(void **)&nvrtc.name = dlsym(library, #name)), #name);
    NVRTC_FUNCTIONS(AS_LOOKUP)

    glob_t modules;
    cr_assert(glob(module_path("*"), 0, nullptr, &modules) == 0 && modules.gl_pathc >= shares);
    for (size_t i = share; i < modules.gl_pathc; i += shares)
        compile(modules.gl_pathv[i]);
    globfree(&modules);
}

#else

static void compile_share(size_t, size_t)
{
    cr_skip_test("built without the CUDA toolkit");
}

#endif

/* Each share is a process, so that they spread over the cores. */
#define SHARE(n)                                                                                   \
    Test(nvrtc, compiles_share_##n)                                                                \
    {                                                                                              \
        compile_share(n, 7);                                                                       \
    }

SHARE(0)
SHARE(1)
SHARE(2)
SHARE(3)
SHARE(4)
SHARE(5)
SHARE(6)
