/* Long random programs, whose results must be those of running each call by itself. */
#include "groups.h"
#include "step.h"

#include <string.h>

void check_graphs(struct trial *trial)
{
    static const unsigned lengths[] = {1, 2, 7, 40, MAX_ACTIONS};
    struct stage stage = stage_create(trial);
    struct step *step = trial_allocate(trial, sizeof *step);
    for (size_t i = 0; i < COUNT_OF(lengths); i++) {
        trial_step(trial, "a graph of %u nodes, changed between launches", lengths[i]);
        step_draw(&stage, step, lengths[i], UPLOAD);
        step_record(&stage, step);
        for (int launch = 0; launch < 12; launch++) {
            step_launch(&stage, step);
            if (launch % 4 == 1)
                step_change_push(&stage, step);
            if (launch % 4 == 2)
                step_move_one(&stage, step);
            if (launch % 3 == 0)
                stage_verify(&stage);
        }
        trial_release(trial, step->graph);
        stage_verify(&stage);
    }
}

void check_irregular_dispatches(struct trial *trial)
{
    struct stage stage = stage_create(trial);
    struct step *step = trial_allocate(trial, sizeof *step);
    for (int round = 0; round < 40; round++) {
        trial_step(trial, "round %d of dispatches that never repeat", round);
        step_draw(&stage, step, 1 + (unsigned)trial_random(trial, MAX_ACTIONS), COPY);
        step_run(&stage, step);
        if (round % 8 == 7) {
            trial_release(trial, stage.affine[0]);
            stage.affine[0] = kernel_create(trial, KERNEL_AFFINE);
        }
        if (round % 3 == 0)
            stage_verify(&stage);
    }
}

static void map_somewhere(struct stage *stage)
{
    struct trial *trial = stage->trial;
    struct mirror root = stage->roots[1 + trial_random(trial, ROOT_COUNT - 1)];
    uint64_t offset = trial_random(trial, ROOT_SIZE / 2), size = trial_random(trial, KIB);
    uint8_t seen[KIB];
    hal_mapping *mapping;
    trial_ok(trial, hal_buffer_map(root.buffer, offset, size, HAL_ACCESS_READ_WRITE, &mapping));
    memcpy(seen, mapping->data, size);
    memset(mapping->data, 0x5a, size);
    trial_ok(trial, hal_buffer_unmap(mapping));
    trial_compare(trial, seen, root.bytes + offset, size);
    memset(root.bytes + offset, 0x5a, size);
}

/* Releases a buffer that is still in use, and goes on with a copy of it. */
static void replace_root(struct stage *stage)
{
    struct mirror *root = &stage->roots[1 + trial_random(stage->trial, ROOT_COUNT - 1)];
    struct mirror fresh = mirror_create(stage->trial, ROOT_SIZE);
    mirror_copy(stage->trial, fresh, 0, *root, 0, ROOT_SIZE);
    trial_release(stage->trial, root->buffer);
    *root = fresh;
}

static void interrupt(struct stage *stage, struct step *loop, struct step *recorded)
{
    uint64_t choice = trial_random(stage->trial, 12);
    if (choice == 0)
        step_move_one(stage, loop);
    else if (choice == 1)
        step_move_one(stage, recorded);
    else if (choice == 2)
        step_change_push(stage, recorded);
    else if (choice < 6)
        step_launch(stage, recorded);
    else if (choice == 6 && stage->trial->kind != HAL_MEMORY_DEVICE)
        map_somewhere(stage);
}

/* A loop, which repeats enough for the core to make graphs of it. */
static void run_program(struct stage *stage, hal_queue *const queues[3], struct step *steps)
{
    struct trial *trial = stage->trial;
    struct step *loop = &steps[0], *recorded = &steps[1];
    step_draw(stage, loop, 1 + (unsigned)trial_random(trial, 50), ACTION_TYPE_COUNT);
    step_draw(stage, recorded, 1 + (unsigned)trial_random(trial, 20), UPLOAD);
    step_record(stage, recorded);

    uint64_t ending = trial_random(trial, 3);
    for (int round = 0; round < 16; round++) {
        if (trial_random(trial, 6) == 0)
            trial->queue = queues[trial_random(trial, 3)];
        step_run(stage, loop);
        if (ending > 0)
            trial_ok(trial, (ending == 1 ? hal_queue_flush : hal_queue_wait)(trial->queue));
        if (ending > 0 || round % 4 == 0)
            interrupt(stage, loop, recorded);
    }
    trial_release(trial, recorded->graph);
    replace_root(stage);
}

void check_random_programs(struct trial *trial)
{
    hal_queue *queues[] = {trial->queue, trial_queue(trial), trial_queue(trial)};
    struct stage stage = stage_create(trial);
    struct step *steps = trial_allocate(trial, 2 * sizeof *steps);
    for (int program = 0; program < 24; program++) {
        trial_step(trial, "program %d", program);
        run_program(&stage, queues, steps);
        if (program % 2)
            stage_verify(&stage);
    }
}
