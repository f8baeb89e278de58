/* Kernels in a backend's own format. conformance.c runs plain ones through every group. */
#include "fixture.h"

#include "affine_ptx.h"
#include "configured_cl.h"
#include "conformance_cl.h"
#include "conformance_cu.h"
#include "existing_cl.h"
#include "existing_cu.h"

#include <dlfcn.h>

TestSuite(native, .init = test_isolate);

#define GROUP_SIZE 32
#define ARGUMENTS(...)                                                                             \
    .arguments = (hal_argument[]){__VA_ARGS__},                                                    \
    .argument_count = COUNT_OF(((hal_argument[]){__VA_ARGS__}))
/* clang-format off */
#define BUFFER {.kind = HAL_ARGUMENT_BUFFER}
#define SCALAR(bytes) {.kind = HAL_ARGUMENT_SCALAR, .size = (bytes)}
/* clang-format on */

/* A buffer that does not start its block, so that a lost offset shows. */
static hal_buffer *make_pooled(hal_device *device, uint64_t size, const void *data)
{
    hal_buffer *first = make_buffer(device, (hal_buffer_desc){.size = 4});
    hal_buffer *buffer = make_buffer(device, (hal_buffer_desc){.size = size, .data = data});
    if (buffer_info(buffer).block_offset == 0) {
        hal_buffer *another = make_pooled(device, size, data);
        hal_buffer_release(buffer);
        buffer = another;
    }
    hal_buffer_release(first);
    return buffer;
}

static void run_group(hal_device *device, hal_pipeline_desc desc, hal_dispatch_desc dispatch)
{
    desc.group_size[0] = GROUP_SIZE;
    dispatch.pipeline = make_pipeline(device, desc);
    dispatch.buffer_count = 1;
    ASSERT_OK(hal_queue_dispatch(hal_device_queue(device), &dispatch, 1, 1, 1));
    hal_pipeline_release(dispatch.pipeline);
}

/* For a kernel that takes one buffer: gives a word of what it wrote. */
static uint32_t word_from(hal_device *device, hal_pipeline_desc desc, uint64_t index)
{
    hal_buffer *to = make_pooled(device, 4 * GROUP_SIZE, nullptr);
    desc.arguments = &(hal_argument)BUFFER;
    desc.argument_count = 1;
    run_group(device, desc, (hal_dispatch_desc){.buffers = &to});
    uint32_t word = read_word(to, index);
    hal_buffer_release(to);
    return word;
}

static void check_affine(hal_device *device, hal_pipeline_desc desc)
{
    hal_pipeline *affine = make_pipeline(device, desc);
    hal_buffer *from = make_pooled(device, 12, (uint32_t[]){1, 2, 3});
    hal_buffer *to = make_pooled(device, 12, nullptr);
    ASSERT_OK(queue_affine(device, affine, to, from, 10, 4));
    ASSERT_EQ(read_word(to, 0), 14);
    ASSERT_EQ(read_word(to, 2), 34);
    RELEASE(from, to);
    hal_pipeline_release(affine);
}

static void check_mixed_scalars(hal_device *device, const char *format, const char *code)
{
    struct {
        uint8_t tiny;
        uint64_t wide;
        uint16_t half_word;
        double real;
    } push = {1, UINT64_C(20000) << 32, 3000, 100.0};
    hal_buffer *to = make_pooled(device, 4 * GROUP_SIZE, nullptr);
    hal_pipeline_desc desc = {.code = code,
                              .format = format,
                              .entry = "combine",
                              ARGUMENTS(SCALAR(1), BUFFER, SCALAR(8), SCALAR(2), SCALAR(8))};
    run_group(device, desc,
              (hal_dispatch_desc){.buffers = &to, .push = &push, .push_size = sizeof push});
    ASSERT_EQ(read_word(to, 30), 23131);
    hal_buffer_release(to);
}

