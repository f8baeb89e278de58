/* Random kernels of nested control flow and integer arithmetic, with a CPU evaluation of them. */
#ifndef HAL_TESTS_TRANSLATION_RANDOM_KERNEL_H
#define HAL_TESTS_TRANSLATION_RANDOM_KERNEL_H

#include <stdint.h>
#include <stdio.h>

#define RANDOM_VARIABLES 6
#define RANDOM_LANES 44 /* one group, whose last subgroup is partly filled */

struct random_kernel;

/* The same seed gives the same kernel. One with `subgroups` also sums across the invocations that
 * execute a statement together. NULL without memory; release it with free(). */
struct random_kernel *random_kernel_create(uint64_t seed, bool subgroups);

/* Writes GLSL that updates binding 0, which is laid out like `state` below. */
void random_kernel_print(const struct random_kernel *kernel, FILE *out);

void random_kernel_evaluate(const struct random_kernel *kernel, uint32_t subgroup_size,
                            uint32_t state[RANDOM_LANES][RANDOM_VARIABLES]);

#endif
