/* bench_runtime: what libhal's calls cost, beside plain native code and wgpu-native. */
#include "harness/options.h"
#include "harness/starts.h"
#include "workloads.h"

#include <inttypes.h>
#include <sched.h>
#include <stdio.h>

#define TRANSFER_SIZE (UINT64_C(256) << 20)
#define CPUS_FOR_TARGETS 8
#define FLOOR 0.9 /* against plain: on CPU drivers, with fewer CPUs, and throughout the sweep */

#define SKEW 3
#define LARGEST_ON_CPU (UINT64_C(1) << 30)

enum { LIBHAL, PLAIN, WGPU, CONTENDER_COUNT };
static const char *const contender_names[] = {"libhal", "plain", "wgpu"};

typedef enum workload_kind {
    DISPATCHING,
    REPLAYING,
    SOLVING,
    ALLOCATING,
    TRANSFERRING,
    COMMANDING
} workload_kind;

#define MAX_SIZES 10
#define SMALL_SIZES 4, 4099, 65539, 300007, 1048583, 4194319

typedef struct workload {
    const char *name;
    figure (*run)(const task *given);
    workload_kind kind;
    double over_plain[BACKEND_COUNT]; /* the targets on a GPU, as ratios of speed */
    double over_wgpu[BACKEND_COUNT];
    uint64_t size;             /* for the targets; 0 leaves the workload to the sweep */
    uint64_t sweep[MAX_SIZES]; /* sizes that nothing was tuned to */
} workload;

static const workload workloads[] = {
    {"chain", run_chain, DISPATCHING, {3, 1.5, 0.95}, {2.2, 1}, .size = 1},
    {"fan", run_fan, DISPATCHING, {6.5, 0, 0.95}, {3, 2}, .size = 1},
    {"irregular", run_irregular, DISPATCHING, {0.95, 1, 0.95}, .size = 1},
    {"step", run_step, DISPATCHING, {2.2, 1.2, 0.95}, .size = 1},
    {"replay", run_replay, REPLAYING, {1.3, 0.95, 0.95}, .size = 1},
    {"roundtrip", run_roundtrip, DISPATCHING, {0.95, 2.5, 0.95}, {0, 4}, .size = 1},
    {"job", run_job, DISPATCHING, {1.3, 2, 1.3}, {0, 3}, .size = 1},
    {"solver", run_solver, SOLVING, {2}, .size = 1},
    {"alloc", run_alloc, ALLOCATING, {10, 10, 10}, .size = 1},
    {"alloc-many", run_alloc_many, ALLOCATING, {10, 10, 10}, .size = 100000, .sweep = {10, 1000}},
    {"upload",
     run_upload,
     TRANSFERRING,
     {4.5, 4, 4},
     .size = TRANSFER_SIZE,
     .sweep = {SMALL_SIZES, 16777259, 100000007, 4290000007}},
    {"download",
     run_download,
     TRANSFERRING,
     {2.6, 4, 2.5},
     .size = TRANSFER_SIZE,
     .sweep = {SMALL_SIZES, 16777259, 100000007, 4290000007}},
    {"download-fresh", run_download_fresh, TRANSFERRING, .sweep = {1048583, 100000007}},
    {"copy", run_copy, TRANSFERRING, .sweep = {4099, 4194319, 100000007}},
    {"fill", run_fill, TRANSFERRING, .sweep = {4100, 4194316, 100000004}},
    {"managed", run_managed, TRANSFERRING, .sweep = {20971520}},
    {"prefetched", run_prefetched, TRANSFERRING, .sweep = {20971520}},
    {"map", run_map, DISPATCHING, .sweep = {4099}},
    {"record", run_record, DISPATCHING, .sweep = {1000}},
    {"update", run_update, DISPATCHING, .sweep = {1000}},
    {"bindings", run_bindings, DISPATCHING, .sweep = {MAX_BINDINGS}},
    {"pipelines", run_pipelines, DISPATCHING, .sweep = {1, 1000}},
    {"views", run_views, DISPATCHING, .sweep = {10, 100000}},
    {"threads", run_threads, DISPATCHING, .sweep = {1, 4, 16}},
    {"command", run_command, COMMANDING, .sweep = {4100, 50000004}},
    {"start", nullptr, DISPATCHING, .size = 0},
};

