/* What is taken from the driver, and when it goes back. */
#include "fixture.h"

TestSuite(pools, .init = test_isolate);
RUN_CASES_ON_BACKENDS(pools)

DEVICE_CASE(pools, statistics_follow_each_kind)
{
    for (hal_memory_kind kind = 0; kind < HAL_MEMORY_KIND_COUNT; kind++) {
        hal_buffer *first = make_buffer(device, (hal_buffer_desc){.size = 1001, .kind = kind});
        hal_buffer *second = make_buffer(device, (hal_buffer_desc){.size = 30000, .kind = kind});
        hal_buffer *view = make_view(second, 0, 100);
        hal_memory_stats stats = memory_stats(device);
        const hal_pool_stats *pool = &stats.kinds[kind];
        ASSERT_EQ(pool->used, 31001);
        ASSERT_EQ(pool->buffer_count, 2);
        ASSERT_EQ(stats.budget.used, 31001);
        ASSERT_EQ(stats.kinds[(kind + 1) % HAL_MEMORY_KIND_COUNT].used, 0);
        /* Hints and attachment cover whole pages, so managed buffers share nothing. */
        ASSERT_EQ(pool->block_count, kind == HAL_MEMORY_MANAGED ? 2 : 1);
        cr_assert(pool->reserved >= pool->used + pool->largest_free_range);

        RELEASE(first, second);
        ASSERT_EQ(pool_stats(device, kind).used, 30000);
        hal_buffer_release(view);
        hal_pool_stats after = pool_stats(device, kind);
        cr_assert(after.used == 0 && after.buffer_count == 0 && after.pending == 0);
        cr_assert(after.peak_used >= 31001 && after.peak_reserved >= pool->reserved);
    }
}

DEVICE_CASE(pools, trimming_gives_back_all_but_what_is_used)
{
    static const char data[2 * MIB];
    hal_buffer *kept = make_filled(device, HAL_MEMORY_HOST, KIB, 9), *released;
    ASSERT_OK(hal_upload(device, data, sizeof data, &released));
    ASSERT_OK(hal_queue_fill(hal_device_queue(device), released, 0, MIB, 1));
    ASSERT_EQ(read_word(released, 0), 1);
    hal_buffer_release(released);

    ASSERT_OK(hal_device_trim(device));
    hal_memory_stats stats = memory_stats(device);
    ASSERT_EQ(stats.kinds[HAL_MEMORY_DEVICE].reserved, 0);
    ASSERT_EQ(stats.kinds[HAL_MEMORY_DEVICE].block_count, 0);
    ASSERT_EQ(stats.kinds[HAL_MEMORY_HOST].block_count, 1);
    ASSERT_EQ(stats.staging, 0);
    cr_assert(stats.driver_free <= stats.driver_total);
    ASSERT_EQ(read_word(kept, 0), 9);
    hal_buffer_release(kept);
    assert_usable(device);
}

PLUGIN_TEST(pools, statistics_agree_with_the_driver, "")
{
    hal_buffer *buffer;
    ASSERT_OK(hal_upload(device, "some bytes", 10, &buffer));
    hal_memory_stats stats = memory_stats(device);
    ASSERT_EQ(counters()->sleeps, 0);
    ASSERT_EQ(stats.kinds[HAL_MEMORY_DEVICE].reserved, counters()->block_bytes);
    ASSERT_EQ(stats.driver_total, GIB);
    ASSERT_EQ(stats.driver_free, GIB - counters()->block_bytes);
    ASSERT_EQ(stats.budget.limit, UINT64_MAX);
    cr_assert(stats.staging > 0);

    hal_buffer_release(buffer);
    ASSERT_OK(hal_device_trim(device));
    ASSERT_EQ(memory_stats(device).driver_free, GIB);
    ASSERT_EQ(counters()->staging_blocks, 0);
}

PLUGIN_TEST(pools, the_largest_free_range_is_the_largest_gap, "")
{
    hal_buffer *first = make_buffer(device, (hal_buffer_desc){.size = 64 * KIB});
    uint64_t block_size = buffer_info(first).block_size;
    ASSERT_EQ(pool_stats(device, HAL_MEMORY_DEVICE).largest_free_range, block_size - 64 * KIB);
    hal_buffer *second = make_buffer(device, (hal_buffer_desc){.size = 64 * KIB});
    hal_buffer_release(first);
    ASSERT_EQ(pool_stats(device, HAL_MEMORY_DEVICE).largest_free_range, block_size - 128 * KIB);
    hal_buffer_release(second);
    ASSERT_EQ(pool_stats(device, HAL_MEMORY_DEVICE).largest_free_range, block_size);
}

PLUGIN_TEST(pools, churn_does_not_reach_the_driver, "")
{
    for (int i = 0; i < 1000; i++)
        hal_buffer_release(make_buffer(device, (hal_buffer_desc){.size = MIB}));
    ASSERT_EQ(counters()->allocations, 1);
}

PLUGIN_TEST(pools, few_empty_blocks_are_kept, "memory = 0x400000000")
{
    uint64_t block_size = memory_stats(device).block_size;
    hal_buffer *buffers[256];
    for (size_t i = 0; i < COUNT_OF(buffers); i++)
        buffers[i] = make_buffer(device, (hal_buffer_desc){.size = block_size / 16});
    release_buffers(buffers, COUNT_OF(buffers));
    cr_assert(counters()->block_bytes <= 2 * block_size);
}

