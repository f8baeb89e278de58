/* bench_kernels: GLSL through libhal, beside hand-written CUDA and plain Vulkan. */
#include "harness/options.h"
#include "harness/report.h"
#include "harness/starts.h"
#include "problems.h"

#include <math.h>

#define BATCH_SECONDS 0.005 /* between waits, so that the cost of a wait is lost in it */
#define START_WORKLOAD PROBLEM_COUNT
#define START_PROBLEM 6 /* sgemm, the largest */
#define WHEN_UNCHECKED "CUDA, when unchecked"

enum { CHECKED, UNCHECKED, PLAIN, COLUMN_COUNT };
static const char *const contender_names[] = {"libhal", "unchecked", "plain"};

enum { LIBHAL_ENTRANT, PLAIN_ENTRANT, START_ENTRANT, ENTRANT_COUNT };

/* What libhal, with its checks on, is held to. OpenCL is compared with CUDA on the same GPU. */
static const struct {
    backend baseline;
    const char *against;
    double each, mean;
} targets[BACKEND_COUNT] = {
    [BACKEND_CUDA] = {BACKEND_CUDA, "CUDA", 0.93, 0.97},
    [BACKEND_VULKAN] = {BACKEND_VULKAN, "plain", 0.98, 0.98},
    [BACKEND_OPENCL] = {BACKEND_CUDA, "CUDA", 0, 0.95},
};

/* An entrant's cases: every problem for `first_column`, then, if there are more, for UNCHECKED. */
typedef struct plan {
    const struct session *run;
    size_t first_column, column_count;
    const device_id *device; /* filled when the child opens it */
} plan;

typedef struct session {
    options chosen;
    inputs given;
    size_t problem_count;
    problem problems[PROBLEM_COUNT];
    probe probes[PROBLEM_COUNT][PROBE_COUNT];
    entrant entrants[BACKEND_COUNT][ENTRANT_COUNT];
    plan plans[BACKEND_COUNT][ENTRANT_COUNT];
} session;

typedef struct batch {
    const contender *api;
    dispatch command;
    uint32_t length, dispatch_count;
} batch;

static void run_batch(void *state)
{
    batch *next = state;
    for (uint32_t i = 0; i < next->length; i++) {
        next->command.needs_barrier = i > 0;
        next->api->dispatch(&next->command);
    }
    next->api->wait();
    next->dispatch_count += next->length;
}

static buffer buffer_holding(const contender *api, const void *words, size_t count)
{
    const buffer made = api->buffer_create(count * sizeof(uint32_t));
    api->upload(made, 0, words, count * sizeof(uint32_t));
    return made;
}

/* Uploaded once in a process. */
static buffer input_buffer(const contender *api, const inputs *given, input_name name)
{
    static buffer buffers[INPUT_COUNT];
    const void *arrays[INPUT_COUNT] = {given->x, given->y, given->bits};
    if (!buffers[name].address)
        buffers[name] = buffer_holding(api, arrays[name], (size_t)given->side * given->side);
    return buffers[name];
}

static figure time_batches(batch *state, double seconds)
{
    state->length = 1;
    run_batch(state);
    const double before = seconds_now();
    run_batch(state);
    state->length = (uint32_t)ceil(BATCH_SECONDS / (seconds_now() - before));
    return measure(&(trial){nullptr, run_batch, state, state->length}, seconds);
}

