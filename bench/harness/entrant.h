/* Runs a contender in child processes. The parent touches no driver, so a crash or a hang costs
 * one figure, and no contender meets another's threads or memory. */
#ifndef BENCH_ENTRANT_H
#define BENCH_ENTRANT_H

#include "contenders/contender.h"
#include "measure.h"
#include "turns.h"

#define MAX_CASES 80
#define MAX_ROUNDS 99

typedef enum backend { BACKEND_CUDA, BACKEND_VULKAN, BACKEND_OPENCL, BACKEND_COUNT } backend;
extern const char *const backend_names[BACKEND_COUNT];

typedef struct course {
    size_t case_count;
    const char *(*case_name)(size_t index, void *context);
    figure (*run_case)(const contender *api, size_t index, void *context); /* in the child */
    void *context;
    unsigned timeout;                   /* in seconds, for opening the device and for each turn */
    void (*before_open)(void *context); /* optional, in the child */
} course;

/* One contender on one device, and its results. It must lie in memory from shared_zeros(). */
typedef struct entrant {
    const char *name; /* "libhal", or the X of the module libbench_X.so */
    device_request request;
    course cases;
    bool unlisted; /* another entrant already names its device in the report */
    bool opened;
    device_id device;
    pid_t child; /* 0 unless it waits for a turn */
    size_t next_case;
    figure figures[MAX_CASES];
    uint32_t round_count;
    figure rounds[MAX_ROUNDS][MAX_CASES];
} entrant;

/* Starts a child, and returns once that has opened its device or failed to. */
void entrant_start(entrant *runner);

/* Those that were started go through their cases side by side, taking turns. After a case that
 * fails, a new child goes on with the next. */
void entrants_run(entrant *runners, size_t count);

/* Some luck lasts as long as a process, so all is done for several rounds. After this, each figure
 * sums up the rounds so far, with equal weights. */
void entrants_end_round(entrant *runners, size_t count);

bool same_device(const entrant *one, const entrant *other);

/* Its name, or "plain" for the backend's own API. */
const char *entrant_role(const entrant *runner);

/* Whether a case failed, or `required` is set and the device did not open. */
bool entrant_failed(const entrant *runner, bool required);

#endif
