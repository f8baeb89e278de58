/* The workloads, each written once for every contender. Each checks its result, and ends the
 * process if that is wrong. */
#ifndef BENCH_WORKLOADS_H
#define BENCH_WORKLOADS_H

#include "harness/report.h"

typedef struct task {
    const contender *api;
    double seconds;
    uint64_t size; /* of a transfer */
    fact *facts;   /* room for MAX_FACTS */
} task;

/* The time of one dispatch. */
figure run_chain(const task *given);
figure run_fan(const task *given);
figure run_irregular(const task *given);
figure run_replay(const task *given);

/* The time of the whole. */
figure run_step(const task *given);
figure run_roundtrip(const task *given);
figure run_job(const task *given);
figure run_upload(const task *given);
figure run_download(const task *given);

/* The time of one iteration. */
figure run_solver(const task *given);

/* The time of one release and one creation. */
figure run_alloc(const task *given);
figure run_alloc_many(const task *given);

#endif
