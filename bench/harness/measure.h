/* Timing, and the random inputs that go with it. */
#ifndef BENCH_MEASURE_H
#define BENCH_MEASURE_H

#include <stddef.h>
#include <stdint.h>

typedef enum figure_state {
    FIGURE_NOT_RUN,
    FIGURE_ABSENT, /* the contender has no such operation */
    FIGURE_FAILED,
    FIGURE_MEASURED,
} figure_state;

#define RANKS 21

/* Seconds for one operation. */
typedef struct figure {
    figure_state state;
    uint32_t sample_count;
    double median, lower_quartile, upper_quartile;
    double ranks[RANKS]; /* evenly spaced among the sorted samples */
} figure;

typedef struct trial {
    void (*prepare)(void *state); /* optional; comes before every run, and is not timed */
    void (*run)(void *state);
    void *state;
    uint32_t operations; /* in one run */
} trial;

double seconds_now(void);

/* Warms up, then takes samples for about `seconds`, and never fewer than five. Other contenders
 * have their turns in between. */
figure measure(const trial *timed, double seconds);

/* Sorts `samples`. */
figure summarize(double *samples, uint32_t count);

/* How many times as fast as `other` `own` is; 0 unless both were measured. It is the median of the
 * ratios between equal ranks: where a processor has two speeds, two medians may each have another.
 */
double speed_ratio(const figure *own, const figure *other);

/* SplitMix64. Each caller keeps its own state, so that every contender draws the same numbers. */
uint64_t random_next(uint64_t *state);
uint32_t random_below(uint64_t *state, uint32_t limit);
void random_fill(uint64_t *state, void *data, size_t size);

#endif
