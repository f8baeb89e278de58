/* Recording, changing and launching graphs. */
#include "graph.h"

#include "moves.h"
#include "timeline.h"

/* A plugin's graph that was replaced while it may still run. */
struct outdated {
    struct outdated *next;
    hal_plugin_graph *native;
    uint64_t last_use[HAL_MAX_QUEUES];
};

static void collect_outdated(hal_graph *graph)
{
    hal_device *device = graph->device;
    for (struct outdated **link = &graph->outdated, *old; (old = *link);) {
        if (!device_has_finished(device, old->last_use)) {
            link = &old->next;
            continue;
        }
        *link = old->next;
        device->plugin.graph_destroy(device->native, old->native);
        free(old);
    }
}

static void destroy(hal_graph *graph)
{
    collect_outdated(graph);
    if (graph->plan.native)
        graph->device->plugin.graph_destroy(graph->device->native, graph->plan.native);
    plan_free(&graph->plan);
    for (uint32_t i = 0; i < graph->node_count; i++)
        node_destroy(graph->nodes[i]);
    free(graph->nodes);
    free(graph);
}

void graphs_collect(hal_device *device)
{
    for (hal_graph **link = &device->released_graphs, *graph; (graph = *link);) {
        if (device_has_finished(device, graph->last_use)) {
            *link = graph->next;
            destroy(graph);
        } else {
            device->has_garbage = true;
            link = &graph->next;
        }
    }
}

static hal_status add_graph(hal_device *device, const char *label, hal_graph **made)
{
    TRY(device_usable(device));
    graphs_collect(device);
    hal_graph *graph = calloc(1, sizeof *graph + strlen(label) + 1);
    if (!graph)
        return FAIL_NO_MEMORY();
    memcpy(graph->label, label, strlen(label) + 1);
    graph->device = device;
    graph->next = device->graphs;
    device->graphs = *made = graph;
    device->references++;
    return HAL_OK;
}

static hal_status create_graph(hal_device *device, const char *label, hal_graph **graph)
{
    CLEAR_OUT(graph);
    REQUIRE_POINTER(device);
    return LOCKED(device, add_graph(device, label && *label ? label : "unlabelled", graph));
}

hal_status hal_graph_create(hal_device *device, const char *label, hal_graph **graph)
{
    return REPORT(create_graph(device, label, graph));
}

void hal_graph_release(hal_graph *graph)
{
    if (!graph || forked)
        return;
    hal_device *device = graph->device;
    device_lock(device);
    for (uint32_t i = 0; i < graph->node_count; i++)
        node_drop_buffers(graph->nodes[i]);
    hal_graph **link = &device->graphs;
    while (*link != graph)
        link = &(*link)->next;
    *link = graph->next;
    graph->next = device->released_graphs;
    device->released_graphs = graph;
    device->has_garbage = true;
    device_release_and_unlock(device);
}

/* Takes the lock and the graph. A launch that is still held reads the plan, so it is sent on. */
static hal_status enter(hal_graph *graph)
{
    hal_device *device = graph->device;
    device_lock(device);
    while (graph->busy && !device->lost)
        device_await_change(device);
    graph->busy = true;
    for (unsigned i = 0; i < device->queue_count; i++)
        TRY(queue_flush(device->queues[i], graph->last_use[i]));
    return device_usable(device);
}

static hal_status leave(hal_graph *graph, hal_status status)
{
    if (status != HAL_OK)
        error_prepend("graph \"%s\": ", graph->label);
    graph->busy = false;
    device_announce_change(graph->device);
    return device_unlock_with(graph->device, status);
}

#define ON_GRAPH(graph, call)                                                                      \
    REPORT(!(graph) ? FAIL_NULL(graph)                                                             \
           : forked ? FAIL_FORKED()                                                                \
                    : ({                                                                           \
                          hal_status entered_ = enter(graph);                                      \
                          leave(graph, entered_ == HAL_OK ? (call) : entered_);                    \
                      }))

