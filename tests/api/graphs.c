#include "fixture.h"

TestSuite(graphs, .init = test_isolate);
RUN_CASES_ON_BACKENDS(graphs)

static hal_graph *make_graph(hal_device *device)
{
    hal_graph *graph;
    ASSERT_OK(hal_graph_create(device, "mine", &graph));
    return graph;
}

static void add_affine(hal_graph *graph, hal_pipeline *affine, hal_buffer *buffer, uint32_t bias)
{
    hal_dispatch_desc desc = AFFINE_DISPATCH(affine, buffer, buffer, 1, 10, bias);
    ASSERT_OK(hal_graph_dispatch(graph, &desc, 1, 1, 1));
}

DEVICE_CASE(graphs, keep_alive_what_they_use)
{
    hal_pipeline *affine = make_affine(device);
    hal_buffer *inner = make_filled(device, HAL_MEMORY_DEVICE, 4, 1);
    hal_buffer *result = make_filled(device, HAL_MEMORY_DEVICE, 4, 0);
    hal_graph *graph = make_graph(device);
    add_affine(graph, affine, inner, 2);
    ASSERT_OK(hal_graph_copy(graph, result, 0, inner, 0, 4));
    hal_buffer_release(inner);
    hal_pipeline_release(affine);
    ASSERT_OK(hal_device_trim(device));
    ASSERT_EQ(pool_stats(device, HAL_MEMORY_DEVICE).used, 8);

    ASSERT_OK(hal_queue_launch(hal_device_queue(device), graph));
    ASSERT_OK(hal_queue_launch(hal_device_queue(device), graph));
    hal_graph_release(graph);
    ASSERT_EQ(read_word(result, 0), 122);
    ASSERT_EQ(pool_stats(device, HAL_MEMORY_DEVICE).used, 4);
    hal_buffer_release(result);
}

DEVICE_CASE(graphs, may_be_empty_and_may_grow_after_a_launch)
{
    hal_queue *queue = hal_device_queue(device);
    hal_pipeline *affine = make_affine(device);
    hal_buffer *buffer = make_filled(device, HAL_MEMORY_DEVICE, 4, 0);
    hal_graph *graph = make_graph(device);
    for (uint32_t bias = 1; bias <= 3; bias++) {
        ASSERT_OK(hal_queue_launch(queue, graph));
        add_affine(graph, affine, buffer, bias);
    }
    ASSERT_OK(hal_queue_launch(queue, graph));
    ASSERT_EQ(read_word(buffer, 0), 112123);
    hal_graph_release(graph);
    hal_buffer_release(buffer);
    hal_pipeline_release(affine);
}

PLUGIN_TEST(graphs, a_refused_change_leaves_the_graph_as_it_was, "")
{
    hal_queue *queue = hal_device_queue(device);
    hal_pipeline *affine = make_affine(device);
    hal_buffer *buffer = make_filled(device, HAL_MEMORY_HOST, 8, 0);
    hal_buffer *small = make_view(buffer, 0, 2);
    hal_graph *graph = make_graph(device);
    add_affine(graph, affine, buffer, 7);
    ASSERT_OK(hal_graph_copy(graph, buffer, 4, buffer, 0, 4));

    const hal_status invalid = HAL_ERROR_INVALID_ARGUMENT;
    ASSERT_REFUSED(hal_graph_set_push(graph, 2, "", 0), invalid,
                   "graph \"mine\": there is no node");
    ASSERT_REFUSED(hal_graph_set_push(graph, 1, "", 0), invalid, "node 1 is no dispatch");
    ASSERT_REFUSED(hal_graph_set_push(graph, 0, "", 1), invalid, "too few push bytes");
    ASSERT_REFUSED(hal_graph_set_groups(graph, 0, 1, 1, 256), HAL_ERROR_LIMIT, "max_group_count");
    ASSERT_REFUSED(hal_graph_set_buffer(graph, 0, 2, buffer), invalid, "does not use slot 2");
    ASSERT_REFUSED(hal_graph_set_buffer(graph, 1, 0, small), HAL_ERROR_OUT_OF_RANGE, "node 1");
    ASSERT_REFUSED(hal_graph_copy(graph, buffer, 1, buffer, 0, 4), invalid, "overlap");
    ASSERT_REFUSED(hal_graph_fill(graph, buffer, 6, 4, 0), HAL_ERROR_OUT_OF_RANGE, "offset 6");
    hal_mapping *mapping;
    ASSERT_OK(hal_buffer_map(buffer, 4, 4, HAL_ACCESS_READ, &mapping));
    ASSERT_REFUSED(hal_queue_launch(queue, graph), HAL_ERROR_MAPPED, "unmap them first");
    ASSERT_OK(hal_buffer_unmap(mapping));

    ASSERT_OK(hal_queue_launch(queue, graph));
    ASSERT_EQ(read_word(buffer, 1), 7);
    hal_graph_release(graph);
    RELEASE(buffer, small);
    hal_pipeline_release(affine);
}

/* Launches a graph ten times with new push values, and returns how often the plugin built it. */
static uint64_t count_builds(const char *variant)
{
    plugin_choose(variant);
    hal_device *device = plugin_open("", (hal_device_desc){});
    hal_pipeline *affine = make_affine(device);
    hal_buffer *buffer = make_filled(device, HAL_MEMORY_DEVICE, 4, 0);
    hal_graph *graph = make_graph(device);
    add_affine(graph, affine, buffer, 0);
    for (uint32_t digit = 0; digit < 10; digit++) {
        struct affine_push push = {1, 10, digit};
        ASSERT_OK(hal_graph_set_push(graph, 0, &push, sizeof push));
        ASSERT_OK(hal_queue_launch(hal_device_queue(device), graph));
    }
    ASSERT_EQ(read_word(buffer, 0), 123456789);
    hal_graph_release(graph);
    hal_buffer_release(buffer);
    hal_pipeline_release(affine);
    plugin_close(device);
    return counters()->graph_builds;
}

Test(graphs, are_updated_in_place_where_a_plugin_can)
{
    ASSERT_EQ(count_builds("with_graphs"), 1);
}

Test(graphs, are_recorded_again_elsewhere)
{
    ASSERT_EQ(count_builds("with_fixed_graphs"), 10);
}
