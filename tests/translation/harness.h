/* Runs the modules that the build makes from kernels/, and compares them with the CPU.
 *
 * Most kernels are tables (kernels/table.glsl): each of SAMPLES samples has three operands, and
 * the kernel emits one result after another for it. A reference function takes the same operands
 * and states those results in the same order. Other kernels bring a `check` function. */
#ifndef HAL_TESTS_TRANSLATION_HARNESS_H
#define HAL_TESTS_TRANSLATION_HARNESS_H

#include "kernels/shape.inc"
#include "numbers.h"
#include "support/support.h"

#define MAX_LAUNCH_BUFFERS 8

struct trial;

struct kernel_case {
    const char *kernel; /* as named in CMakeLists.txt */
    /* A table has one of the two references. `check` replaces running it once. */
    void (*words)(struct trial *trial, uint32_t a, uint32_t b, uint32_t c);
    void (*elements)(struct trial *trial, uint64_t a, uint64_t b, uint64_t c);
    void (*check)(struct trial *trial);

    hal_features needs; /* a device without them must refuse the kernel by name */
    unsigned width;     /* of a table's elements, in bits; default: 32 */
    unsigned variant;   /* for the reference's own use */
    /* Default: edge values in every pairing, then random ones. */
    uint64_t (*operand)(const struct trial *trial, unsigned operand, uint32_t sample);
    hal_pipeline_desc desc;    /* all but the code */
    const char *lavapipe_flaw; /* why lavapipe cannot run this case */
};

/* One case, in one of its two forms, on one device. */
struct trial {
    hal_device *device;
    const struct kernel_case *kernel;
    hal_pipeline_desc desc;
    hal_pipeline_info info; /* of the last launch */
    unsigned width;
    uint32_t sample; /* that the reference is being asked about */
    uint32_t row;    /* of its next result */
    unsigned char *outputs;
    const char *reported[16]; /* labels that have failed: each is printed once */
    unsigned failures;
};

struct launch_buffer {
    void *data; /* uploaded before the dispatch, and overwritten after it; NULL: no buffer */
    size_t size;
    hal_range range;
};

struct launch {
    struct launch_buffer buffers[MAX_LAUNCH_BUFFERS];
    const void *push;
    size_t push_size;
    uint32_t groups[3]; /* 0 means 1 */
};

/* Runs each case from unoptimized and from optimized SPIR-V. If all that could run is right but a
 * case could not, this closes the device and ends the test as skipped. */
void run_cases(hal_device *device, const struct kernel_case *cases, size_t count);

#define CASES_BODY(...)                                                                            \
    {                                                                                              \
        const struct kernel_case cases[] = {__VA_ARGS__};                                          \
        run_cases(device, cases, COUNT_OF(cases));                                                 \
    }

#define KERNEL_TEST(suite, name, ...) BACKEND_TEST(suite, name) CASES_BODY(__VA_ARGS__)

/* For what Vulkan leaves undefined and the translator defines. */
#define TRANSLATED_TEST(suite, name)                                                               \
    static void suite##_##name(hal_device *device);                                                \
    BACKEND_TEST_ON(suite, name, cuda)                                                             \
    BACKEND_TEST_ON(suite, name, opencl)                                                           \
    static void suite##_##name(hal_device *device)

/* The built module "translation/NAME.spv". */
const char *module_path(const char *name);

/* Runs `trial->desc` as a table, against the case's reference. */
void trial_run_table(struct trial *trial);

/* False, with a failure recorded, if the pipeline is refused. */
bool trial_launch(struct trial *trial, const struct launch *launch);

PRINTF_LIKE(3) void trial_fail(struct trial *trial, const char *label, const char *format, ...);
void trial_compare(struct trial *trial, const char *label, uint64_t got, uint64_t expected);
/* A subnormal result may also be flushed to zero. */
void trial_compare_real(struct trial *trial, const char *label, unsigned width, uint64_t got,
                        long double expected, long double tolerance);

/* Takes the current sample's next result. One that is emitted and never taken is a failure. */
uint64_t trial_next(struct trial *trial);
uint64_t trial_operand(const struct trial *trial, unsigned operand, uint32_t sample);

/* For `operand`: floats of the table's width. */
uint64_t real_operands(const struct trial *trial, unsigned operand, uint32_t sample);

#define EXPECT_AS(label, value)                                                                    \
    trial_compare(trial, label, trial_next(trial), low_bits((uint64_t)(value), trial->width))
#define EXPECT(value) EXPECT_AS(#value, value)
#define EXPECT_NEAR(label, value, tolerance)                                                       \
    trial_compare_real(trial, label, trial->width, trial_next(trial), value, tolerance)

bool is_vulkan(const hal_device *device);
bool is_lavapipe(const hal_device *device);

#endif
