#include "measure.h"

#include "turns.h"

#include <stdlib.h>
#include <string.h>
#include <time.h>

#define MIN_SAMPLES 5
#define MAX_SAMPLES 16384
#define WARM_UP_SHARE 0.3
#define TURN_SECONDS 0.008
/* Work whose runs last longer keeps its turn: it may need the memory that others would take. */
#define LONG_RUN_SECONDS 0.05

double seconds_now(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

static double sample(const trial *timed)
{
    if (timed->prepare)
        timed->prepare(timed->state);
    const double start = seconds_now();
    timed->run(timed->state);
    return (seconds_now() - start) / timed->operations;
}

/* Returns their number. */
static uint32_t take_samples(const trial *timed, double seconds, uint32_t least,
                             double samples[MAX_SAMPLES])
{
    uint32_t count = 0;
    double began = seconds_now();
    while (count < least || (count < MAX_SAMPLES && seconds_now() - began < seconds)) {
        samples[count] = sample(timed);
        const bool brief = samples[count++] * timed->operations < LONG_RUN_SECONDS;
        if (brief && seconds_now() - began >= TURN_SECONDS) {
            seconds -= seconds_now() - began;
            turn_end();
            began = seconds_now();
            sample(timed); /* the caches and the device were another's */
        }
    }
    return count;
}

figure measure(const trial *timed, double seconds)
{
    static double samples[MAX_SAMPLES];
    /* The first run may compile or allocate, so it does not count towards the warm-up. */
    sample(timed);
    take_samples(timed, seconds * WARM_UP_SHARE, 1, samples);
    return summarize(samples, take_samples(timed, seconds, MIN_SAMPLES, samples));
}

static int compare_doubles(const void *left, const void *right)
{
    const double a = *(const double *)left, b = *(const double *)right;
    return (a > b) - (a < b);
}

figure summarize(double *samples, uint32_t count)
{
    qsort(samples, count, sizeof *samples, compare_doubles);
    figure result = {
        .state = FIGURE_MEASURED,
        .sample_count = count,
        .median = (samples[(count - 1) / 2] + samples[count / 2]) / 2,
        .lower_quartile = samples[count / 4],
        .upper_quartile = samples[count - 1 - count / 4],
    };
    for (uint32_t rank = 0; rank < RANKS; rank++)
        result.ranks[rank] = samples[(2 * rank + 1) * count / (2 * RANKS)];
    return result;
}

double speed_ratio(const figure *own, const figure *other)
{
    if (own->state != FIGURE_MEASURED || other->state != FIGURE_MEASURED)
        return 0;
    double ratios[RANKS];
    for (uint32_t rank = 0; rank < RANKS; rank++)
        ratios[rank] = other->ranks[rank] / own->ranks[rank];
    return summarize(ratios, RANKS).median;
}

uint64_t random_next(uint64_t *state)
{
    uint64_t bits = *state += UINT64_C(0x9e3779b97f4a7c15);
    bits = (bits ^ bits >> 30) * UINT64_C(0xbf58476d1ce4e5b9);
    bits = (bits ^ bits >> 27) * UINT64_C(0x94d049bb133111eb);
    return bits ^ bits >> 31;
}

uint32_t random_below(uint64_t *state, uint32_t limit)
{
    return (uint32_t)((random_next(state) >> 32) * limit >> 32);
}

void random_fill(uint64_t *state, void *data, size_t size)
{
    uint8_t *next = data;
    uint64_t local = *state, bits;
    for (; size >= sizeof bits; size -= sizeof bits, next += sizeof bits) {
        bits = random_next(&local);
        memcpy(next, &bits, sizeof bits);
    }
    bits = random_next(&local);
    memcpy(next, &bits, size);
    *state = local;
}
