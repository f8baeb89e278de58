/* The tiny kernel, which turns each word into word * factor + addend. */
#ifndef BENCH_TINY_H
#define BENCH_TINY_H

#include "contenders/contender.h"

#define GROUP_SIZE 256
#define FACTOR_COUNT 16
#define MAX_KERNELS 1024

/* What a number of dispatches did to their words. */
typedef struct effect {
    uint32_t factor, addend;
} effect;

/* Each index is a pipeline of its own, made on first use. Its factor is its `constant`. */
const kernel *tiny_kernel(const contender *api, uint32_t index);

void check_words(const uint32_t *before, const uint32_t *after, size_t count, effect applied);

#endif
