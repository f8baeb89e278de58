#include "step.h"

#include <string.h>

struct stage stage_create(struct trial *trial)
{
    struct stage stage = {.trial = trial};
    for (size_t i = 0; i < COUNT_OF(stage.affine); i++)
        stage.affine[i] = kernel_create(trial, KERNEL_AFFINE);
    stage.roots[0] = mirror_create_from(trial, (hal_buffer_desc){.size = ROOT_SIZE});
    for (int i = 1; i < ROOT_COUNT; i++)
        stage.roots[i] = mirror_create(trial, ROOT_SIZE);
    return stage;
}

void stage_verify(const struct stage *stage)
{
    for (int i = 0; i < ROOT_COUNT; i++)
        mirror_verify(stage->trial, stage->roots[i]);
}

static uint64_t unit_of(const struct stage *stage, const struct action *action)
{
    return action->type == DISPATCH ? kernel_alignment(stage->trial) : 1;
}

static struct place draw_place(struct stage *stage, const struct action *action)
{
    uint64_t unit = unit_of(stage, action);
    unsigned root = (unsigned)trial_random(stage->trial, ROOT_COUNT);
    return (struct place){root,
                          unit * trial_random(stage->trial, (ROOT_SIZE - action->size) / unit + 1)};
}

static void draw_places(struct stage *stage, struct action *action)
{
    const struct place *to = &action->to, *from = &action->from;
    do {
        action->to = draw_place(stage, action);
        action->from = draw_place(stage, action);
    } while (to->root == from->root && to->offset < from->offset + action->size &&
             from->offset < to->offset + action->size);
    if (action->type == DISPATCH && trial_random(stage->trial, 4) == 0)
        action->from = action->to;
}

void step_draw(struct stage *stage, struct step *step, unsigned length, unsigned type_count)
{
    struct trial *trial = stage->trial;
    /* Short ranges leave commands independent, and long ones chain them. */
    uint64_t longest = ROOT_SIZE / 4 >> trial_random(trial, 4);
    step->length = length;
    for (struct action *action = step->actions; action < step->actions + length; action++) {
        action->type =
            trial_random(trial, 2) ? DISPATCH : (enum action_type)trial_random(trial, type_count);
        action->pipeline = (unsigned)trial_random(trial, COUNT_OF(stage->affine));
        uint64_t unit = unit_of(stage, action);
        action->size = (1 + trial_random(trial, (longest + unit - 1) / unit)) * unit;
        action->push = random_affine(trial, action->size);
        draw_places(stage, action);
    }
}

static struct mirror view_at(const struct stage *stage, struct place place, uint64_t size)
{
    return mirror_view(stage->trial, stage->roots[place.root], place.offset, size);
}

void step_move_one(struct stage *stage, struct step *step)
{
    struct trial *trial = stage->trial;
    uint32_t node = (uint32_t)trial_random(trial, step->length);
    struct action *action = &step->actions[node];
    draw_places(stage, action);
    for (uint32_t slot = 0; step->graph && slot < (action->type == FILL ? 1U : 2U); slot++) {
        struct mirror view = view_at(stage, slot ? action->from : action->to, action->size);
        trial_ok(trial, hal_graph_set_buffer(step->graph, node, slot, view.buffer));
        trial_release(trial, view.buffer);
    }
}

static void run_action(const struct stage *stage, const struct action *action, struct mirror to,
                       struct mirror from)
{
    struct trial *trial = stage->trial;
    if (action->type == DISPATCH)
        mirror_affine(trial, stage->affine[action->pipeline], to, 0, from, 0, to.size);
    else if (action->type == COPY)
        mirror_copy(trial, to, 0, from, 0, to.size);
    else if (action->type == FILL)
        mirror_fill(trial, to, 0, to.size);
    else if (action->type == UPLOAD)
        mirror_upload(trial, to, 0, to.size);
    else
        mirror_download(trial, from, 0, from.size);
}

static uint32_t groups_of(const struct action *action)
{
    return (action->push.count + GROUP_SIZE - 1) / GROUP_SIZE;
}

static hal_status record_action(const struct stage *stage, hal_graph *graph,
                                const struct action *action, hal_buffer *to, hal_buffer *from)
{
    if (action->type == COPY)
        return hal_graph_copy(graph, to, 0, from, 0, action->size);
    if (action->type == FILL)
        return hal_graph_fill(graph, to, 0, action->size, action->push.bias);
    hal_dispatch_desc desc = {.pipeline = stage->affine[action->pipeline],
                              .buffers = (hal_buffer *[]){to, from},
                              .buffer_count = 2,
                              .push = &action->push,
                              .push_size = sizeof action->push};
    return hal_graph_dispatch(graph, &desc, groups_of(action), 1, 1);
}

/* Into the graph, if there is one. */
static void emit(struct stage *stage, const struct step *step, hal_graph *graph)
{
    for (const struct action *action = step->actions; action < step->actions + step->length;
         action++) {
        struct mirror to = view_at(stage, action->to, action->size);
        struct mirror from = view_at(stage, action->from, action->size);
        if (graph)
            trial_ok(stage->trial, record_action(stage, graph, action, to.buffer, from.buffer));
        else
            run_action(stage, action, to, from);
        trial_release(stage->trial, from.buffer);
        trial_release(stage->trial, to.buffer);
    }
}

void step_run(struct stage *stage, const struct step *step)
{
    emit(stage, step, nullptr);
}

static void release_graph(void *graph)
{
    hal_graph_release(graph);
}

void step_record(struct stage *stage, struct step *step)
{
    trial_ok(stage->trial, hal_graph_create(stage->trial->device, "step", &step->graph));
    trial_own(stage->trial, step->graph, release_graph);
    emit(stage, step, step->graph);
}

void step_change_push(struct stage *stage, struct step *step)
{
    struct trial *trial = stage->trial;
    uint32_t node = (uint32_t)trial_random(trial, step->length);
    struct action *action = &step->actions[node];
    if (action->type != DISPATCH)
        return;
    action->push = random_affine(trial, trial_random(trial, action->size + 1));
    trial_ok(trial, hal_graph_set_push(step->graph, node, &action->push, sizeof action->push));
    trial_ok(trial, hal_graph_set_groups(step->graph, node, groups_of(action), 1, 1));
}

void step_launch(struct stage *stage, const struct step *step)
{
    trial_ok(stage->trial, hal_queue_launch(stage->trial->queue, step->graph));
    for (const struct action *action = step->actions; action < step->actions + step->length;
         action++) {
        void *to = stage->roots[action->to.root].bytes + action->to.offset;
        void *from = stage->roots[action->from.root].bytes + action->from.offset;
        if (action->type == DISPATCH)
            host_affine(to, from, action->push);
        else if (action->type == COPY)
            memcpy(to, from, action->size);
        else
            host_fill(to, action->size, action->push.bias);
    }
}