static hal_status add_node(hal_graph *graph, const struct node *node)
{
    if (graph->node_count == HAL_MAX_GRAPH_NODES)
        return FAIL(HAL_ERROR_LIMIT, "it has the limit of %d nodes", HAL_MAX_GRAPH_NODES);
    if (graph->node_count == graph->node_capacity) {
        uint32_t capacity = 2 * graph->node_capacity + 16;
        struct node **nodes = realloc(graph->nodes, capacity * sizeof *nodes);
        if (!nodes)
            return FAIL_NO_MEMORY();
        graph->nodes = nodes;
        graph->node_capacity = capacity;
    }
    TRY(node_create(graph->device, node, &graph->nodes[graph->node_count]));
    graph->node_count++;
    graph->planned = false;
    return HAL_OK;
}

static hal_status add_dispatch(hal_graph *graph, const hal_dispatch_desc *desc,
                               const uint32_t groups[3])
{
    REQUIRE_POINTER(desc);
    TRY(grid_check(&graph->device->info.limits, groups));
    if (desc->pipeline)
        TRY(staging_settle(graph->device, desc->push, desc->pipeline->info.push_size, nullptr));
    return add_node(graph, &(struct node){.type = COMMAND_DISPATCH,
                                          .desc = *desc,
                                          .groups = {groups[0], groups[1], groups[2]}});
}

hal_status hal_graph_dispatch(hal_graph *graph, const hal_dispatch_desc *desc, uint32_t x,
                              uint32_t y, uint32_t z)
{
    const uint32_t groups[] = {x, y, z};
    return ON_GRAPH(graph, add_dispatch(graph, desc, groups));
}

static hal_status add_copy(hal_graph *graph, hal_buffer *to, uint64_t to_offset, hal_buffer *from,
                           uint64_t from_offset, uint64_t size)
{
    struct touch touches[2];
    TRY(buffer_check(graph->device, to, to_offset, size));
    TRY(copy_touches(to, to_offset, from, from_offset, size, touches));
    hal_dispatch_desc sides = {.buffers = (hal_buffer *[]){to, from},
                               .ranges = (hal_range[]){{to_offset, size}, {from_offset, size}},
                               .buffer_count = 2};
    return add_node(graph, &(struct node){.type = COMMAND_COPY, .desc = sides});
}

hal_status hal_graph_copy(hal_graph *graph, hal_buffer *to, uint64_t to_offset, hal_buffer *from,
                          uint64_t from_offset, uint64_t size)
{
    return ON_GRAPH(graph, add_copy(graph, to, to_offset, from, from_offset, size));
}

hal_status hal_graph_fill(hal_graph *graph, hal_buffer *buffer, uint64_t offset, uint64_t size,
                          uint32_t pattern)
{
    struct node fill = {
        .type = COMMAND_FILL,
        .desc = {.buffers = &buffer, .ranges = &(hal_range){offset, size}, .buffer_count = 1},
        .pattern = pattern,
    };
    return ON_GRAPH(graph, add_node(graph, &fill));
}

static hal_status find_node(const hal_graph *graph, uint32_t index, bool dispatch,
                            struct node **node)
{
    REQUIRE(index < graph->node_count, "there is no node %u among its %u", index,
            graph->node_count);
    *node = graph->nodes[index];
    REQUIRE(!dispatch || (*node)->type == COMMAND_DISPATCH, "node %u is no dispatch", index);
    return HAL_OK;
}

static void mark_changed(hal_graph *graph, uint32_t first, uint32_t end)
{
    graph->first_changed =
        graph->end_changed ? (uint32_t)min_u64(graph->first_changed, first) : first;
    graph->end_changed = (uint32_t)max_u64(graph->end_changed, end);
}

static hal_status set_push(hal_graph *graph, uint32_t index, const void *push, uint64_t size)
{
    struct node *node;
    TRY(find_node(graph, index, true, &node));
    TRY(push_check(node->desc.pipeline, push, size));
    if (node->desc.push_size == 0)
        return HAL_OK;
    TRY(staging_settle(graph->device, push, node->desc.push_size, nullptr));
    memcpy(node->push, push, node->desc.push_size);
    if (graph->planned && node->command != NO_COMMAND) {
        dispatch_set_push(&graph->plan.commands[node->command], node->desc.pipeline, push);
        mark_changed(graph, node->command, node->command + 1);
    }
    return HAL_OK;
}

hal_status hal_graph_set_push(hal_graph *graph, uint32_t node, const void *push, uint64_t push_size)
{
    return ON_GRAPH(graph, set_push(graph, node, push, push_size));
}