PLUGIN_TEST(pools, a_large_buffer_gets_a_block_of_its_own, "memory = 0x400000000")
{
    uint64_t size = 3 * memory_stats(device).block_size + 1;
    hal_buffer *large = make_buffer(device, (hal_buffer_desc){.size = size});
    hal_buffer_info info = buffer_info(large);
    cr_assert(info.dedicated && info.block_size - size < 4 * MIB);
    hal_buffer_release(large);
    ASSERT_EQ(counters()->blocks, 0);
}

PLUGIN_TEST(pools, memory_in_use_by_the_device_is_not_handed_out, "")
{
    hal_buffer *busy = make_buffer(device, (hal_buffer_desc){.size = KIB, .kind = HAL_MEMORY_HOST});
    ASSERT_OK(hal_queue_fill(hal_device_queue(device), busy, 0, KIB, 0xbad));
    hal_buffer_release(busy);

    hal_buffer *next = make_buffer(device, (hal_buffer_desc){.size = KIB, .kind = HAL_MEMORY_HOST});
    void *data;
    ASSERT_OK(hal_buffer_map_persistent(next, &data));
    *(uint32_t *)data = 1;
    ASSERT_OK(hal_device_wait(device));
    ASSERT_EQ(*(uint32_t *)data, 1);
    hal_buffer_release(next);
}

PLUGIN_TEST(pools, a_full_device_gets_pending_and_empty_blocks_back_first, "memory = 0x4000000")
{
    for (int round = 0; round < 4; round++) {
        hal_buffer *buffers[60];
        size_t count = round % 2 ? 1 : COUNT_OF(buffers);
        for (size_t i = 0; i < count; i++) {
            buffers[i] = make_buffer(device, (hal_buffer_desc){.size = 60 * MIB / count});
            ASSERT_OK(hal_queue_fill(hal_device_queue(device), buffers[i], 0, 4, 0));
        }
        release_buffers(buffers, count);
    }
    cr_assert(pool_stats(device, HAL_MEMORY_DEVICE).peak_reserved <= 64 * MIB);
}

PLUGIN_TEST(pools, temporaries_in_a_loop_that_never_waits_hold_bounded_memory,
            "memory = 0x1000000000")
{
    for (int i = 0; i < 20000; i++) {
        hal_buffer *temporary = make_buffer(device, (hal_buffer_desc){.size = 4 * MIB});
        ASSERT_EQ(hal_queue_fill(hal_device_queue(device), temporary, 0, 4, 0), HAL_OK);
        hal_buffer_release(temporary);
    }
    hal_memory_stats stats = memory_stats(device);
    uint64_t peak = stats.kinds[HAL_MEMORY_DEVICE].peak_reserved;
    cr_assert(peak <= 8 * stats.block_size, "%" PRIu64 " MiB were reserved", peak / MIB);
}

PLUGIN_TEST(pools, more_managed_memory_than_is_free_is_refused, "memory = 0x4000000")
{
    hal_buffer *local =
        make_buffer(device, (hal_buffer_desc){.size = 40 * MIB, .flags = HAL_BUFFER_DEDICATED});
    hal_buffer_desc desc = {.size = 30 * MIB, .kind = HAL_MEMORY_MANAGED};
    hal_buffer *managed;
    ASSERT_REFUSED(hal_buffer_create(device, &desc, &managed), HAL_ERROR_OUT_OF_MEMORY, "free");
    hal_buffer_release(local);
    hal_buffer_release(make_buffer(device, desc));
}

PLUGIN_TEST(pools, a_kind_that_the_device_lacks_is_refused, "traits = 0")
{
    hal_buffer *buffer;
    hal_buffer_desc desc = {.size = 4, .kind = HAL_MEMORY_MANAGED};
    ASSERT_REFUSED(hal_buffer_create(device, &desc, &buffer), HAL_ERROR_UNSUPPORTED, "managed");
    assert_usable(device);
}

static void check_no_pooling(hal_device *device)
{
    hal_buffer *first = make_buffer(device, (hal_buffer_desc){.size = 100});
    hal_buffer *second = make_buffer(device, (hal_buffer_desc){.size = 100});
    hal_buffer_info info = buffer_info(first);
    cr_assert(info.dedicated && info.block != buffer_info(second).block);
    cr_assert(info.block_size <= 512, "a memory checker would miss overruns");
    RELEASE(first, second);
    ASSERT_EQ(pool_stats(device, HAL_MEMORY_DEVICE).reserved, 0);
    assert_usable(device);
    test_device_close(device);
}

Test(pools, pooling_can_be_turned_off)
{
    check_no_pooling(plugin_open("", (hal_device_desc){.flags = HAL_DEVICE_NO_POOLING}));
}

Test(pools, only_exact_bounds_allow_pooling)
{
    const char *options = test_format("features = %" PRIu64, HAL_FEATURE_PORTABLE_KERNELS);
    check_no_pooling(plugin_open(options, (hal_device_desc){}));
}

BACKEND_CASE(pools, pooling_can_be_turned_off)
{
    hal_device_desc desc = {.flags = HAL_DEVICE_NO_POOLING};
    check_no_pooling(test_device_open(desc, hal_device_get_info(device)->backend));
}
