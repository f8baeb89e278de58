/* What the core asks of a plugin: no more barriers, flushes and waits than the results need. */
#include "fixture.h"

#include <hal/plugin.h>

TestSuite(ordering, .init = test_isolate);

/* Returns the barriers among the commands since the last call. */
static uint64_t new_barriers(hal_device *device)
{
    ASSERT_OK(hal_queue_flush(hal_device_queue(device)));
    return atomic_exchange(&counters()->barriers, 0);
}

PLUGIN_TEST(ordering, independent_commands_get_no_barrier, "")
{
    hal_queue *queue = hal_device_queue(device);
    hal_pipeline *affine = make_affine(device);
    hal_buffer *source = make_filled(device, HAL_MEMORY_DEVICE, KIB, 5), *targets[16];
    for (size_t i = 0; i < COUNT_OF(targets); i++)
        targets[i] = make_buffer(device, (hal_buffer_desc){.size = KIB});
    new_barriers(device);

    for (uint32_t i = 0; i < COUNT_OF(targets); i += 4) {
        ASSERT_OK(queue_affine(device, affine, targets[i], source, 1, i));
        ASSERT_OK(hal_queue_copy(queue, targets[i + 1], 0, source, 0, KIB));
        ASSERT_OK(hal_queue_fill(queue, targets[i + 2], 0, KIB, i));
        ASSERT_OK(hal_queue_upload(queue, targets[i + 3], 0, &i, sizeof i));
    }
    ASSERT_EQ(new_barriers(device), 0);
    ASSERT_EQ(read_word(targets[12], 0), 17);
    release_buffers(targets, COUNT_OF(targets));
    hal_buffer_release(source);
    hal_pipeline_release(affine);
}

PLUGIN_TEST(ordering, an_idle_gpu_gets_dependent_commands_in_growing_parts, "devices = discrete:a")
{
    hal_pipeline *affine = make_affine(device);
    hal_buffer *counter = make_filled(device, HAL_MEMORY_DEVICE, KIB, 0);
    ASSERT_OK(hal_device_wait(device));
    uint64_t flushes = counters()->flushes;
    for (int i = 0; i < 60; i++)
        ASSERT_OK(queue_affine(device, affine, counter, counter, 1, 1));
    ASSERT_OK(hal_queue_flush(hal_device_queue(device)));
    ASSERT_EQ(counters()->flushes - flushes, 4);
    ASSERT_EQ(read_word(counter, 0), 60);
    hal_buffer_release(counter);
    hal_pipeline_release(affine);
}

PLUGIN_TEST(ordering, writers_of_disjoint_views_get_no_barrier, "")
{
    hal_pipeline *affine = make_affine(device);
    hal_buffer *whole = make_filled(device, HAL_MEMORY_DEVICE, 4 * KIB, 1);
    new_barriers(device);
    for (uint32_t i = 0; i < 4; i++) {
        hal_buffer *part = make_view(whole, (i * 3 % 4) * KIB, KIB);
        ASSERT_OK(queue_affine(device, affine, part, part, 1, i));
        hal_buffer_release(part);
    }
    ASSERT_EQ(new_barriers(device), 0);

    ASSERT_OK(queue_affine(device, affine, whole, whole, 10, 0));
    ASSERT_EQ(new_barriers(device), 1);
    ASSERT_EQ(read_word(whole, 256), 40);
    hal_buffer_release(whole);
    hal_pipeline_release(affine);
}

PLUGIN_TEST(ordering, one_barrier_serves_every_earlier_command, "")
{
    hal_pipeline *affine = make_affine(device);
    hal_buffer *buffers[8];
    for (size_t i = 0; i < COUNT_OF(buffers); i++)
        buffers[i] = make_filled(device, HAL_MEMORY_DEVICE, KIB, 1);
    new_barriers(device);
    for (int round = 0; round < 5; round++)
        for (size_t i = 0; i < COUNT_OF(buffers); i++)
            ASSERT_OK(queue_affine(device, affine, buffers[i], buffers[i], 2, 1));
    ASSERT_EQ(new_barriers(device), 4);
    ASSERT_EQ(read_word(buffers[7], 0), 63);
    release_buffers(buffers, COUNT_OF(buffers));
    hal_pipeline_release(affine);
}

