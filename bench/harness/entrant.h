/* Runs a contender in child processes. The parent touches no driver, so a crash or a hang costs
 * one figure, and no contender meets another's threads or memory. */
#ifndef BENCH_ENTRANT_H
#define BENCH_ENTRANT_H

#include "contenders/contender.h"
#include "measure.h"

#define MAX_CASES 80
#define MAX_ROUNDS 99

typedef enum backend { BACKEND_CUDA, BACKEND_VULKAN, BACKEND_OPENCL, BACKEND_COUNT } backend;
extern const char *const backend_names[BACKEND_COUNT];

/* One contender on one device, and its results. It must lie in memory from shared_zeros(). */
typedef struct entrant {
    const char *name; /* "libhal", or the X of the module libbench_X.so */
    device_request request;
    bool unlisted; /* another entrant already names its device in the report */
    bool opened;
    device_id device;
    size_t next_case;
    figure figures[MAX_CASES];
    uint32_t round_count;
    figure rounds[MAX_ROUNDS][MAX_CASES];
} entrant;

typedef struct course {
    size_t case_count;
    const char *(*case_name)(size_t index, void *context);
    figure (*run_case)(const contender *api, size_t index, void *context); /* in the child */
    void *context;
    unsigned timeout;                   /* in seconds, for opening the device and for each case */
    void (*before_open)(void *context); /* optional, in the child */
} course;

/* Zeroed memory that children share with their parent. */
void *shared_zeros(size_t size);

/* After a case that fails, a new child goes on with the next. */
void entrant_run(entrant *runner, const course *cases);

/* A shared machine's speed drifts by more than most differences, so contenders take turns. This
 * ends one turn. Each figure then sums up the medians of all turns so far. */
void entrant_end_round(entrant *runner);

bool same_device(const entrant *one, const entrant *other);

/* Its name, or "plain" for the backend's own API. */
const char *entrant_role(const entrant *runner);

/* Whether a case failed, or `required` is set and the device did not open. */
bool entrant_failed(const entrant *runner, bool required);

#endif