static void check_reverse(hal_device *device, hal_pipeline_desc desc, uint32_t count)
{
    uint32_t *words = calloc(count, sizeof *words);
    for (uint32_t i = 0; i < count; i++)
        words[i] = i;
    hal_buffer *buffer = make_pooled(device, count * sizeof *words, words);
    desc.entry = "reverse";
    run_group(device, desc,
              (hal_dispatch_desc){.buffers = &buffer, .push = &count, .push_size = 4});
    ASSERT_OK(hal_download(buffer, words, count * sizeof *words));
    for (uint32_t i = 0; i < count; i++)
        ASSERT_EQ(words[i], count - 1 - i);
    hal_buffer_release(buffer);
    free(words);
}

/* The second round shows a cached binary that outlives a change to its header. */
static void check_defines_and_includes(hal_device *device, const char *format)
{
    hal_pipeline_desc desc = {.code = configured_cl,
                              .format = format,
                              .entry = "configured",
                              .defines = &(hal_define){"BIAS", "(1 + 2)"},
                              .define_count = 1,
                              .include_dirs = (const char *[]){test_scratch_path("headers")},
                              .include_dir_count = 1};
    for (uint32_t scale = 4; scale <= 5; scale++) {
        write_text("headers/scale.h", test_format("#define SCALE %u\n", scale));
        ASSERT_EQ(word_from(device, desc, 0), 10 * scale + 3);
    }
}

static void check_refusals(hal_device *device, const char *format, const char *code)
{
    hal_pipeline *pipeline;
    hal_pipeline_desc desc = native_affine(format, "\n\nthis is no kernel;\n");
    ASSERT_REFUSED(hal_pipeline_create(device, &desc, &pipeline), HAL_ERROR_COMPILE, "error");

    desc = native_affine(format, code);
    desc.entry = "absent";
    ASSERT_REFUSED(hal_pipeline_create(device, &desc, &pipeline), HAL_ERROR_COMPILE, "absent");

    desc = native_affine(format, code);
    desc.argument_count--;
    ASSERT_REFUSED(hal_pipeline_create(device, &desc, &pipeline), HAL_ERROR_INVALID_ARGUMENT,
                   "argument");
    assert_usable(device);
}

static void native_opencl_c(hal_device *device)
{
    check_affine(device, native_affine(HAL_FORMAT_OPENCL, conformance_cl));
    check_mixed_scalars(device, HAL_FORMAT_OPENCL, existing_cl);
    hal_pipeline_desc reverse = {.code = existing_cl,
                                 .format = HAL_FORMAT_OPENCL,
                                 ARGUMENTS(BUFFER, SCALAR(4), {HAL_ARGUMENT_SHARED, 4000, 0})};
    check_reverse(device, reverse, 1000);
    check_defines_and_includes(device, HAL_FORMAT_OPENCL);
    check_refusals(device, HAL_FORMAT_OPENCL, conformance_cl);
}
BACKEND_TEST_ON(native, opencl_c, opencl)

static void check_reached_buffer(hal_device *device)
{
    hal_buffer *target = make_pooled(device, 4 * GROUP_SIZE, nullptr);
    uint64_t address = buffer_info(target).address;
    hal_buffer *table = make_pooled(device, sizeof address, &address);
    ASSERT_OK(hal_queue_fill(hal_device_queue(device), target, 0, 4 * GROUP_SIZE, 500));
    hal_pipeline_desc desc = {.code = existing_cu,
                              .format = HAL_FORMAT_CUDA,
                              .entry = "follow",
                              ARGUMENTS({.kind = HAL_ARGUMENT_BUFFER_READ_ONLY})};
    hal_dispatch_desc dispatch = {
        .buffers = &table, .reached = &(hal_buffer_use){.buffer = target}, .reached_count = 1};
    run_group(device, desc, dispatch);
    ASSERT_EQ(read_word(target, 31), 531);
    RELEASE(target, table);
}

static void native_cuda_c(hal_device *device)
{
    check_mixed_scalars(device, HAL_FORMAT_CUDA, existing_cu);
    hal_pipeline_desc desc = {.code = existing_cu, .format = HAL_FORMAT_CUDA};
    desc.entry = "shapes::ramp<3>";
    ASSERT_EQ(word_from(device, desc, 7), 21);
    desc.entry = "halves";
    ASSERT_EQ(word_from(device, desc, 2), 0x4300); /* 3.5 */
    check_reached_buffer(device);
}
BACKEND_TEST_ON(native, cuda_c, cuda)