static figure run_problem(const contender *api, size_t index, void *context)
{
    const plan *cases = context;
    const session *run = cases->run;
    if (!cases->device->is_gpu && !run->chosen.variant) {
        if (index == 0)
            warnx("the full sizes are for a GPU: use --small on a CPU driver");
        return (figure){.state = FIGURE_NOT_RUN};
    }
    const size_t which = index % run->problem_count;
    const problem *posed = &run->problems[which];
    kernel compiled = posed->kernel;
    compiled.unchecked = cases->first_column + index / run->problem_count == UNCHECKED;
    api->kernel_create(&compiled);

    /* The result starts as noise, so a word that is never written shows. */
    const buffer result = buffer_holding(api, run->given.bits, posed->result_words);
    batch state = {.api = api, .command = {.kernel = &compiled, .buffers = {result}}};
    for (uint32_t i = 1; i < compiled.buffer_count; i++)
        state.command.buffers[i] = input_buffer(api, &run->given, posed->sources[i - 1]);
    memcpy(state.command.groups, posed->groups, sizeof posed->groups);
    memcpy(state.command.push, posed->push, sizeof posed->push);
    const figure timing = time_batches(&state, run->chosen.seconds);

    static uint32_t *words; /* kept: touching new pages takes longer than the download */
    if (!words)
        words = allocate(sizeof *words * run->given.side * run->given.side);
    api->download(result, 0, words, posed->result_words * sizeof *words);
    problem_check(posed, &run->given, run->probes[which], words, state.dispatch_count);
    api->buffer_release(result);
    return timing;
}

static const char *problem_name(size_t index, void *context)
{
    const plan *cases = context;
    return cases->run->problems[index % cases->run->problem_count].kernel.name;
}

static plan libhal_plan(const session *run, backend on)
{
    const bool checked = chosen(run->chosen.contenders, CHECKED);
    const bool unchecked = chosen(run->chosen.contenders, UNCHECKED) && on != BACKEND_VULKAN;
    return (plan){run, checked ? CHECKED : UNCHECKED, (size_t)checked + unchecked, nullptr};
}

static void enter(session *run, backend on, size_t who, const char *name, plan cases)
{
    entrant *runner = &run->entrants[on][who];
    cases.device = &runner->device;
    run->plans[on][who] = cases;
    runner->name = name;
    runner->request =
        (device_request){backend_names[who == PLAIN_ENTRANT ? targets[on].baseline : on],
                         run->entrants[on][LIBHAL_ENTRANT].device, .robust = true};
    runner->cases = (course){cases.column_count * run->problem_count,
                             problem_name,
                             run_problem,
                             &run->plans[on][who],
                             run->chosen.timeout,
                             nullptr};
    entrant_start(runner);
}

static void run_backend(session *run, backend on)
{
    entrant *own = run->entrants[on];
    enter(run, on, LIBHAL_ENTRANT, "libhal", libhal_plan(run, on));
    const backend baseline = targets[on].baseline;
    if (chosen(run->chosen.contenders, PLAIN) &&
        (baseline == on || own[LIBHAL_ENTRANT].device.is_gpu))
        enter(run, on, PLAIN_ENTRANT, backend_names[baseline], (plan){run, PLAIN, 1, nullptr});
    entrants_run(own, START_ENTRANT);
    entrants_end_round(own, START_ENTRANT);
}

static void add_rows(table *to, const session *run, backend on)
{
    const entrant *own = &run->entrants[on][LIBHAL_ENTRANT];
    const entrant *plain = &run->entrants[on][PLAIN_ENTRANT];
    const bool has_plain = plain->opened && (targets[on].baseline == on || same_device(own, plain));
    if (!own->opened && !has_plain)
        return;

    const plan cases = libhal_plan(run, on);
    goal means[] = {{targets[on].against, targets[on].mean, 1}, {WHEN_UNCHECKED, 0, 1}};
    for (size_t i = 0; i < run->problem_count; i++) {
        const problem *posed = &run->problems[i];
        row *line = table_add(to, backend_names[on], posed->kernel.name,
                              posed->bytes > 0 ? (unit){"GB/s", posed->bytes * 1e-9, true}
                                               : (unit){"GFLOP/s", posed->operations * 1e-9, true});
        for (size_t c = 0; c < cases.column_count; c++)
            line->figures[cases.first_column + c] = own->figures[c * run->problem_count + i];
        if (has_plain)
            line->figures[PLAIN] = plain->figures[i];
        line->goals[CHECKED] = (goal){.against = targets[on].against, .least = targets[on].each};
        line->goals[UNCHECKED] = (goal){.against = WHEN_UNCHECKED};
        for (size_t c = CHECKED; c <= UNCHECKED; c++) {
            line->goals[c].ratio = speed_ratio(&line->figures[c], &line->figures[PLAIN]);
            means[c].ratio *= pow(line->goals[c].ratio, 1 / (double)run->problem_count);
        }
    }
    memcpy(table_add(to, backend_names[on], "geometric mean", (unit){.name = ""})->goals, means,
           sizeof means);
}

