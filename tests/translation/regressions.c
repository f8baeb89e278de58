/* Translations that are easy to get wrong, each reduced to a small kernel. */
#include "harness.h"

static void load_after_barrier(struct trial *trial, uint32_t a, uint32_t b, uint32_t c)
{
    (void)b, (void)c;
    EXPECT_AS("before the barrier", 0);
    EXPECT_AS("after the barrier", 7 + a);
}

KERNEL_TEST(regressions, kernels, {"load_after_barrier", .words = load_after_barrier})
