#include "echo_push_comp.h"
#include "increment_comp.h"
#include "process.h"
#include "saxpy_comp.h"

#include <stdlib.h>

static const float xs[] = {1, 2, 3, 4}, ys[] = {10, 20, 30, 40}, sums[] = {12.5F, 25, 37.5F, 40};

static void set_up(void)
{
    enter_scratch();
    write_text("saxpy.comp", saxpy_comp);
    write_text("increment.comp", increment_comp);
    test_write_file("x", xs, sizeof xs);
    test_write_file("y", ys, sizeof ys);
}

TestSuite(run, .init = set_up);

#define SAXPY(kernel, ...) HAL("run", kernel, "--groups=1", "--push=f32:2.5,u32:3", __VA_ARGS__)

BACKEND_TEST(run, glsl_and_spirv_on_raw_files)
{
    choose_backend_of(device);
    assert_success(SAXPY("saxpy.comp", "--in", "x", "--inout", "y=sum"));
    assert_file_is("sum", sums, sizeof sums);
    assert_file_is("y", ys, sizeof ys);

    assert_success(HAL("compile", "saxpy.comp", "--to", "spirv", "-o", "saxpy.spv"));
    assert_success(SAXPY("saxpy.spv", "--in", "x", "--out", "zeroed=f32:4"));
    assert_file_is("zeroed", (float[]){2.5F, 5, 7.5F, 0}, sizeof sums);
}

BACKEND_TEST(run, options_reach_the_kernel)
{
    choose_backend_of(device);
    write_text("more headers/offset.glsl", "const uint OFFSET = 1000;\n");
    write_text("grid.comp",
               "#version 450\n"
               "#extension GL_GOOGLE_include_directive : require\n"
               "#include \"offset.glsl\"\n"
               "layout(local_size_x = 1) in;\n"
               "layout(constant_id = 7) const int STEP = 0;\n"
               "layout(set = 1, binding = 2) buffer Out { uint words[]; };\n"
               "void main() {\n"
               "    uvec3 id = gl_WorkGroupID;\n"
               "    words[id.z * 2 + id.y] = OFFSET + BASE * FLAG + STEP * (id.z * 2 + id.y);\n"
               "}\n");
    assert_success(HAL("run", "grid.comp", "--groups", "1,2,3", "-I", "more headers", "-D",
                       "BASE=200", "-DFLAG", "--spec", "7=i32:-10", "--bindings", "1:2", "--out",
                       "grid=u32:3x2"));
    assert_file_is("grid", (uint32_t[]){1200, 1190, 1180, 1170, 1160, 1150}, 24);
}

static void assert_pushed(const char *values, const char *words, const void *expected, size_t size)
{
    write_text("echo.comp", echo_push_comp);
    struct bytes out = assert_success(HAL("run", "echo.comp", "--groups=1", "-D", words, "--push",
                                          values, "--out=-=u8:128"))
                           .out;
    cr_assert(out.size == 128);
    cr_assert_arr_eq(out.data, expected, size);
}

Test(run, push_values_are_packed_like_a_c_struct)
{
    require_device();
    static const struct {
        uint8_t a;
        int16_t b;
        int8_t c;
        uint64_t d;
        float e;
        double f;
        uint16_t g;
        int32_t h;
        int64_t i;
        uint32_t j;
        float k;
    } expected = {255, INT16_MIN, -128, UINT64_MAX, 0.1F, -0.1, 0xbeef, -1, INT64_MIN, 10, 1e-40F};
    assert_pushed("u8:255,i16:-32768,i8:-128,u64:18446744073709551615,f32:0.1,f64:-0.1,u16:0xBEEF,"
                  "i32:-1,i64:-9223372036854775808,u32:010,f32:1e-40",
                  "WORDS=14", &expected, sizeof expected);
}

Test(run, halves_round_to_nearest_even)
{
    require_device();
    static const uint16_t expected[] = {0x3c00, 0xc100, 0x2e66, 0x7bff, 0x0001, 0x0400,
                                        0x6800, 0x6802, 0x4000, 0x8000, 0xfc00, 0x7e00};
    assert_pushed("f16:1,f16:-2.5,f16:0.1,f16:65519,f16:6e-8,f16:6.103e-5,"
                  "f16:2049,f16:2051,f16:1.9999,f16:-0,f16:-inf,f16:nan",
                  "WORDS=6", expected, sizeof expected);
}

static void use_backend(const char *backend)
{
    hal_device *device = test_device_open((hal_device_desc){}, backend);
    choose_backend_of(device);
    test_device_close(device);
}

Test(run, opencl_c_with_its_own_argument_order)
{
    use_backend("opencl");
    write_text("saxpy.cl", "__kernel void saxpy(float a, __global const float *x, uint n,\n"
                           "                    __local float *tile, __global float *y) {\n"
                           "    size_t i = get_global_id(0);\n"
                           "    if (i < n) { tile[i] = a * x[i]; y[i] += tile[i]; }\n"
                           "}\n");
    assert_success(SAXPY("saxpy.cl", "--entry=saxpy", "--group-size=4", "--in=x", "--inout=y=sum",
                         "--args=scalar,buffer,scalar,local:16,buffer"));
    assert_file_is("sum", sums, sizeof sums);
}

