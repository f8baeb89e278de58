/* The workloads, each written once for every contender. Each checks its result, and ends the
 * process if that is wrong. */
#ifndef BENCH_WORKLOADS_H
#define BENCH_WORKLOADS_H

#include "harness/report.h"

typedef struct task {
    const contender *api;
    const char *backend;
    double seconds;
    uint64_t size; /* in bytes, or the count that a workload varies */
    uint64_t skew; /* an offset on both sides of a transfer */
    fact *facts;   /* room for MAX_FACTS */
} task;

/* The time of one dispatch. */
figure run_chain(const task *given);
figure run_fan(const task *given);
figure run_irregular(const task *given);
figure run_replay(const task *given);
figure run_record(const task *given);
figure run_update(const task *given);
figure run_pipelines(const task *given);
figure run_bindings(const task *given);
figure run_threads(const task *given);
figure run_views(const task *given);

/* The time of the whole. */
figure run_step(const task *given);
figure run_roundtrip(const task *given);
figure run_job(const task *given);
figure run_upload(const task *given);
figure run_download(const task *given);
figure run_download_fresh(const task *given);
figure run_copy(const task *given);
figure run_fill(const task *given);
figure run_map(const task *given);
figure run_managed(const task *given);
figure run_prefetched(const task *given);
figure run_command(const task *given);

/* One job, for a process that has just opened its device. */
void run_first_job(const contender *api, void *context);

/* The time of one iteration. */
figure run_solver(const task *given);

/* The time of one release and one creation. */
figure run_alloc(const task *given);
figure run_alloc_many(const task *given);

#endif
