/* `precise`, special values, and the execution modes for rounding and subnormals. */
#include "harness.h"

#include <math.h>

static float as_float(uint32_t bits)
{
    return (float)real_from_bits(32, bits);
}

static long double rounded(long double value)
{
    return real_from_bits(32, real_to_bits(32, value));
}

static void precise(struct trial *trial, uint32_t a, uint32_t b, uint32_t c)
{
    long double x = as_float(a), y = as_float(b), z = as_float(c);
    EXPECT_NEAR("not fused", rounded(rounded(x * y) + z), 0);
    EXPECT_NEAR("not reassociated", rounded(x - rounded(rounded(x + y * 1024) - y * 1024)), 0);
    EXPECT_NEAR("vector not fused", rounded(rounded(x * z) - rounded(y * x)), 0);
    EXPECT_NEAR("vector not fused", rounded(rounded(y * z) - rounded(z * x)), 0);
}

static uint64_t special_operand(const struct trial *trial, unsigned operand, uint32_t sample)
{
    static const float values[] = {0, -0.0F, 1, -1.5F, 0x1p20F, 0x1p-30F, INFINITY, -INFINITY, NAN};
    if (operand == 2)
        return real_operand(32, operand, sample);
    return real_to_bits(trial->width, values[(operand ? sample / 9 : sample) % 9]);
}

/* Tells the two zeros apart, and takes any NaN for another. */
static void expect_same(struct trial *trial, const char *label, unsigned width, uint64_t got,
                        uint64_t expected)
{
    if (!isnan(real_from_bits(width, got)) || !isnan(real_from_bits(width, expected)))
        trial_compare(trial, label, got, expected);
}