static hal_status set_groups(hal_graph *graph, uint32_t index, const uint32_t groups[3])
{
    struct node *node;
    TRY(find_node(graph, index, true, &node));
    TRY(grid_check(&graph->device->info.limits, groups));
    graph->planned &= !grid_is_empty(groups) && !grid_is_empty(node->groups);
    memcpy(node->groups, groups, sizeof node->groups);
    if (graph->planned) {
        memcpy(graph->plan.commands[node->command].plain.launch.groups, groups,
               sizeof node->groups);
        mark_changed(graph, node->command, node->command + 1);
    }
    return HAL_OK;
}

hal_status hal_graph_set_groups(hal_graph *graph, uint32_t node, uint32_t x, uint32_t y, uint32_t z)
{
    const uint32_t groups[] = {x, y, z};
    return ON_GRAPH(graph, set_groups(graph, node, groups));
}

static hal_status set_buffer(hal_graph *graph, uint32_t index, uint32_t slot, hal_buffer *buffer)
{
    struct node *node;
    TRY(find_node(graph, index, false, &node));
    hal_status status = node_set_buffer(graph->device, node, slot, buffer);
    if (status == HAL_OK)
        graph->planned = false;
    else
        error_prepend("node %u: ", index);
    return status;
}

hal_status hal_graph_set_buffer(hal_graph *graph, uint32_t node, uint32_t slot, hal_buffer *buffer)
{
    return ON_GRAPH(graph, set_buffer(graph, node, slot, buffer));
}

static hal_status retire_native(hal_graph *graph)
{
    if (!graph->plan.native)
        return HAL_OK;
    struct outdated *old = malloc(sizeof *old);
    if (!old)
        return FAIL_NO_MEMORY();
    *old = (struct outdated){.next = graph->outdated, .native = graph->plan.native};
    memcpy(old->last_use, graph->last_use, sizeof old->last_use);
    graph->outdated = old;
    graph->plan.native = nullptr;
    collect_outdated(graph);
    return HAL_OK;
}

static hal_status replan(hal_graph *graph)
{
    struct plan *plan = &graph->plan;
    TRY(plan_build(plan, graph->device, graph->nodes, graph->node_count));
    /* Other buffers may alias in other ways, and then the old edges are wrong. */
    XXH128_hash_t shape = shape_hash((struct sequence){plan->plain, plan->command_count}, 0);
    if (!XXH128_isEqual(shape, graph->shape))
        TRY(retire_native(graph));
    graph->shape = shape;
    graph->first_changed = 0;
    graph->end_changed = plan->command_count;
    graph->planned = true;
    return HAL_OK;
}

static hal_status bring_up_to_date(hal_graph *graph)
{
    hal_device *device = graph->device;
    struct plan *plan = &graph->plan;
    if (!graph->planned)
        TRY(replan(graph));
    if (!graph->end_changed || !device->plugin.graph_create)
        return HAL_OK;
    if (plan->native && device->plugin.graph_update) {
        TRY(device_check(
            device, device->plugin.graph_update(device->native, plan->native, graph->first_changed,
                                                plan->plain + graph->first_changed,
                                                graph->end_changed - graph->first_changed)));
    } else {
        TRY(retire_native(graph));
        TRY(shape_build(device, (struct sequence){plan->plain, plan->command_count},
                        &plan->native));
    }
    graph->end_changed = 0;
    return HAL_OK;
}

static hal_status launch(hal_queue *queue, hal_graph *graph)
{
    REQUIRE_POINTER(queue);
    REQUIRE(queue->device == graph->device, "it belongs to another device");
    TRY(bring_up_to_date(graph));
    const struct plan *plan = &graph->plan;
    if (plan->command_count == 0)
        return HAL_OK;
    struct command *command;
    TRY(queue_record(queue, COMMAND_GRAPH, plan->touches, plan->touch_count, 0, &command));
    command->label = graph->label;
    command->graph.plan = plan;
    command->graph.replayed = 0;
    graph->last_use[queue->index] = queue->recorded;
    queue_start(queue);
    return device_usable(queue->device);
}

hal_status hal_queue_launch(hal_queue *queue, hal_graph *graph)
{
    return ON_GRAPH(graph, launch(queue, graph));
}
