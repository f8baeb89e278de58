/* The kernels, their inputs, and what the CPU expects of them. */
#ifndef BENCH_PROBLEMS_H
#define BENCH_PROBLEMS_H

#include "contenders/contender.h"

#define PROBLEM_COUNT 8
#define PROBE_COUNT 1024

/* Random arrays of one size, which every kernel draws on. */
typedef enum input_name { INPUT_X, INPUT_Y, INPUT_BITS, INPUT_COUNT } input_name;

typedef struct inputs {
    uint32_t side; /* each array has side * side words */
    uint32_t matrix_side, body_count;
    float *x, *y; /* from -1 to 1 */
    uint32_t *bits;
} inputs;

typedef enum result_kind {
    RESULT_FLOATS,
    RESULT_INTEGERS,
    RESULT_COUNTERS, /* every dispatch adds to them */
} result_kind;

/* One word of the result, as the CPU computes it. */
typedef struct probe {
    size_t index;
    double value;
    double sum_of_squares; /* of its terms, which bounds the rounding; 0 where it must be exact */
} probe;

typedef struct problem {
    kernel kernel; /* binding 0 is the result */
    input_name sources[2];
    uint32_t groups[2];
    uint32_t push[MAX_PUSH_WORDS];
    size_t result_words;
    result_kind kind;
    double bytes, operations; /* of one dispatch: only the one that bounds its speed is set */
    void (*expect)(const inputs *given, probe *word);
} problem;

extern const char *const problem_names[PROBLEM_COUNT];

/* The full size fills a large GPU, and an array is several times its cache. */
inputs inputs_create(bool small);
void inputs_destroy(const inputs *given);

problem problem_describe(size_t index, const inputs *given);

/* Computes a sample of the result on the CPU. */
void problem_solve(const problem *posed, const inputs *given, probe probes[PROBE_COUNT]);

/* Ends the process unless `result` is what `dispatch_count` dispatches make of a buffer that began
 * as a copy of the inputs' `bits`. */
void problem_check(const problem *posed, const inputs *given, const probe probes[PROBE_COUNT],
                   const uint32_t *result, uint32_t dispatch_count);

#endif