static void create_kernel(const contender *api, void *created)
{
    api->kernel_create(created);
}

static void add_starts(table *to, entrant *runner, backend on, kernel created, unsigned timeout)
{
    enum { TARGET = 30 };
    runner->name = "libhal";
    runner->request.backend = backend_names[on];
    const starts timed =
        time_starts(runner, &(timed_start){create_kernel, &created, false}, timeout);
    if (!runner->opened)
        return;
    row *line = table_add(to, backend_names[on], created.name, (unit){"ms", 1e3, false});
    line->figures[0] = timed.cold;
    line->figures[1] = timed.warm;
    line->goals[0] = (goal){"cold", TARGET, speed_ratio(&timed.warm, &timed.cold)};
}

int main(int argc, char **argv)
{
    const char *workload_names[PROBLEM_COUNT + 1] = {[START_WORKLOAD] = "start"};
    memcpy(workload_names, problem_names, sizeof problem_names);
    const program about = {
        .summary = "Times GLSL kernels through libhal, with and without bounds checks, beside\n"
                   "hand-written CUDA and plain Vulkan; and making a pipeline, cold and warm.",
        .workloads = {workload_names, COUNT_OF(workload_names)},
        .contenders = {contender_names, COLUMN_COUNT},
        .variant = "small",
        .variant_help = "use sizes that suit a CPU driver",
        .seconds = 0.06,
    };
    session *run = shared_zeros(sizeof *run);
    run->chosen = options_parse(&about, argc, argv);
    run->given = inputs_create(run->chosen.variant || run->chosen.workloads == 1 << START_WORKLOAD);
    for (size_t i = 0; i < PROBLEM_COUNT; i++) {
        if (!chosen(run->chosen.workloads, i))
            continue;
        const size_t slot = run->problem_count++;
        run->problems[slot] = problem_describe(i, &run->given);
        problem_solve(&run->problems[slot], &run->given, run->probes[slot]);
    }

    for (unsigned round = 0; round < run->chosen.rounds && run->problem_count > 0; round++)
        for (backend on = 0; on < BACKEND_COUNT; on++)
            if (chosen(run->chosen.backends, on) &&
                (!round || run->entrants[on][LIBHAL_ENTRANT].opened))
                run_backend(run, on);

    table tables[] = {{.name = "kernels"}, {.name = "starts", .columns = {"cold", "warm"}}};
    memcpy(tables[0].columns, contender_names, sizeof contender_names);
    for (backend on = 0; on < BACKEND_COUNT; on++) {
        if (!chosen(run->chosen.backends, on))
            continue;
        if (run->problem_count > 0)
            add_rows(&tables[0], run, on);
        run->entrants[on][START_ENTRANT].unlisted = run->problem_count > 0;
        if (chosen(run->chosen.workloads, START_WORKLOAD))
            add_starts(&tables[1], &run->entrants[on][START_ENTRANT], on,
                       problem_describe(START_PROBLEM, &run->given).kernel, run->chosen.timeout);
    }
    inputs_destroy(&run->given);
    return report(&run->entrants[0][0], (size_t)BACKEND_COUNT * ENTRANT_COUNT, tables,
                  COUNT_OF(tables), run->chosen.json, run->chosen.backends_named);
}