#define EXPECT_SAME(value)                                                                         \
    expect_same(trial, #value, 32, trial_next(trial), real_to_bits(32, value))

static void special_reals(struct trial *trial, uint32_t a, uint32_t b, uint32_t c)
{
    float x = as_float(a), y = as_float(b), z = as_float(c);
    EXPECT(isnan(x) != 0);
    EXPECT(isinf(x) != 0);
    const bool ordered[] = {x == y, islessgreater(x, y), x<y, x <= y, x> y, x >= y};
    for (unsigned i = 0; i < 2 * COUNT_OF(ordered); i++)
        EXPECT_AS("comparison", ordered[i % 6] || (i >= 6 && isunordered(x, y)));
    EXPECT(x < INFINITY);
    EXPECT_AS("equal to NaN", false);
    EXPECT_SAME(x + 0.0F);
    EXPECT_SAME(x * 0.0F);
    EXPECT_SAME(isfinite(x) ? 0 : NAN);
    EXPECT_SAME(-x);
    EXPECT_SAME(x * y);
    expect_same(trial, "quantize", 32, trial_next(trial),
                real_to_bits(32, real_from_bits(16, real_to_bits(16, x))));
    for (int i = 0; i < 2; i++) {
        uint64_t got = trial_next(trial);
        if (x != 0 || y != 0) /* either zero may be chosen */
            expect_same(trial, "NMin and NMax", 32, got,
                        real_to_bits(32, (i ? fmaxf : fminf)(x, y)));
    }
    EXPECT_SAME(fminf(fmaxf(x, -2), 2));
    EXPECT_NEAR("FRem", fmodf(z, 2), real_ulp(32, 4));
    EXPECT_NEAR("FMod", z + 2 * floorf(z / -2), real_ulp(32, 4));
    uint64_t quantized = trial_next(trial);
    trial_compare_real(trial, "quantize", 32, quantized, z, real_ulp(16, z));
    trial_compare(trial, "bits left by quantizing", low_bits(quantized, 13), 0);
    EXPECT_NEAR("ModfStruct", z - truncf(z), 0);
    EXPECT_NEAR("ModfStruct", truncf(z), 0);
    EXPECT_NEAR("FrexpStruct", ldexpf(z, -ilogbf(z) - 1), 0);
}

static uint64_t toward_zero(unsigned width, long double value)
{
    uint64_t nearest = real_to_bits(width, value);
    return nearest - (fabsl(real_from_bits(width, nearest)) > fabsl(value));
}

static void rounded_stores(struct trial *trial, uint32_t a, uint32_t, uint32_t)
{
    EXPECT_NEAR("to nearest even", real_from_bits(16, real_to_bits(16, as_float(a))), 0);
    EXPECT_NEAR("toward zero", real_from_bits(16, toward_zero(16, as_float(a))), 0);
}

KERNEL_TEST(float_controls, precise_and_special_values,
            {"precise", .words = precise, .operand = real_operands},
            {"precise_debug", .words = precise, .operand = real_operands},
            {"special_reals", .words = special_reals, .operand = special_operand,
             .needs = HAL_FEATURE_INF_NAN_PRESERVE_F32},
            {"rounded_stores", .words = rounded_stores, .operand = real_operands,
             .needs = HAL_FEATURE_STORAGE_16BIT})

enum mode { PRESERVE, FLUSH, SPECIALS, EVEN, ZERO };

/* A variant is a width plus a mode. */
#define MODE_OF(trial) ((enum mode)((trial)->kernel->variant % 8))
#define WIDTH_OF(trial) ((trial)->kernel->variant / 8 * 8)

/* The word that holds a half, a float or the top of a double. */
static uint32_t top_word(unsigned width, long double value)
{
    return (uint32_t)(real_to_bits(width, value) >> (width == 64 ? 32 : 0));
}

/* Operands have so few bits that results are exact in a long double.
 * For the subnormal modes they are exact in the type too, so rounding plays no part. */
static uint64_t mode_operand(const struct trial *trial, unsigned operand, uint32_t sample)
{
    enum mode mode = MODE_OF(trial);
    unsigned width = WIDTH_OF(trial);
    if (operand == 2)
        return mode >= EVEN ? (uint32_t)scramble(sample) & 0xffe00000 : 0;
    if (mode == SPECIALS)
        return top_word(width, real_from_bits(32, special_operand(trial, operand, sample)));
    if (mode >= EVEN)
        return top_word(width, real_from_bits(64, real_operand(64, operand, sample)));
    /* Normal operands: a sum that cancels to a subnormal, or a product that is one. */
    long double least = smallest_normal(width), near = least * (1 + (sample / 2 % 7 + 1) / 8.0L);
    return top_word(width, operand == 0 ? near : sample % 2 ? -least : 0.25L);
}

static void expect_in_mode(struct trial *trial, const char *label, enum mode mode, unsigned width,
                           long double exact, bool checked)
{
    uint64_t got = trial_next(trial);
    got = width == 64 ? got | trial_next(trial) << 32 : low_bits(got, width);
    if (mode == FLUSH && fabsl(exact) < smallest_normal(width))
        exact = copysignl(0, exact);
    if (checked)
        expect_same(trial, label, width, got,
                    mode == ZERO ? toward_zero(width, exact) : real_to_bits(width, exact));
}

static void float_mode(struct trial *trial, uint32_t a, uint32_t b, uint32_t c)
{
    enum mode mode = MODE_OF(trial);
    unsigned width = WIDTH_OF(trial);
    long double x = real_from_bits(width, width == 64 ? (uint64_t)a << 32 | c : a);
    long double y = real_from_bits(width, width == 64 ? (uint64_t)b << 32 | c : b);
    long double sum = x + y, product = x * y;
    /* Outside the rounding modes, an inexact result may go either way. */
    bool exact_sum = !isfinite(sum) || real_from_bits(width, real_to_bits(width, sum)) == sum;
    bool exact_product =
        !isfinite(product) || real_from_bits(width, real_to_bits(width, product)) == product;
    expect_in_mode(trial, "sum", mode, width, sum, mode >= EVEN || exact_sum);
    expect_in_mode(trial, "product", mode, width, product, mode >= EVEN || exact_product);
}

#define MODE(name, mode, feature, bits, type)                                                      \
    {name "_" #bits, .words = float_mode, .operand = mode_operand, .variant = (bits) + (mode),     \
     .needs = HAL_FEATURE_##feature##_F##bits | (type)}
#define MODES(name, mode, feature)                                                                 \
    MODE(name, mode, feature, 16, HAL_FEATURE_F16), MODE(name, mode, feature, 32, 0),              \
        MODE(name, mode, feature, 64, HAL_FEATURE_F64)

KERNEL_TEST(float_controls, subnormal_modes, MODES("DenormPreserve", PRESERVE, DENORM_PRESERVE),
            MODES("DenormFlushToZero", FLUSH, DENORM_FLUSH))
KERNEL_TEST(float_controls, nearest_and_special_modes, MODES("RoundingModeRTE", EVEN, ROUND_EVEN),
            MODES("SignedZeroInfNanPreserve", SPECIALS, INF_NAN_PRESERVE))
KERNEL_TEST(float_controls, round_toward_zero, MODES("RoundingModeRTZ", ZERO, ROUND_ZERO))
