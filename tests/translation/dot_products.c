#include "harness.h"

#include <sys/param.h>

enum signedness { BOTH_UNSIGNED, BOTH_SIGNED, FIRST_SIGNED };

static int64_t dot(uint32_t x, uint32_t y, unsigned width, enum signedness kind)
{
    int64_t sum = 0;
    for (unsigned at = 0; at < 32; at += width)
        sum +=
            (kind == BOTH_UNSIGNED ? (int64_t)low_bits(x >> at, width)
                                   : sign_extend(x >> at, width)) *
            (kind == BOTH_SIGNED ? sign_extend(y >> at, width) : (int64_t)low_bits(y >> at, width));
    return sum;
}

static void dot_products(struct trial *trial, uint32_t a, uint32_t b, uint32_t c)
{
    for (int form = 0; form < 2; form++) {
        for (enum signedness kind = BOTH_UNSIGNED; kind <= FIRST_SIGNED; kind++)
            EXPECT(dot(b, c, 8, kind));
        EXPECT(MIN(a + dot(b, c, 8, BOTH_UNSIGNED), UINT32_MAX));
        for (enum signedness kind = BOTH_SIGNED; kind <= FIRST_SIGNED; kind++)
            EXPECT(MAX(MIN((int32_t)a + dot(b, c, 8, kind), INT32_MAX), INT32_MIN));
    }
    for (enum signedness kind = BOTH_UNSIGNED; kind <= FIRST_SIGNED; kind++)
        EXPECT(dot(b, c, 16, kind));
    EXPECT(dot(b, c, 16, BOTH_UNSIGNED) >> 32);
}

KERNEL_TEST(dot_products, packed_and_vectors,
            {"dot_products", .words = dot_products,
             .needs = HAL_FEATURE_INTEGER_DOT_PRODUCT | HAL_FEATURE_INT8 | HAL_FEATURE_INT16 |
                      HAL_FEATURE_INT64})
