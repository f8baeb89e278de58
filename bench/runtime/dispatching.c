/* The workloads that run the tiny kernel. */
#include "tiny.h"
#include "workloads.h"

#define MAX_BUFFERS 64
#define MAX_GROUPS 256
#define MAX_DISPATCHES 1000
#define JOB_WORDS 1024

typedef struct pattern {
    uint32_t dispatches; /* between waits */
    uint32_t buffers;
    uint32_t groups;
    uint32_t kernels; /* if set, kernel, buffer and grid are drawn at random */
    enum { DIRECT, REPLAYED, RECORDED_ANEW, UPDATED } graph;
    bool timed_whole;
} pattern;

typedef struct sequence {
    const contender *api;
    pattern shape;
    uint64_t random;
    buffer buffers[MAX_BUFFERS];
    dispatch commands[MAX_DISPATCHES];
    uint32_t targets[MAX_DISPATCHES]; /* each command's index in `buffers` */
    effect effects[MAX_BUFFERS][MAX_GROUPS];
} sequence;

static void draw_commands(sequence *run)
{
    const pattern *shape = &run->shape;
    uint64_t written = 0; /* a bit for each buffer, since the last barrier */
    for (uint32_t i = 0; i < shape->dispatches; i++) {
        uint32_t variant = 0, target = i % shape->buffers, groups = shape->groups;
        if (shape->kernels) {
            variant = random_below(&run->random, shape->kernels);
            target = random_below(&run->random, shape->buffers);
            groups = 1 + random_below(&run->random, shape->groups);
        }
        const bool hazard = written >> target & 1;
        written = (hazard ? 0 : written) | UINT64_C(1) << target;
        run->targets[i] = target;
        run->commands[i] = (dispatch){
            .kernel = tiny_kernel(run->api, variant),
            .buffers = {run->buffers[target]},
            .groups = {groups, 1},
            .push = {(uint32_t)random_next(&run->random)},
            .needs_barrier = hazard,
        };
    }
}

static void prepare_sequence(void *state)
{
    sequence *run = state;
    if (run->shape.graph != REPLAYED)
        draw_commands(run);
    for (uint32_t i = 0; i < run->shape.dispatches; i++) {
        const dispatch *command = &run->commands[i];
        const uint32_t factor = command->kernel->constant, addend = command->push[0];
        effect *sum = run->effects[run->targets[i]];
        for (const effect *end = sum + command->groups[0]; sum < end; sum++)
            *sum = (effect){sum->factor * factor, sum->addend * factor + addend};
    }
}

static void run_sequence(void *state)
{
    const sequence *run = state;
    if (run->shape.graph == RECORDED_ANEW)
        run->api->record(run->commands, run->shape.dispatches);
    if (run->shape.graph == UPDATED)
        run->api->update(run->commands, run->shape.dispatches);
    if (run->shape.graph != DIRECT)
        run->api->replay();
    else
        for (uint32_t i = 0; i < run->shape.dispatches; i++)
            run->api->dispatch(&run->commands[i]);
    run->api->wait();
}

static figure run_pattern(const task *given, pattern shape)
{
    static uint32_t before[MAX_GROUPS][GROUP_SIZE], after[MAX_GROUPS][GROUP_SIZE];
    static sequence run;
    if (shape.graph != DIRECT && !given->api->record)
        return (figure){.state = FIGURE_ABSENT};
    const contender *api = run.api = given->api;
    const size_t size = shape.groups * sizeof *before;
    run.shape = shape;
    run.random = 1;
    random_fill(&run.random, before, size);
    for (uint32_t b = 0; b < shape.buffers; b++) {
        run.buffers[b] = api->buffer_create(size);
        api->upload(run.buffers[b], 0, before, size);
        for (uint32_t g = 0; g < shape.groups; g++)
            run.effects[b][g] = (effect){.factor = 1};
    }
    for (uint32_t i = 0; i < shape.kernels; i++)
        tiny_kernel(api, i);
    if (shape.graph != DIRECT) {
        draw_commands(&run);
        api->record(run.commands, shape.dispatches);
    }

    const trial timed = {prepare_sequence, run_sequence, &run,
                         shape.timed_whole ? 1 : shape.dispatches};
    const figure result = measure(&timed, given->seconds);

    for (uint32_t b = 0; b < shape.buffers; b++) {
        api->download(run.buffers[b], 0, after, size);
        for (uint32_t g = 0; g < shape.groups; g++)
            check_words(before[g], after[g], GROUP_SIZE, run.effects[b][g]);
        api->buffer_release(run.buffers[b]);
    }
    return result;
}

figure run_chain(const task *given)
{
    return run_pattern(given, (pattern){.dispatches = 1000, .buffers = 1, .groups = 1});
}

figure run_fan(const task *given)
{
    return run_pattern(given, (pattern){.dispatches = 1000, .buffers = 64, .groups = 1});
}

figure run_irregular(const task *given)
{
    return run_pattern(
        given, (pattern){.dispatches = 1000, .buffers = 64, .groups = 4, .kernels = FACTOR_COUNT});
}

figure run_pipelines(const task *given)
{
    return run_pattern(given, (pattern){.dispatches = 1000,
                                        .buffers = 64,
                                        .groups = 4,
                                        .kernels = (uint32_t)given->size});
}

figure run_replay(const task *given)
{
    return run_pattern(given,
                       (pattern){.dispatches = 1000, .buffers = 1, .groups = 1, .graph = REPLAYED});
}

figure run_record(const task *given)
{
    return run_pattern(
        given, (pattern){.dispatches = 1000, .buffers = 1, .groups = 1, .graph = RECORDED_ANEW});
}

figure run_update(const task *given)
{
    return run_pattern(given,
                       (pattern){.dispatches = 1000, .buffers = 1, .groups = 1, .graph = UPDATED});
}

figure run_step(const task *given)
{
    return run_pattern(
        given, (pattern){.dispatches = 30, .buffers = 1, .groups = 256, .timed_whole = true});
}

figure run_roundtrip(const task *given)
{
    return run_pattern(given, (pattern){.dispatches = 1, .buffers = 1, .groups = 1});
}

typedef struct job {
    const contender *api;
    uint64_t random;
    dispatch command;
    bool ran;
    uint32_t input[JOB_WORDS], output[JOB_WORDS];
} job;

static void check_job(const job *done)
{
    check_words(done->input, done->output, JOB_WORDS,
                (effect){done->command.kernel->constant, done->command.push[0]});
}

static void prepare_job(void *state)
{
    job *next = state;
    if (next->ran)
        check_job(next);
    random_fill(&next->random, next->input, sizeof next->input);
    next->command.push[0] = (uint32_t)random_next(&next->random);
}

static void do_job(void *state)
{
    job *next = state;
    next->api->job(next->command, next->input, next->output, sizeof next->input);
    next->ran = true;
}

static job job_for(const contender *api)
{
    return (job){.api = api,
                 .command = {.kernel = tiny_kernel(api, 0), .groups = {JOB_WORDS / GROUP_SIZE, 1}}};
}

void run_first_job(const contender *api, void *)
{
    job state = job_for(api);
    prepare_job(&state);
    do_job(&state);
    check_job(&state);
}

figure run_job(const task *given)
{
    job state = job_for(given->api);
    const figure result = measure(&(trial){prepare_job, do_job, &state, 1}, given->seconds);
    check_job(&state);
    return result;
}