typedef struct item {
    const workload *work;
    uint64_t size;
    char name[40];
} item;

/* What goes with one entrant. */
typedef struct seat {
    const struct session *run;
    const entrant *runner;
    fact facts[MAX_CASES][MAX_FACTS];
} seat;

typedef struct session {
    options chosen;
    item items[MAX_CASES];
    size_t item_count;
    entrant entrants[BACKEND_COUNT][CONTENDER_COUNT];
    seat seats[BACKEND_COUNT][CONTENDER_COUNT];
    entrant starter;
} session;

static void add_item(session *run, const workload *work, uint64_t size)
{
    if (run->item_count == MAX_CASES)
        errx(EXIT_FAILURE, "there are more than %d cases", MAX_CASES);
    item *added = &run->items[run->item_count++];
    *added = (item){.work = work, .size = size};
    snprintf(added->name, sizeof added->name, run->chosen.variant ? "%s %" PRIu64 : "%s",
             work->name, size);
}

static void add_items(session *run)
{
    for (size_t i = 0; i < COUNT_OF(workloads); i++) {
        const workload *work = &workloads[i];
        if (!chosen(run->chosen.workloads, i))
            continue;
        if (!run->chosen.variant && work->size)
            add_item(run, work, work->size);
        for (const uint64_t *size = work->sweep; run->chosen.variant && *size; size++)
            add_item(run, work, *size);
    }
}

static const char *item_name(size_t index, void *context)
{
    const seat *taken = context;
    return taken->run->items[index].name;
}

static figure run_item(const contender *api, size_t index, void *context)
{
    seat *taken = context;
    const session *run = taken->run;
    const item *next = &run->items[index];
    const char *name = taken->runner->name;
    /* The solver has kernels only in GLSL with subgroups, and in CUDA. */
    if ((next->work->kind == SOLVING && (!strcmp(name, "opencl") || !strcmp(name, "wgpu"))) ||
        (next->size > LARGEST_ON_CPU && !taken->runner->device.is_gpu))
        return (figure){.state = FIGURE_ABSENT};
    /* OpenCL has nothing to record into. */
    const bool chains = next->work->kind == REPLAYING && !strcmp(name, "opencl");
    return (chains ? run_chain : next->work->run)(
        &(task){api, taken->runner->request.backend, run->chosen.seconds, next->size,
                run->chosen.variant ? SKEW : 0, taken->facts[index]});
}

static void enter(session *run, backend on, size_t who, const char *name)
{
    entrant *runner = &run->entrants[on][who];
    seat *taken = &run->seats[on][who];
    taken->run = run;
    taken->runner = runner;
    runner->name = name;
    runner->request =
        (device_request){.backend = backend_names[on], .device = run->entrants[on][LIBHAL].device};
    const size_t count = chosen(run->chosen.contenders, who) ? run->item_count : 0;
    runner->cases = (course){count, item_name, run_item, taken, run->chosen.timeout, nullptr};
    entrant_start(runner);
}

static void run_backend(session *run, backend on)
{
    entrant *own = run->entrants[on];
    enter(run, on, LIBHAL, "libhal"); /* even when it is not timed, it chooses the device */
    if (chosen(run->chosen.contenders, PLAIN))
        enter(run, on, PLAIN, backend_names[on]);
    if (BENCH_HAS_WGPU && !run->chosen.variant && chosen(run->chosen.contenders, WGPU) &&
        on != BACKEND_OPENCL && (own[LIBHAL].opened || own[PLAIN].opened))
        enter(run, on, WGPU, "wgpu");
    entrants_run(own, CONTENDER_COUNT);
    entrants_end_round(own, CONTENDER_COUNT);
}

static goal plain_goal(const session *run, backend on, size_t index, bool has_targets)
{
    const entrant *own = run->entrants[on], *cuda = &run->entrants[BACKEND_CUDA][PLAIN];
    const workload *work = run->items[index].work;
    const figure *other = &own[PLAIN].figures[index];
    goal result = {.against = "plain", .least = has_targets ? work->over_plain[on] : FLOOR};
    if (work->kind == REPLAYING && on == BACKEND_OPENCL) {
        result.against = "plain chain";
    } else if (work->kind == ALLOCATING && has_targets) {
        /* Every backend is held to the best native allocator, where that ran. */
        if (same_device(&own[LIBHAL], cuda)) {
            result.against = "cuMemAllocAsync";
            other = &cuda->figures[index];
        } else {
            result.least = 0;
        }
    }
    result.ratio = speed_ratio(&own[LIBHAL].figures[index], other);
    return result;
}

