/* The conjugate-gradient example, at 256 x 256. */
#include "../../examples/poisson/poisson.h"
#include "workloads.h"

enum { SIDE = 256, COUNT = SIDE * SIDE, GROUPS = COUNT / POISSON_GROUP_SIZE };
enum { ITERATIONS = 400, ITERATIONS_PER_LOOK = 50 };

extern const kernel_code poisson_code;

typedef struct solver {
    const contender *api;
    kernel stages[STAGE_COUNT];
    dispatch commands[STAGE_COUNT];
    buffer buffers[SLOT_COUNT];
    float values[COUNT];
} solver;

static void reset(void *state)
{
    solver *run = state;
    for (enum slot slot = 0; slot < SLOT_COUNT; slot++) {
        for (size_t i = 0; i < COUNT; i++)
            run->values[i] = slot == SOLUTION ? 0.0f : slot == SUMS ? (float)COUNT : 1.0f;
        run->api->upload(run->buffers[slot], 0, run->values, sizeof run->values);
    }
}

static void solve(void *state)
{
    solver *run = state;
    for (int iteration = 1; iteration <= ITERATIONS; iteration++) {
        for (enum stage stage = 0; stage < STAGE_COUNT; stage++)
            run->api->dispatch(&run->commands[stage]);
        if (iteration % ITERATIONS_PER_LOOK == 0) {
            run->api->wait();
            run->api->download(run->buffers[SUMS], 0, run->values, sizeof(float));
        }
    }
}

figure run_solver(const task *given)
{
    static const char *const names[] = {"apply", "find_alpha", "advance", "find_beta", "turn"};
    static solver run;
    const contender *api = run.api = given->api;
    for (enum slot slot = 0; slot < SLOT_COUNT; slot++)
        run.buffers[slot] = api->buffer_create(sizeof run.values);
    for (enum stage stage = 0; stage < STAGE_COUNT; stage++) {
        run.stages[stage] = (kernel){.code = &poisson_code,
                                     .name = names[stage],
                                     .constant = stage,
                                     .group_size = {POISSON_GROUP_SIZE, 1},
                                     .buffer_count = SLOT_COUNT,
                                     .push_size = 2 * sizeof(uint32_t)};
        api->kernel_create(&run.stages[stage]);
        run.commands[stage] = (dispatch){.kernel = &run.stages[stage],
                                         .groups = {stage_groups(stage, GROUPS), 1},
                                         .push = {SIDE, GROUPS},
                                         .needs_barrier = true};
        memcpy(run.commands[stage].buffers, run.buffers, sizeof run.buffers);
    }

    const figure result = measure(&(trial){reset, solve, &run, ITERATIONS}, given->seconds);
    api->download(run.buffers[SOLUTION], 0, run.values, sizeof run.values);
    if (!(true_residual(run.values, SIDE) < 0.02))
        FAIL("wrong result: the residual is %g", true_residual(run.values, SIDE));
    for (enum slot slot = 0; slot < SLOT_COUNT; slot++)
        api->buffer_release(run.buffers[slot]);
    return result;
}
