/* Solves a 2D Poisson problem by conjugate gradients: five small dispatches an iteration, in plain
 * queue calls. libhal finds the hazards, and on CUDA it runs the loop as a graph by itself.
 *
 * Usage: poisson [SIDE] */
#include "../stopwatch.h"
#include "poisson.h"
#include "poisson_comp.h"

#include <hal/hal.h>
#include <stdio.h>
#include <stdlib.h>

#define TOLERANCE 1e-4
#define ITERATIONS_PER_LOOK 50 /* at the residual, since a look waits for the device */
#define ONE 0x3f800000         /* the bits of 1.0f */

struct solver {
    hal_queue *queue;
    hal_pipeline *stages[STAGE_COUNT];
    hal_buffer *buffers[SLOT_COUNT];
    struct {
        uint32_t side, group_count;
    } push;
};

static void check(hal_status status)
{
    if (status != HAL_OK) {
        fprintf(stderr, "%s\n", hal_last_error());
        exit(EXIT_FAILURE);
    }
}

static struct solver solver_create(hal_device *device, uint32_t side)
{
    static const char *const labels[] = {"apply", "find alpha", "advance", "find beta", "turn"};
    uint32_t count = side * side, groups = (count + POISSON_GROUP_SIZE - 1) / POISSON_GROUP_SIZE;
    struct solver solver = {.queue = hal_device_queue(device), .push = {side, groups}};
    for (enum stage stage = 0; stage < STAGE_COUNT; stage++) {
        hal_pipeline_desc desc = {.code = poisson_comp,
                                  .label = labels[stage],
                                  .constants = &(hal_constant){.id = 0, .value.u32 = stage},
                                  .constant_count = 1};
        check(hal_pipeline_create(device, &desc, &solver.stages[stage]));
    }
    for (enum slot slot = 0; slot < SLOT_COUNT; slot++)
        check(HAL_BUFFER_OF(device, float, slot == SUMS ? SCALAR_COUNT + groups : count,
                            &solver.buffers[slot]));
    return solver;
}

static void iterate(const struct solver *solver)
{
    for (enum stage stage = 0; stage < STAGE_COUNT; stage++) {
        hal_dispatch_desc desc = {.pipeline = solver->stages[stage],
                                  .buffers = solver->buffers,
                                  .buffer_count = SLOT_COUNT,
                                  .push = &solver->push,
                                  .push_size = sizeof solver->push};
        check(hal_queue_dispatch(solver->queue, &desc,
                                 stage_groups(stage, solver->push.group_count), 1, 1));
    }
}

/* Returns the number of iterations. */
static uint32_t solve(const struct solver *solver, double *residual)
{
    uint32_t side = solver->push.side, iterations = 0;
    float r_squared = (float)(side * side);
    for (enum slot slot = SOLUTION; slot <= DIRECTION; slot++)
        check(hal_queue_fill(solver->queue, solver->buffers[slot], 0,
                             hal_buffer_size(solver->buffers[slot]), slot == SOLUTION ? 0 : ONE));
    check(hal_queue_upload(solver->queue, solver->buffers[SUMS], 0, &r_squared, sizeof r_squared));

    for (*residual = 1; *residual > TOLERANCE && iterations < 20 * side;) {
        for (int i = 0; i < ITERATIONS_PER_LOOK; i++, iterations++)
            iterate(solver);
        check(hal_download(solver->buffers[SUMS], &r_squared, sizeof r_squared));
        *residual = sqrt((double)r_squared) / side;
    }
    return iterations;
}

int main(int argc, char **argv)
{
    char *end = "";
    unsigned long side = argc > 1 ? strtoul(argv[1], &end, 10) : 256;
    if (argc > 2 || *end || side < 1 || side > 2048) {
        fputs("Usage: poisson [SIDE], with a side from 1 to 2048\n", stderr);
        return 2;
    }
    hal_device *device;
    check(hal_device_open(nullptr, &device));
    struct solver solver = solver_create(device, (uint32_t)side);

    /* The first solve warms the device up. */
    double residual;
    solve(&solver, &residual);
    double start = now_ms();
    uint32_t iterations = solve(&solver, &residual);
    double seconds = (now_ms() - start) / 1e3;

    float *x = malloc(side * side * sizeof *x);
    check(hal_download(solver.buffers[SOLUTION], x, side * side * sizeof *x));
    printf("%lu x %lu on %s: %u iterations, %.0f a second\n", side, side,
           hal_device_get_info(device)->name, iterations, iterations / seconds);
    printf("residual %.1e; worked out anew from the solution, %.1e\n", residual,
           true_residual(x, (uint32_t)side));

    free(x);
    for (enum slot slot = 0; slot < SLOT_COUNT; slot++)
        hal_buffer_release(solver.buffers[slot]);
    for (enum stage stage = 0; stage < STAGE_COUNT; stage++)
        hal_pipeline_release(solver.stages[stage]);
    hal_device_close(device);
    return residual <= TOLERANCE ? EXIT_SUCCESS : EXIT_FAILURE;
}