Test(run, opencl_c_named_by_format_takes_buffers_then_scalars)
{
    use_backend("opencl");
    write_text("saxpy.txt", "__kernel void saxpy(__global float *x, __global float *y, float a,\n"
                            "                    uint n) {\n"
                            "    size_t i = get_global_id(0);\n"
                            "    if (i < n) y[i] += a * x[i];\n"
                            "}\n");
    assert_success(SAXPY("saxpy.txt", "--format=opencl", "--entry=saxpy", "--group-size=4",
                         "--in=x", "--inout=y=sum"));
    assert_file_is("sum", sums, sizeof sums);
}

Test(run, cuda_c_with_dynamic_shared_memory)
{
    use_backend("cuda");
    write_text("saxpy.cu",
               "extern \"C\" __global__ void saxpy(float *x, float *y, float a, unsigned n) {\n"
               "    extern __shared__ float tile[];\n"
               "    unsigned i = threadIdx.x;\n"
               "    tile[3 - i] = a * x[i];\n"
               "    __syncthreads();\n"
               "    if (i < n) y[i] += tile[3 - i];\n"
               "}\n");
    assert_success(SAXPY("saxpy.cu", "--entry=saxpy", "--group-size=4", "--shared=16", "--in=x",
                         "--inout=y=sum"));
    assert_file_is("sum", sums, sizeof sums);
}

Test(run, files_may_be_pipes_or_have_any_name)
{
    require_device();
    const char *piped[] = {"run", "increment.comp", "--groups=2", "--inout=/dev/stdin=-", nullptr};
    cr_assert_str_eq(assert_success(run_program("hal", "abcdefghijk", piped)).out.data,
                     "bbcdffghijk");

    write_text("rate=0.1/caf\xc3\xa9 1", "abcd");
    assert_success(
        HAL("run", "increment.comp", "--groups=1", "--inout", "rate=0.1/caf\xc3\xa9 1=rate=0.1/2"));
    assert_file_is("rate=0.1/2", "bbcd", 4);
    assert_success(HAL("run", "increment.comp", "--groups=0", "--out", "rate=0.1/3=u8:0"));
    assert_file_is("rate=0.1/3", "", 0);
}

Test(run, a_file_can_be_updated_in_place)
{
    require_device();
    assert_success(SAXPY("saxpy.comp", "--in", "x", "--inout", "y=y"));
    assert_file_is("y", sums, sizeof sums);
}

Test(run, a_failure_changes_no_file)
{
    require_device();
    write_text("bad.comp", "#version 450\nvoid main() { oops; }\n");
    size_t files = count_files();

    assert_failure(SAXPY("bad.comp", "--in=x", "--inout=y=y"), 1, "bad.comp:2");
    assert_failure(SAXPY("saxpy.comp", "--in=absent", "--inout=y=y"), 1, "cannot read absent");
    assert_failure(SAXPY("saxpy.comp", "--in=.", "--inout=y=y"), 1, "cannot read .");
    assert_failure(SAXPY("saxpy.comp", "--inout=y=y"), 1, "buffer");
    assert_failure(HAL("run", "saxpy.comp", "--groups=1", "--in=x", "--inout=y=y"), 1, "push");
    assert_failure(SAXPY("saxpy.comp", "--inout=y=y", "--out=huge=f64:1000000000000000"), 1,
                   "huge");
    assert_failure(SAXPY("saxpy.comp", "--in=x", "--inout=y=y", "--out=no/file=u8:1"), 1,
                   "cannot write no/file");
    /* Here the first result has been written by the time the second fails. */
    assert_failure(SAXPY("saxpy.comp", "--in=x", "--inout=y=y", "--out=/dev/full=u8:1"), 1,
                   "cannot write /dev/full");
    assert_failure(SAXPY("saxpy.comp", "--in=x", "--inout=y=saxpy.comp"), 2, "replace the kernel");

    assert_file_is("y", ys, sizeof ys);
    cr_assert(count_files() == files);
}

Test(run, likely_mistakes_get_a_warning)
{
    require_device();
    assert_failure(SAXPY("saxpy.comp", "--out=sum=f32:4", "--in=x"), 0, "never writes slot 0");
    assert_failure(SAXPY("saxpy.comp", "--push=u32:1", "--in=x", "--inout=y=sum"), 0,
                   "gives 12 bytes, and the kernel takes only 8");
}

Test(run, an_unknown_backend_lists_the_known_ones)
{
    cr_assert(setenv("HAL_BACKEND", "metal", 1) == 0);
    struct outcome outcome = SAXPY("saxpy.comp", "--in=x", "--inout=y=sum");
    assert_failure(outcome, 1, "metal");
    ASSERT_HOLDS(outcome.err, "vulkan");
}