static void native_cuda_c_settings(hal_device *device)
{
    /* More than the 48 KiB that a kernel gets without asking, where the device has that. */
    uint32_t size = hal_device_get_info(device)->limits.max_shared_size;
    hal_pipeline_desc reverse = {.code = existing_cu,
                                 .format = HAL_FORMAT_CUDA,
                                 .shared_size = size,
                                 ARGUMENTS(BUFFER, SCALAR(4))};
    check_reverse(device, reverse, size / 4);
    check_defines_and_includes(device, HAL_FORMAT_CUDA);
    check_refusals(device, HAL_FORMAT_CUDA, conformance_cu);
}
BACKEND_TEST_ON(native, cuda_c_settings, cuda)

/* NVRTC is loaded, not linked, so that this program starts without it. */
static void *nvrtc_function(const char *name)
{
    void *library = dlopen("libnvrtc.so.13", RTLD_NOW | RTLD_NOLOAD);
    library = library ? library : dlopen("libnvrtc.so.12", RTLD_NOW | RTLD_NOLOAD);
    cr_assert(library, "the plugin has not loaded NVRTC");
    void *function = dlsym(library, name);
    cr_assert(function, "%s", dlerror());
    return function;
}

static void *compile_cubin(const char *source, uint32_t arch, size_t *size)
{
    int (*create)(void **, const char *, const char *, int, const char **, const char **) =
        nvrtc_function("nvrtcCreateProgram");
    int (*compile)(void *, int, const char **) = nvrtc_function("nvrtcCompileProgram");
    int (*get_size)(void *, size_t *) = nvrtc_function("nvrtcGetCUBINSize");
    int (*get_cubin)(void *, char *) = nvrtc_function("nvrtcGetCUBIN");
    int (*destroy)(void **) = nvrtc_function("nvrtcDestroyProgram");

    void *program;
    const char *option = test_format("--gpu-architecture=sm_%u", arch);
    cr_assert(create(&program, source, "conformance.cu", 0, nullptr, nullptr) == 0);
    cr_assert(compile(program, 1, &option) == 0 && get_size(program, size) == 0);
    char *cubin = malloc(*size);
    cr_assert(get_cubin(program, cubin) == 0 && destroy(&program) == 0);
    return cubin;
}

static void native_ptx_and_cubin(hal_device *device)
{
    check_affine(device, native_affine(HAL_FORMAT_PTX, affine_ptx));
    check_affine(device, native_affine(HAL_FORMAT_CUDA, conformance_cu)); /* loads NVRTC */

    size_t size;
    void *cubin = compile_cubin(conformance_cu, hal_device_get_info(device)->cuda_arch, &size);
    hal_pipeline_desc desc = native_affine(HAL_FORMAT_CUBIN, "");
    desc.code = cubin;
    desc.code_size = size;
    check_affine(device, desc);
    free(cubin);

    hal_pipeline *pipeline;
    desc = native_affine(HAL_FORMAT_PTX, ".version 6.3\n.target sm_52\nnonsense\n");
    ASSERT_REFUSED(hal_pipeline_create(device, &desc, &pipeline), HAL_ERROR_COMPILE, "affine");
    assert_usable(device);
}
BACKEND_TEST_ON(native, ptx_and_cubin, cuda)

Test(native, shared_objects_on_the_cpu_plugin)
{
    hal_device_desc cpu = {
        .plugins_conf = test_path("lib/hal-cpu/plugins.conf"), .backend = "cpu", .device = "0"};
    hal_device *device;
    ASSERT_OK(hal_device_open(&cpu, &device));
    hal_pipeline *pipeline;
    hal_pipeline_desc desc = native_affine("cpu", "this is no shared object");
    ASSERT_REFUSED(hal_pipeline_create(device, &desc, &pipeline), HAL_ERROR_COMPILE, "cannot load");

    desc.code = nullptr;
    desc.code_size = 0;
    desc.path = test_path("lib/hal-cpu/conformance.cpu");
    check_affine(device, desc);
    desc.entry = "absent";
    ASSERT_REFUSED(hal_pipeline_create(device, &desc, &pipeline), HAL_ERROR_COMPILE,
                   "no function absent");
    test_device_close(device);
}