PLUGIN_TEST(ordering, buffers_reached_through_pointers_have_hazards, "")
{
    hal_pipeline *affine = make_affine(device);
    hal_buffer *bound[2], *reached = make_filled(device, HAL_MEMORY_DEVICE, 4, 0);
    static const struct {
        hal_access first, second;
        uint64_t barriers;
    } pairs[] = {{HAL_ACCESS_READ, HAL_ACCESS_READ, 0},
                 {HAL_ACCESS_READ, HAL_ACCESS_WRITE, 1},
                 {HAL_ACCESS_WRITE, HAL_ACCESS_READ, 1},
                 {0, HAL_ACCESS_READ, 1}};
    for (size_t p = 0; p < COUNT_OF(pairs); p++) {
        bound[0] = make_filled(device, HAL_MEMORY_DEVICE, 4, 0);
        bound[1] = make_filled(device, HAL_MEMORY_DEVICE, 4, 0);
        new_barriers(device);
        for (int i = 0; i < 2; i++) {
            hal_buffer_use use = {reached, i ? pairs[p].second : pairs[p].first};
            hal_dispatch_desc desc = AFFINE_DISPATCH(affine, bound[i], bound[i], 1, 1, 1);
            desc.reached = &use;
            desc.reached_count = 1;
            ASSERT_OK(hal_queue_dispatch(hal_device_queue(device), &desc, 1, 1, 1));
        }
        ASSERT_EQ(new_barriers(device), pairs[p].barriers);
        release_buffers(bound, 2);
    }
    hal_buffer_release(reached);
    hal_pipeline_release(affine);
}

PLUGIN_TEST(ordering, commands_go_in_batches_of_bounded_length, "")
{
    enum { COUNT = 100000 };
    hal_pipeline *affine = make_affine(device);
    hal_buffer *buffer = make_filled(device, HAL_MEMORY_DEVICE, 4, 0);
    for (int i = 0; i < COUNT; i++)
        ASSERT_EQ(queue_affine(device, affine, buffer, buffer, 1, 1), HAL_OK);
    cr_assert(counters()->flushes < COUNT / 16);
    cr_assert(counters()->executed > COUNT / 2, "unwaited work piles up");
    ASSERT_EQ(read_word(buffer, 0), COUNT);
    hal_buffer_release(buffer);
    hal_pipeline_release(affine);
}

PLUGIN_TEST(ordering, a_flush_starts_work_and_a_wait_ends_in_sleep, "devices = discrete:GPU")
{
    hal_queue *queue = hal_device_queue(device);
    hal_buffer *buffer = make_buffer(device, (hal_buffer_desc){.size = KIB});
    ASSERT_OK(hal_queue_fill(queue, buffer, 0, KIB, 1));
    ASSERT_OK(hal_queue_flush(queue));
    ASSERT_OK(hal_queue_flush(queue));
    ASSERT_EQ(counters()->flushes, 1);
    ASSERT_EQ(counters()->executed, 0);
    ASSERT_OK(hal_device_wait(device));
    ASSERT_EQ(counters()->executed, 1);
    ASSERT_EQ(counters()->sleeps, 1);
    hal_buffer_release(buffer);
}

PLUGIN_TEST(ordering, a_blocking_dispatch_has_finished_when_it_returns, "")
{
    hal_buffer *buffer = make_filled(device, HAL_MEMORY_HOST, 4, 6);
    void *data;
    ASSERT_OK(hal_buffer_map_persistent(buffer, &data));
    hal_dispatch_desc desc = AFFINE_DISPATCH(make_affine(device), buffer, buffer, 1, 7, 0);
    ASSERT_OK(hal_dispatch(device, &desc, 1, 1, 1));
    ASSERT_EQ(*(uint32_t *)data, 42);
    hal_buffer_release(buffer);
    hal_pipeline_release(desc.pipeline);
}