static void add_rows(table *to, const session *run, backend on)
{
    const entrant *own = run->entrants[on];
    if (!own[LIBHAL].opened && !own[PLAIN].opened)
        return;
    cpu_set_t cpus;
    const bool has_targets = own[LIBHAL].device.is_gpu && !run->chosen.variant &&
                             sched_getaffinity(0, sizeof cpus, &cpus) == 0 &&
                             CPU_COUNT(&cpus) >= CPUS_FOR_TARGETS;
    for (size_t i = 0; i < run->item_count; i++) {
        const item *shown = &run->items[i];
        const bool as_rate = shown->work->kind == TRANSFERRING && shown->size >= 1 << 20;
        row *line = table_add(to, backend_names[on], shown->name,
                              as_rate ? (unit){"GB/s", (double)shown->size * 1e-9, true}
                              : shown->work->kind == COMMANDING ? (unit){"ms", 1e3, false}
                                                                : (unit){"us", 1e6, false});
        for (size_t who = 0; who < CONTENDER_COUNT; who++) {
            line->figures[who] = own[who].figures[i];
            memcpy(line->facts[who], run->seats[on][who].facts[i], sizeof line->facts[who]);
        }
        line->goals[0] = plain_goal(run, on, i, has_targets);
        line->goals[1] = (goal){"wgpu", has_targets ? shown->work->over_wgpu[on] : 0,
                                speed_ratio(&line->figures[LIBHAL], &line->figures[WGPU])};
    }
}

/* From a new process to its first result. The plain contenders bring their kernels compiled. */
static void add_starts(table *to, session *run, backend on)
{
    starts timed[PLAIN + 1] = {};
    for (size_t who = LIBHAL; who <= PLAIN; who++) {
        const entrant *earlier = &run->entrants[on][who];
        run->starter = (entrant){.name = earlier->name, .request = earlier->request};
        if (earlier->opened)
            timed[who] = time_starts(&run->starter, &(timed_start){run_first_job, nullptr, true},
                                     run->chosen.timeout);
    }
    for (int warm = 0; warm < 2 && run->entrants[on][LIBHAL].opened; warm++) {
        row *line = table_add(to, backend_names[on], warm ? "start warm" : "start cold",
                              (unit){"ms", 1e3, false});
        for (size_t who = LIBHAL; who <= PLAIN; who++)
            line->figures[who] = warm ? timed[who].warm : timed[who].cold;
        line->goals[0] =
            (goal){"plain", 0, speed_ratio(&line->figures[LIBHAL], &line->figures[PLAIN])};
    }
}

int main(int argc, char **argv)
{
    const char *workload_names[COUNT_OF(workloads)];
    for (size_t i = 0; i < COUNT_OF(workloads); i++)
        workload_names[i] = workloads[i].name;
    const program about = {
        .summary = "Times libhal's calls beside plain native code and wgpu-native.",
        .workloads = {workload_names, COUNT_OF(workloads)},
        .contenders = {contender_names, CONTENDER_COUNT},
        .variant = "sweep",
        .variant_help = "time every feature, at sizes that nothing was tuned to",
        .seconds = 0.1,
    };
    session *run = shared_zeros(sizeof *run);
    run->chosen = options_parse(&about, argc, argv);
    add_items(run);

    for (unsigned round = 0; round < run->chosen.rounds; round++)
        for (backend on = 0; on < BACKEND_COUNT; on++)
            if (chosen(run->chosen.backends, on) && (!round || run->entrants[on][LIBHAL].opened))
                run_backend(run, on);

    table results = {.name = "workloads"};
    memcpy(results.columns, contender_names, sizeof contender_names);
    for (backend on = 0; on < BACKEND_COUNT; on++) {
        if (!chosen(run->chosen.backends, on))
            continue;
        add_rows(&results, run, on);
        if (run->chosen.variant && chosen(run->chosen.workloads, COUNT_OF(workloads) - 1))
            add_starts(&results, run, on);
    }
    return report(&run->entrants[0][0], BACKEND_COUNT * CONTENDER_COUNT, &results, 1,
                  run->chosen.json, run->chosen.backends_named);
}
