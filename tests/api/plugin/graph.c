/* Graphs, whose commands run latest first wherever no edge forbids it. */
#include "internal.h"

#include <stdlib.h>
#include <string.h>

struct hal_plugin_graph {
    hal_command *commands;
    hal_command *originals; /* keep their kernels, as a driver's source graph would */
    hal_edge *edges;
    uint32_t command_count;
    uint32_t edge_count;
    hal_plugin_graph *source; /* of a snapshot */
    int launches;             /* that have not run */
};

static hal_plugin_graph *make(uint32_t command_count, const hal_edge *edges, uint32_t edge_count)
{
    hal_plugin_graph *graph = allocate(sizeof *graph);
    graph->commands = allocate(command_count * sizeof *graph->commands);
    graph->edges = allocate((edge_count + 1) * sizeof *edges);
    memcpy(graph->edges, edges, edge_count * sizeof *edges);
    graph->command_count = command_count;
    graph->edge_count = edge_count;
    return graph;
}

static void free_graph(hal_plugin_graph *graph)
{
    for (uint32_t i = 0; i < graph->command_count; i++) {
        command_free(&graph->commands[i]);
        if (graph->originals)
            command_free(&graph->originals[i]);
    }
    free(graph->commands);
    free(graph->originals);
    free(graph->edges);
    free(graph);
}

hal_status graph_create(hal_plugin_device *device, const hal_graph_desc *desc,
                        hal_plugin_graph **made)
{
    MAY_FAIL(device);
    hal_plugin_graph *graph = *made = make(desc->command_count, desc->edges, desc->edge_count);
    graph->originals = allocate(desc->command_count * sizeof *graph->originals);
    for (uint32_t i = 0; i < desc->command_count; i++) {
        graph->commands[i] = command_copy(desc->commands[i]);
        graph->originals[i] = command_copy(desc->commands[i]);
    }
    for (const hal_edge *edge = desc->edges; edge < desc->edges + desc->edge_count; edge++)
        GUARANTEED(edge->from < edge->to && (edge == desc->edges || edge[-1].to <= edge->to));
    COUNTER(graphs)++;
    COUNTER(graph_builds)++;
    COUNTER(graph_edges) += desc->edge_count;
    return HAL_OK;
}

hal_status graph_update(hal_plugin_device *device, hal_plugin_graph *graph, uint32_t first,
                        const hal_command *const *commands, uint32_t count)
{
    GUARANTEED(first + count <= graph->command_count);
    for (uint32_t i = 0; i < count; i++) {
        if (i == count / 2)
            MAY_FAIL(device);
        GUARANTEED(graph->commands[first + i].type == commands[i]->type);
        hal_command old = graph->commands[first + i], *fresh = &graph->commands[first + i];
        *fresh = command_copy(commands[i]);
        if (has_flaw(device->backend, "stale_graph") && old.type == HAL_COMMAND_DISPATCH)
            memcpy((void *)fresh->launch.constants, old.launch.constants,
                   old.launch.constants_size);
        command_free(&old);
    }
    return HAL_OK;
}

void graph_destroy(hal_plugin_device *device, hal_plugin_graph *graph)
{
    outrun_flaw(device);
    pthread_mutex_lock(&device->lock);
    GUARANTEED(graph->launches == 0);
    pthread_mutex_unlock(&device->lock);
    COUNTER(graphs)--;
    free_graph(graph);
}

hal_plugin_graph *snapshot_create(hal_plugin_graph *graph)
{
    hal_plugin_graph *snapshot = make(graph->command_count, graph->edges, graph->edge_count);
    for (uint32_t i = 0; i < graph->command_count; i++) {
        snapshot->commands[i] = command_copy(&graph->commands[i]);
        command_count_users(&snapshot->commands[i], 1);
    }
    snapshot->source = graph;
    graph->launches++;
    return snapshot;
}

static void run_node(const hal_plugin_backend *backend, const hal_plugin_graph *graph,
                     uint32_t node, bool *ran)
{
    if (ran[node])
        return;
    ran[node] = true;
    for (uint32_t i = graph->edge_count; i-- > 0;)
        if (graph->edges[i].to == node)
            run_node(backend, graph, graph->edges[i].from, ran);
    command_run(backend, &graph->commands[node]);
}

void snapshot_run(const hal_plugin_backend *backend, const hal_plugin_graph *snapshot)
{
    bool *ran = allocate(snapshot->command_count);
    for (uint32_t node = snapshot->command_count; node-- > 0;)
        run_node(backend, snapshot, node, ran);
    free(ran);
}

void snapshot_destroy(hal_plugin_graph *snapshot)
{
    for (uint32_t i = 0; i < snapshot->command_count; i++)
        command_count_users(&snapshot->commands[i], -1);
    snapshot->source->launches--;
    free_graph(snapshot);
}