PLUGIN_TEST(ordering, empty_commands_do_not_reach_the_plugin, "")
{
    hal_queue *queue = hal_device_queue(device);
    hal_pipeline *affine = make_affine(device);
    hal_buffer *empty = make_buffer(device, (hal_buffer_desc){.flags = HAL_BUFFER_ZEROED});
    ASSERT_OK(hal_queue_upload(queue, empty, 0, nullptr, 0));
    ASSERT_OK(hal_queue_download(queue, empty, 0, nullptr, 0));
    ASSERT_OK(hal_queue_copy(queue, empty, 0, empty, 0, 0));
    ASSERT_OK(hal_queue_fill(queue, empty, 0, 0, 1));
    ASSERT_OK(queue_affine(device, affine, empty, empty, 1, 1));
    ASSERT_OK(hal_queue_wait(queue));
    ASSERT_EQ(counters()->commands, 0);
    hal_buffer_release(empty);
    hal_pipeline_release(affine);
}

static void round_trip(hal_device *device, uint64_t size)
{
    uint8_t *bytes = calloc(size, 1);
    bytes[size - 1] = 9;
    hal_buffer *buffer;
    ASSERT_OK(hal_upload(device, bytes, size, &buffer));
    bytes[size - 1] = 0;
    ASSERT_OK(hal_download(buffer, bytes, UINT64_MAX));
    ASSERT_EQ(bytes[size - 1], 9);
    hal_buffer_release(buffer);
    free(bytes);
}

PLUGIN_TEST(ordering, memory_that_the_host_reaches_needs_no_staging,
            test_format("block_flags = %d", HAL_BLOCK_DIRECT))
{
    round_trip(device, 100);
    round_trip(device, 20 * MIB);
    ASSERT_EQ(counters()->staged_transfers, 0);
}

PLUGIN_TEST(ordering, an_upload_across_the_bus_is_staged_only_to_spare_a_wait,
            test_format("block_flags = %d", HAL_BLOCK_DIRECT_WRITE))
{
    static uint32_t zeros[MIB];
    hal_queue *queue = hal_device_queue(device);
    hal_buffer *buffer = make_buffer(device, (hal_buffer_desc){.size = sizeof zeros});
    ASSERT_OK(hal_queue_upload(queue, buffer, 0, zeros, sizeof zeros));
    ASSERT_EQ(counters()->commands, 0);
    ASSERT_OK(hal_queue_fill(queue, buffer, 0, sizeof zeros, 7));
    ASSERT_OK(hal_queue_upload(queue, buffer, 0, zeros, sizeof zeros));
    ASSERT_EQ(counters()->executed, 0);
    ASSERT_EQ(read_word(buffer, COUNT_OF(zeros) - 1), 0);
    hal_buffer_release(buffer);
}

PLUGIN_TEST(ordering, staging_is_smaller_than_a_large_transfer, "")
{
    round_trip(device, 128 * MIB);
    uint64_t staging = memory_stats(device).staging;
    cr_assert(staging > 0 && staging <= 64 * MIB);
}

PLUGIN_TEST(ordering, copies_with_host_buffers_need_no_staging, "")
{
    hal_buffer *host = make_filled(device, HAL_MEMORY_HOST, 4 * MIB, 3);
    hal_buffer *local = make_buffer(device, (hal_buffer_desc){.size = 2 * MIB});
    ASSERT_OK(hal_queue_copy(hal_device_queue(device), local, 0, host, 0, 2 * MIB));
    ASSERT_OK(hal_queue_copy(hal_device_queue(device), host, 2 * MIB, local, 0, 2 * MIB));
    ASSERT_OK(hal_device_wait(device));
    ASSERT_EQ(counters()->staged_transfers, 0);
    RELEASE(host, local);
}
