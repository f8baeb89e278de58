/* Control flow, composite values and specialization constants. */
#include "harness.h"

#include <sys/param.h>

typedef struct Leaf Leaf;
typedef struct Tree Tree;

#define FUNCTION static
#define INOUT(type, name) type *name /* NOLINT(bugprone-macro-parentheses): a declaration */
#define REFERENCE(x) &(x)
#define AT(name) (*(name))
#define UNROLL
#define DONT_UNROLL
#define EMIT(value) EXPECT(value)
#define ENTRY(name) static void name(struct trial *trial, uint a, uint b, uint c)
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wimplicit-fallthrough"
#include "kernels/composites.inc"
#include "kernels/flow.inc"
#pragma GCC diagnostic pop

#define ROW(kernel, reference) EXPECT_AS(#kernel, reference);

static void vectors(struct trial *trial, uint32_t a, uint32_t b, uint32_t c)
{
    const uint32_t v[] = {a, b, c, 9}, w[] = {a, c, c, a}, primes[] = {2, 3, 5, 7};
#include "kernels/vectors.inc"
}

static void rare_values(struct trial *trial, uint32_t a, uint32_t b, uint32_t c)
{
    int32_t sa = (int32_t)a, sb = (int32_t)b;
    EXPECT(sa >> b % 32);
    EXPECT(a >> b % 32);
    EXPECT(sa / 3);
    EXPECT(a < b);
    EXPECT(sa < sb);
    EXPECT(MIN(sa, sb));
    EXPECT(MAX(a, b));
    EXPECT((a >> 1) % 3);
    EXPECT(sa >> 31);

    uint32_t vector[] = {a, b, c};
    vector[c % 3] = 4;
    EXPECT(vector[a % 3]);
    EXPECT_AS("shuffle", c);
    EXPECT_AS("shuffle", a);
    EXPECT_AS("logical copy", a);
    EXPECT_AS("select a struct", a < c ? 0 : b);
    EXPECT_AS("select a vector", a < c ? a : trial->sample);
    EXPECT_AS("copied memory", c);
    EXPECT_AS("null initializer", 0);
    EXPECT_AS("copy from a buffer", b);
    EXPECT_AS("initializer", 3);
    EXPECT_AS("64-bit switch", sa == -1 ? 2 : 1);
    EXPECT_AS("swapping phi", c & 1 ? b : a);
    EXPECT_AS("swapping phi", c & 1 ? a : b);
    EXPECT_AS("constant branch", a);
}

KERNEL_TEST(structure, control_flow, {"flow", .words = flow}, {"flow_1_0", .words = flow},
            {"flow_debug", .words = flow})

KERNEL_TEST(structure, composites, {"composites", .words = composites},
            {"vectors", .words = vectors},
            {"rare_values", .words = rare_values, .needs = HAL_FEATURE_INT64})

static const hal_constant overrides[] = {
    {.id = 1000, .size = 8, .value.f64 = -1.5},
    {.id = 0, .value.u32 = 9},
    {.id = 1, .value.i32 = 6},
    {.id = 7, .value.u32 = 0},
    {.id = 8, .value.u32 = 1},
    {.id = 9, .value.f32 = -0.1F},
    {.id = 10, .size = 1, .value.i8 = -128},
    {.id = 11, .size = 2, .value.u16 = 0},
    {.id = 12, .size = 8, .value.i64 = INT64_C(0x123456789a)},
    {.id = 55, .value.u32 = 1}, /* not in the kernel */
};

static void constants(struct trial *trial, uint32_t a, uint32_t b, uint32_t c)
{
    bool set = trial->desc.constant_count > 0, YES = !set, NO = set;
    uint32_t A = set ? 9 : 5;
    int32_t S = set ? 6 : -3, BYTE = set ? -128 : -2, SHORT = set ? 0 : 3;
    int64_t LONG = set ? INT64_C(0x123456789a) : -4;
    double F = set ? -0.1F : 0.5F, D = set ? -1.5 : 0.25;
#include "kernels/constants.inc"
}

static void rare_declarations(struct trial *trial, uint32_t a, uint32_t b, uint32_t c)
{
    EXPECT(pattern_word(10));
    EXPECT(pattern_word(2));
    EXPECT(c % 3 == 0 ? 9 : c % 3 == 1 ? 2 : 9 % 4);
    EXPECT_NEAR("QuantizeToF16", -0x1.998p-4L, 0);
    EXPECT_NEAR("Frexp", -0.8F, 0);
    EXPECT_AS("Frexp's exponent", -3);
    EXPECT(a < b && a < c);
    EXPECT(a < b || a < c);
}

#define OVERRIDDEN .desc = {.constants = overrides, .constant_count = COUNT_OF(overrides)}
#define WIDTHS (HAL_FEATURE_INT8 | HAL_FEATURE_INT16 | HAL_FEATURE_INT64 | HAL_FEATURE_F64)

KERNEL_TEST(structure, specialization, {"constants", .words = constants, .needs = WIDTHS},
            {"constants", .words = constants, .needs = WIDTHS, OVERRIDDEN},
            {"rare_declarations", .words = rare_declarations, OVERRIDDEN})
