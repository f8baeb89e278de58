/* What the host needs to know of poisson.comp. The right-hand side b is 1 everywhere. */
#ifndef HAL_EXAMPLES_POISSON_H
#define HAL_EXAMPLES_POISSON_H

#include <math.h>
#include <stdint.h>

enum stage { APPLY, FIND_ALPHA, ADVANCE, FIND_BETA, TURN, STAGE_COUNT };
enum slot { SOLUTION, RESIDUAL, DIRECTION, PRODUCT, SUMS, SLOT_COUNT };
enum { POISSON_GROUP_SIZE = 256, SCALAR_COUNT = 4 };

static inline uint32_t stage_groups(enum stage stage, uint32_t group_count)
{
    return stage == FIND_ALPHA || stage == FIND_BETA ? 1 : group_count;
}

/* |b - A x| / |b|, worked out anew on the host. */
static inline double true_residual(const float *x, uint32_t side)
{
    double sum = 0;
    for (uint32_t row = 0; row < side; row++) {
        for (uint32_t column = 0; column < side; column++, x++) {
            double rest = 1 - 4.0 * *x + (column > 0 ? x[-1] : 0) + (column + 1 < side ? x[1] : 0) +
                          (row > 0 ? *(x - side) : 0) + (row + 1 < side ? x[side] : 0);
            sum += rest * rest;
        }
    }
    return sqrt(sum) / side;
}

#endif
