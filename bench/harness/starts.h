/* How long something takes in a new process, with the disk caches empty and filled. */
#ifndef BENCH_STARTS_H
#define BENCH_STARTS_H

#include "entrant.h"

typedef struct timed_start {
    void (*run)(const contender *api, void *context);
    void *context;
    bool with_opening; /* loading the driver and opening the device count too */
} timed_start;

typedef struct starts {
    figure cold, warm;
} starts;

/* `runner` has its name and request, and lies in shared memory. */
starts time_starts(entrant *runner, const timed_start *timed, unsigned timeout);

#endif
