/* How long hal_pipeline_create takes in a new process, with the disk caches empty and filled. */
#ifndef BENCH_STARTING_H
#define BENCH_STARTING_H

#include "harness/report.h"

/* Adds a row of a cold and a warm figure. `runner` is zeroed, and lies in shared memory. */
void time_starts(table *to, entrant *runner, backend on, kernel created, unsigned timeout);

#endif
