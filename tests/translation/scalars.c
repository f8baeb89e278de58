/* Integer and float instructions at every width, and conversions between them. */
#include "harness.h"

#include <math.h>
#include <sys/param.h>

#define INT8 (HAL_FEATURE_INT8 | HAL_FEATURE_STORAGE_8BIT)
#define INT16 (HAL_FEATURE_INT16 | HAL_FEATURE_STORAGE_16BIT)
#define F16 (HAL_FEATURE_F16 | HAL_FEATURE_STORAGE_16BIT)

static int highest_bit(uint64_t bits)
{
    return bits ? 63 - __builtin_clzll(bits) : -1;
}

static uint64_t reverse_word(uint64_t bits)
{
    uint64_t reversed = 0;
    for (int i = 0; i < 32; i++)
        reversed = reversed << 1 | (bits >> i & 1);
    return reversed;
}

static void integers(struct trial *trial, uint64_t a, uint64_t b, uint64_t c)
{
#define WRAP(x) low_bits(x, trial->width)
#define SIGNED(x) sign_extend(x, trial->width)
#define ROW(kernel, reference) EXPECT_AS(#kernel, reference);
#define ROW32(kernel, reference)                                                                   \
    if (trial->width == 32)                                                                        \
        EXPECT_AS(#kernel, reference);
    uint64_t d = (b | 1) & ~UINT64_C(2), n = b % trial->width;
    int64_t sa = SIGNED(a), sb = SIGNED(b), sc = SIGNED(c), sd = SIGNED(d);
#include "kernels/integers.inc"
#undef ROW
}

KERNEL_TEST(scalars, narrow_integers,
            {"integers_8", .elements = integers, .width = 8, .needs = INT8},
            {"integers_16", .elements = integers, .width = 16, .needs = INT16})

KERNEL_TEST(scalars, wide_integers, {"integers_32", .elements = integers},
            {"integers_64", .elements = integers, .width = 64, .needs = HAL_FEATURE_INT64})

static void signed_remainders(struct trial *trial, uint32_t a, uint32_t b, uint32_t)
{
    int64_t x = (int32_t)a, d = (int32_t)((b | 1) & ~2U);
    EXPECT(x % d);
    EXPECT((x % d + d) % d);
    uint64_t mixed = trial_next(trial);
    if (b != 0 && b != UINT32_MAX)
        trial_compare(trial, "division", mixed, (uint32_t)(x / (int32_t)b) ^ a % b);
}

TRANSLATED_TEST(scalars, signed_remainders)
CASES_BODY({"signed_remainders", .words = signed_remainders})

static long double floored_mod(long double x, long double y)
{
    return x - y * floorl(x / y);
}

static long double smooth(long double x)
{
    long double t = fminl(fmaxl(x, 0), 1);
    return t * t * (3 - 2 * t);
}

static void reals(struct trial *trial, uint64_t a_bits, uint64_t b_bits, uint64_t c_bits)
{
    unsigned width = trial->width;
    long double a = real_from_bits(width, a_bits), b = real_from_bits(width, b_bits),
                c = real_from_bits(width, c_bits), p = fabsl(a), u = a / 4;
    long double sine_error = width == 16 ? 0x1p-7L : 0x1p-11L;
    long double log_error = width == 16 ? 0x1p-7L : 0x1p-21L;
    long double arc_ulps = width == 16 ? 5 : 4096, exp_ulps = width == 16 ? 1 : 3;
    /* Without AVX-512, lavapipe rounds a double's ties toward zero. */
    bool misrounds_ties = width == 64 && is_lavapipe(trial->device);
#define ROUNDED(x) real_ulp(width, x)
#define ULPS(n, x) ((n) * real_ulp(MIN(width, 32), x))
#define LOG_ERROR(x, r) ((x) >= 0.5L && (x) <= 2 ? log_error : ULPS(3, r))
#define ROW(kernel, reference, tolerance)                                                          \
    {                                                                                              \
        long double r = (reference);                                                               \
        EXPECT_NEAR(#kernel, r, tolerance);                                                        \
    }
#define NARROW_ROW(kernel, reference, tolerance)                                                   \
    if (width < 64)                                                                                \
    ROW(kernel, reference, tolerance)
#include "kernels/reals.inc"
}

#define REALS(bits) "reals_" #bits, .elements = reals, .operand = real_operands, .width = (bits)

KERNEL_TEST(scalars, halves, {REALS(16), .needs = F16})
KERNEL_TEST(scalars, floats_and_doubles, {REALS(32)}, {REALS(64), .needs = HAL_FEATURE_F64})

static const struct number_type {
    const char *name;
    unsigned width;
    enum { UNSIGNED, SIGNED, REAL } kind;
} number_types[] = {
    {"to u8", 8, UNSIGNED},   {"to i8", 8, SIGNED},     {"to u16", 16, UNSIGNED},
    {"to i16", 16, SIGNED},   {"to u32", 32, UNSIGNED}, {"to i32", 32, SIGNED},
    {"to u64", 64, UNSIGNED}, {"to i64", 64, SIGNED},   {"to f16", 16, REAL},
    {"to f32", 32, REAL},     {"to f64", 64, REAL},
};

/* Floats of every size up to 2^max_exponent, most with a fraction. */
static uint64_t real_of_any_size(unsigned width, uint32_t sample, uint32_t max_exponent)
{
    long double fraction = ldexpl((long double)(int64_t)scramble(sample + width), -63);
    return real_to_bits(width, ldexpl(fraction, (int)(sample % (max_exponent + 1))));
}

static uint64_t conversion_operand(const struct trial *trial, unsigned operand, uint32_t sample)
{
    if (operand == 0)
        return integer_operand(trial->width, operand, sample);
    if (operand == 1)
        return real_of_any_size(64, sample, 64);
    return real_of_any_size(32, sample, 64) | real_of_any_size(16, sample, 15) << 32;
}

static void expect_conversion(struct trial *trial, const struct number_type *from, uint64_t bits,
                              const struct number_type *to)
{
    uint64_t got = trial_next(trial);
    bits = from->kind == SIGNED ? (uint64_t)sign_extend(bits, from->width)
                                : low_bits(bits, from->width);
    long double value = from->kind == REAL     ? real_from_bits(from->width, bits)
                        : from->kind == SIGNED ? (long double)(int64_t)bits
                                               : (long double)bits;
    if (to->kind == REAL) {
        /* Either neighbour will do, which leaves no choice for a value that fits exactly. */
        if (to->width > 16 || fabsl(value) <= 65504)
            trial_compare_real(trial, to->name, to->width, got, value,
                               real_ulp(to->width, value) * (1 - 0x1p-60L));
        return;
    }
    if (from->kind == REAL) {
        long double limit = ldexpl(1, (int)to->width - (to->kind == SIGNED));
        if (value >= limit || value < (to->kind == SIGNED ? -limit : 0))
            return; /* undefined */
        bits = value < 0 ? (uint64_t)(int64_t)value : (uint64_t)value;
    }
    trial_compare(trial, to->name, got,
                  to->kind == SIGNED ? (uint64_t)sign_extend(bits, to->width)
                                     : low_bits(bits, to->width));
}

static uint64_t rotate(uint64_t bits, unsigned width, unsigned right)
{
    return low_bits(low_bits(bits, width) >> right | bits << (width - right), width);
}

static void conversions(struct trial *trial, uint64_t a, uint64_t b, uint64_t c)
{
    const struct number_type *end = number_types + COUNT_OF(number_types);
    for (const struct number_type *from = number_types; from < end; from++) {
        uint64_t bits = from->kind != REAL  ? a
                        : from->width == 64 ? b
                        : from->width == 32 ? c
                                            : c >> 32;
        for (const struct number_type *to = number_types; to < end; to++)
            expect_conversion(trial, from, bits, to);
    }
    EXPECT(rotate(a, 64, 32));
    EXPECT(rotate(a, 64, 48));
    EXPECT(rotate(a, 32, 8));
    EXPECT(rotate(a, 16, 8));
    uint64_t widened = 0;
    for (unsigned i = 0; i < 4; i++)
        widened |= low_bits((uint64_t)sign_extend(a >> 8 * i, 8), 16) << 16 * i;
    EXPECT(widened);
    EXPECT(rotate(b, 64, 32));
    EXPECT(b);
    EXPECT(rotate(c >> 32, 32, 16));
    EXPECT(real_to_bits(32, a & 0xffff) | real_to_bits(32, a >> 16 & 0xffff) << 32);

    uint64_t round_trip = trial_next(trial);
    /* lavapipe drops this pair of conversions, and with it the truncation. */
    if (!is_lavapipe(trial->device))
        trial_compare_real(trial, "double(int64_t(x))", 64, round_trip,
                           truncl(real_from_bits(64, b) / 2), 0);
}

static void expect_unpacked(struct trial *trial, uint32_t word, unsigned width, bool is_signed)
{
    long double scale = ldexpl(1, (int)width - is_signed) - 1;
    for (unsigned at = 0; at < 32; at += width) {
        long double field = is_signed ? (long double)sign_extend(word >> at, width)
                                      : (long double)low_bits(word >> at, width);
        long double value = fmaxl(field / scale, -1);
        EXPECT_NEAR("unpack", value, 2.5L * real_ulp(32, value));
    }
}

static uint64_t packed(uint32_t bytes, unsigned width, bool is_signed)
{
    long double scale = ldexpl(1, (int)width - is_signed) - 1;
    uint64_t word = 0;
    for (unsigned at = 0; at < 32; at += width, bytes >>= 8) {
        long double value = (bytes & 255) / 64.0L - (2 - 0x1p-7L);
        value = fminl(fmaxl(value, is_signed ? -1 : 0), 1);
        word |= low_bits((uint64_t)llrintl(value * scale), width) << at;
    }
    return word;
}

static void packing(struct trial *trial, uint32_t a, uint32_t, uint32_t c)
{
    for (unsigned i = 0; i < 4; i++)
        expect_unpacked(trial, a, i < 2 ? 8 : 16, i % 2);
    uint32_t halves = (a & 0xbfffbfff) | 0x04000400;
    long double low = real_from_bits(16, halves), high = real_from_bits(16, halves >> 16);
    EXPECT(real_to_bits(32, low));
    EXPECT(real_to_bits(32, high));
    EXPECT(real_to_bits(16, 2 * high) | real_to_bits(16, 2 * low) << 16);
    for (unsigned i = 0; i < 4; i++)
        EXPECT(packed(c, i < 2 ? 8 : 16, i % 2));
}

KERNEL_TEST(scalars, conversions, {"packing", .words = packing},
            {"conversions", .elements = conversions, .operand = conversion_operand, .width = 64,
             .needs = HAL_FEATURE_INT8 | HAL_FEATURE_INT16 | HAL_FEATURE_INT64 | HAL_FEATURE_F16 |
                      HAL_FEATURE_F64})
