#include "numbers.h"

#include <math.h>

uint64_t low_bits(uint64_t bits, unsigned width)
{
    return width >= 64 ? bits : bits & ((UINT64_C(1) << width) - 1);
}

int64_t sign_extend(uint64_t bits, unsigned width)
{
    uint64_t all = low_bits(UINT64_MAX, width), sign = all ^ all >> 1;
    return (int64_t)((low_bits(bits, width) ^ sign) - sign);
}

static int fraction_bits(unsigned width)
{
    return width == 16 ? 10 : width == 32 ? 23 : 52;
}

static int exponent_bias(unsigned width)
{
    return width == 16 ? 15 : width == 32 ? 127 : 1023;
}

long double smallest_normal(unsigned width)
{
    return ldexpl(1, 1 - exponent_bias(width));
}

long double real_ulp(unsigned width, long double value)
{
    return ldexpl(1, ilogbl(fmaxl(fabsl(value), smallest_normal(width))) - fraction_bits(width));
}

long double real_from_bits(unsigned width, uint64_t bits)
{
    int fraction = fraction_bits(width), bias = exponent_bias(width);
    int exponent = (int)(low_bits(bits, width - 1) >> fraction);
    long double size = ldexpl((long double)low_bits(bits, (unsigned)fraction), -fraction);
    if (exponent > 2 * bias)
        size = size == 0 ? INFINITY : NAN;
    else
        size = exponent ? ldexpl(1 + size, exponent - bias) : size * smallest_normal(width);
    return sign_extend(bits, width) < 0 ? -size : size;
}

uint64_t real_to_bits(unsigned width, long double value)
{
    int fraction = fraction_bits(width), bias = exponent_bias(width);
    uint64_t sign = signbit(value) ? UINT64_C(1) << (width - 1) : 0;
    uint64_t infinity = (uint64_t)(2 * bias + 1) << fraction;
    if (isnan(value))
        return infinity | UINT64_C(1) << (fraction - 1);
    if (fabsl(value) >= ldexpl(2, bias))
        return sign | infinity;
    /* The leading one, and any carry out of the fraction, add to the exponent. */
    long double ulp = real_ulp(width, value);
    uint64_t exponent = (uint64_t)(ilogbl(ulp) + fraction + bias - 1) << fraction;
    return sign | (exponent + (uint64_t)rintl(fabsl(value) / ulp));
}

uint64_t scramble(uint64_t key)
{
    for (int round = 0; round < 3; round++) {
        key = (key + 1) * UINT64_C(0x9e3779b97f4a7c15);
        key ^= key >> 31;
    }
    return key;
}

uint64_t integer_operand(unsigned width, unsigned operand, uint32_t sample)
{
    uint64_t top = UINT64_C(1) << (width - 1);
    const uint64_t edges[] = {0,         1, 2, width - 1, top - 1, top, top + 1, UINT64_MAX - 1,
                              UINT64_MAX};
    const uint32_t count = sizeof edges / sizeof *edges;
    if (operand < 2 && sample < count * count)
        return low_bits(edges[operand ? sample / count : sample % count], width);
    uint64_t bits = low_bits(scramble(sample * 3 + operand), width);
    return sample % 4 == 3 ? bits >> scramble(bits) % width : bits;
}

uint64_t real_operand(unsigned width, unsigned operand, uint32_t sample)
{
    static const long double ties[] = {-2.5L, -1.5L, -1, -0.5L, 0.5L, 1, 2, 2.5L};
    if (operand < 2 && sample < 64)
        return real_to_bits(width, ties[operand ? sample / 8 : sample % 8]);
    uint64_t bits = scramble(sample * 3 + operand);
    long double size = 0.25L + 2.75L * ldexpl((long double)bits, -64);
    return real_to_bits(width, bits & 1 ? -size : size);
}

uint32_t pattern_word(uint32_t index)
{
    return (uint32_t)real_to_bits(32, index);
}
