/* The rules of mappings and hints. The conformance groups check the bytes that they show. */
#include "fixture.h"

#include <hal/plugin.h>

TestSuite(mapping, .init = test_isolate);
RUN_CASES_ON_BACKENDS(mapping)

static hal_mapping *map(hal_buffer *buffer, uint64_t offset, uint64_t size, hal_access access)
{
    hal_mapping *mapping;
    ASSERT_OK(hal_buffer_map(buffer, offset, size, access, &mapping));
    ASSERT_EQ(mapping->size, size);
    return mapping;
}

static uint8_t *map_persistent(hal_buffer *buffer)
{
    void *data;
    ASSERT_OK(hal_buffer_map_persistent(buffer, &data));
    return data;
}

DEVICE_CASE(mapping, device_memory_says_what_to_use)
{
    hal_buffer *buffer = make_buffer(device, (hal_buffer_desc){.size = KIB});
    hal_mapping *mapping;
    void *data;
    ASSERT_REFUSED(hal_buffer_map(buffer, 0, KIB, HAL_ACCESS_READ, &mapping),
                   HAL_ERROR_INVALID_ARGUMENT, "HAL_MEMORY_HOST");
    ASSERT_REFUSED(hal_buffer_map_persistent(buffer, &data), HAL_ERROR_INVALID_ARGUMENT,
                   "HAL_MEMORY_HOST");
    ASSERT_REFUSED(hal_buffer_flush(buffer, 0, 1), HAL_ERROR_INVALID_ARGUMENT, "HAL_MEMORY_HOST");
    ASSERT_REFUSED(hal_buffer_advise(buffer, 0, KIB, HAL_ADVICE_SET_READ_MOSTLY, device),
                   HAL_ERROR_INVALID_ARGUMENT, "for managed memory");
    ASSERT_REFUSED(hal_queue_prefetch(hal_device_queue(device), buffer, 0, KIB, device),
                   HAL_ERROR_INVALID_ARGUMENT, "for managed memory");
    hal_buffer_release(buffer);
}

DEVICE_CASE(mapping, one_for_writing_keeps_everything_from_its_range)
{
    hal_queue *queue = hal_device_queue(device);
    hal_pipeline *affine = make_affine(device);
    hal_buffer *buffer = make_filled(device, HAL_MEMORY_HOST, 3 * KIB, 1);
    hal_buffer *other = make_filled(device, HAL_MEMORY_DEVICE, KIB, 2);
    hal_buffer *before = make_view(buffer, 0, KIB), *alias = make_view(buffer, KIB, KIB);
    hal_mapping *mapping = map(buffer, KIB, KIB, HAL_ACCESS_WRITE), *second;
    uint32_t word = 0;

    const hal_status mapped = HAL_ERROR_MAPPED;
    ASSERT_REFUSED(hal_queue_upload(queue, buffer, KIB - 3, &word, 4), mapped, "mapped");
    ASSERT_REFUSED(hal_queue_download(queue, buffer, 2 * KIB - 1, &word, 4), mapped, "mapped");
    ASSERT_REFUSED(hal_download(alias, &word, 4), mapped, "mapped");
    ASSERT_REFUSED(hal_queue_fill(queue, buffer, 0, 3 * KIB, 0), mapped, "mapped");
    ASSERT_REFUSED(hal_queue_copy(queue, alias, 0, other, 0, 1), mapped, "mapped");
    ASSERT_REFUSED(hal_queue_copy(queue, other, 0, alias, 0, 1), mapped, "mapped");
    ASSERT_REFUSED(queue_affine(device, affine, alias, other, 1, 1), mapped, "mapped");
    ASSERT_REFUSED(queue_affine(device, affine, other, alias, 1, 1), mapped, "mapped");
    ASSERT_REFUSED(hal_buffer_map(alias, 0, 1, HAL_ACCESS_READ, &second), mapped, "mapped");

    ASSERT_OK(queue_affine(device, affine, before, other, 10, 0));
    ASSERT_OK(hal_queue_fill(queue, buffer, 2 * KIB, KIB, 30));
    cr_assert(read_word(buffer, 255) == 20 && read_word(buffer, 512) == 30);
    *(uint32_t *)mapping->data = 7;
    ASSERT_OK(hal_buffer_unmap(mapping));
    cr_assert(read_word(alias, 0) == 7 && read_word(alias, 1) == 1 && read_word(other, 0) == 2);
    RELEASE(buffer, other, before, alias);
    hal_pipeline_release(affine);
}

DEVICE_CASE(mapping, those_for_reading_keep_only_writers_away)
{
    hal_buffer *buffer = make_filled(device, HAL_MEMORY_HOST, KIB, 4);
    hal_mapping *first = map(buffer, 0, KIB, HAL_ACCESS_READ);
    hal_mapping *second = map(buffer, 4, 4, HAL_ACCESS_READ), *third;
    ASSERT_EQ(read_word(buffer, 1), 4);
    ASSERT_REFUSED(hal_buffer_map(buffer, 512, 1, HAL_ACCESS_WRITE, &third), HAL_ERROR_MAPPED,
                   "mapped");
    ASSERT_OK(hal_buffer_unmap(first));
    ASSERT_REFUSED(hal_queue_fill(hal_device_queue(device), buffer, 0, KIB, 0), HAL_ERROR_MAPPED,
                   "mapped");
    ASSERT_EQ(*(uint32_t *)second->data, 4);
    ASSERT_OK(hal_buffer_unmap(second));
    ASSERT_OK(hal_queue_fill(hal_device_queue(device), buffer, 0, KIB, 0));
    hal_buffer_release(buffer);
}

DEVICE_CASE(mapping, an_empty_one_reserves_nothing)
{
    hal_buffer *buffer = make_filled(device, HAL_MEMORY_HOST, KIB, 0);
    hal_mapping *mapping = map(buffer, 5, 0, HAL_ACCESS_WRITE);
    ASSERT_OK(hal_queue_fill(hal_device_queue(device), buffer, 0, KIB, 8));
    ASSERT_OK(hal_buffer_unmap(mapping));
    ASSERT_EQ(read_word(buffer, 1), 8);
    hal_buffer_release(buffer);
}

PLUGIN_TEST(mapping, it_waits_for_just_the_work_that_conflicts, "")
{
    hal_queue *queue = hal_device_queue(device);
    hal_buffer *buffer = make_filled(device, HAL_MEMORY_HOST, 3 * KIB, 1);
    counters()->executed = 0;
    ASSERT_OK(hal_queue_fill(queue, buffer, 0, KIB, 2));
    ASSERT_OK(hal_queue_flush(queue));
    ASSERT_OK(hal_queue_copy(queue, buffer, 2 * KIB, buffer, KIB, KIB));

    ASSERT_OK(hal_buffer_unmap(map(buffer, KIB, KIB, HAL_ACCESS_READ)));
    ASSERT_EQ(counters()->executed, 0);
    ASSERT_OK(hal_buffer_unmap(map(buffer, 0, KIB, HAL_ACCESS_READ)));
    ASSERT_EQ(counters()->executed, 1);
    ASSERT_OK(hal_buffer_unmap(map(buffer, KIB, KIB, HAL_ACCESS_WRITE)));
    ASSERT_EQ(counters()->executed, 2);
    hal_buffer_release(buffer);
}

PLUGIN_TEST(mapping, a_persistent_one_waits_for_nothing_and_reserves_nothing, "")
{
    hal_buffer *buffer =
        make_buffer(device, (hal_buffer_desc){.size = KIB, .kind = HAL_MEMORY_HOST});
    hal_buffer *view = make_view(buffer, 100, 4);
    ASSERT_OK(hal_queue_fill(hal_device_queue(device), buffer, 0, KIB, 1));
    uint8_t *data = map_persistent(buffer);
    cr_assert(map_persistent(view) == data + 100);
    ASSERT_OK(hal_queue_fill(hal_device_queue(device), view, 0, 4, 2));
    ASSERT_EQ(counters()->executed, 0);
    ASSERT_OK(hal_device_wait(device));
    cr_assert(data[96] == 1 && data[100] == 2);
    RELEASE(buffer, view);
}

PLUGIN_TEST(mapping, a_persistent_one_needs_the_trait, "atom = 64\ntraits = 1")
{
    hal_buffer *buffer = make_filled(device, HAL_MEMORY_MANAGED, KIB, 0);
    void *data;
    ASSERT_REFUSED(hal_buffer_map_persistent(buffer, &data), HAL_ERROR_UNSUPPORTED,
                   "hal_buffer_map");
    hal_buffer_release(buffer);
}

/* The host holds 0xaa bytes that it has not flushed, and the device holds 0xdd. */
static hal_buffer *make_diverged(hal_device *device, uint8_t **host)
{
    hal_buffer *buffer = make_filled(device, HAL_MEMORY_HOST, 256, 0xdddddddd);
    *host = memset(map_persistent(buffer), 0xaa, 256);
    return buffer;
}

static void assert_bytes(const uint8_t *bytes, int first, int end, uint8_t inside, uint8_t outside)
{
    for (int i = 0; i < 256; i++)
        ASSERT_EQ(bytes[i], i >= first && i < end ? inside : outside);
}

static void assert_device_bytes(hal_buffer *buffer, int first, int end, uint8_t inside,
                                uint8_t outside)
{
    uint8_t bytes[256];
    ASSERT_OK(hal_download(buffer, bytes, sizeof bytes));
    assert_bytes(bytes, first, end, inside, outside);
}

static const int odd_ranges[][2] = {{70, 75}, {60, 200}, {64, 128}, {0, 1}, {255, 256}, {9, 9}};

PLUGIN_TEST(mapping, flushing_part_of_an_atom_harms_neither_side, "atom = 64")
{
    for (size_t i = 0; i < COUNT_OF(odd_ranges); i++) {
        int first = odd_ranges[i][0], end = odd_ranges[i][1];
        uint8_t *host;
        hal_buffer *buffer = make_diverged(device, &host);
        ASSERT_OK(hal_buffer_flush(buffer, (uint64_t)first, (uint64_t)(end - first)));
        assert_bytes(host, 0, 0, 0, 0xaa);
        assert_device_bytes(buffer, first, end, 0xaa, 0xdd);
        hal_buffer_release(buffer);
    }
}

PLUGIN_TEST(mapping, invalidating_part_of_an_atom_harms_neither_side, "atom = 64")
{
    for (size_t i = 0; i < COUNT_OF(odd_ranges); i++) {
        int first = odd_ranges[i][0], end = odd_ranges[i][1];
        uint8_t *host;
        hal_buffer *buffer = make_diverged(device, &host);
        ASSERT_OK(hal_buffer_invalidate(buffer, (uint64_t)first, (uint64_t)(end - first)));
        assert_bytes(host, first, end, 0xdd, 0xaa);
        assert_device_bytes(buffer, 0, 0, 0, 0xdd);
        hal_buffer_release(buffer);
    }
}

PLUGIN_TEST(mapping, a_reserving_one_spares_unflushed_bytes_in_its_atom, "atom = 64")
{
    uint8_t *host;
    hal_buffer *buffer = make_diverged(device, &host);
    hal_mapping *mapping = map(buffer, 70, 5, HAL_ACCESS_READ_WRITE);
    assert_bytes(host, 70, 75, 0xdd, 0xaa);
    memset(mapping->data, 0x11, 5);
    ASSERT_OK(hal_buffer_unmap(mapping));
    assert_device_bytes(buffer, 70, 75, 0x11, 0xdd);
    hal_buffer_release(buffer);
}

static void check_two_in_one_atom(hal_device *device)
{
    hal_buffer *buffer = make_filled(device, HAL_MEMORY_HOST, 256, 0xdddddddd);
    hal_mapping *first = map(buffer, 70, 5, HAL_ACCESS_WRITE);
    memset(first->data, 0x11, 5);
    hal_mapping *second = map(buffer, 75, 5, HAL_ACCESS_WRITE);
    memset(second->data, 0x11, 5);
    ASSERT_OK(hal_buffer_unmap(second));

    ASSERT_REFUSED(hal_queue_fill(hal_device_queue(device), buffer, 127, 1, 0), HAL_ERROR_MAPPED,
                   "mapped");
    ASSERT_OK(hal_queue_fill(hal_device_queue(device), buffer, 128, 128, 0xdddddddd));
    ASSERT_OK(hal_buffer_unmap(first));
    assert_device_bytes(buffer, 70, 80, 0x11, 0xdd);
    hal_buffer_release(buffer);
}

PLUGIN_TEST(mapping, two_may_share_an_atom_but_no_command_may, "atom = 64")
{
    check_two_in_one_atom(device);
}

PLUGIN_TEST(mapping, the_same_holds_where_maps_come_in_pairs, "atom = 64\ntraits = 1")
{
    check_two_in_one_atom(device);
    ASSERT_EQ(counters()->open_maps, 0);
}

PLUGIN_TEST(mapping, a_plugin_may_keep_readers_away_too,
            test_format("block_flags = %d", HAL_BLOCK_EXCLUSIVE_MAP))
{
    hal_buffer *buffer = make_filled(device, HAL_MEMORY_MANAGED, KIB, 0);
    hal_mapping *mapping = map(buffer, 0, 4, HAL_ACCESS_READ);
    uint32_t word;
    ASSERT_REFUSED(hal_download(buffer, &word, 4), HAL_ERROR_MAPPED, "mapped");
    ASSERT_OK(hal_buffer_unmap(mapping));
    hal_buffer_release(buffer);
}

static void give_every_hint(hal_device *device)
{
    hal_buffer_desc desc = {
        .size = KIB, .kind = HAL_MEMORY_MANAGED, .flags = HAL_BUFFER_ATTACH_HOST};
    hal_buffer *buffer = make_buffer(device, desc);
    for (hal_advice advice = HAL_ADVICE_SET_READ_MOSTLY; advice <= HAL_ADVICE_UNSET_ACCESSED_BY;
         advice++)
        ASSERT_OK(hal_buffer_advise(buffer, 0, KIB, advice, device));
    ASSERT_REFUSED(hal_buffer_advise(buffer, 0, KIB, 7, device), HAL_ERROR_INVALID_ARGUMENT,
                   "advice");
    ASSERT_OK(hal_queue_prefetch(hal_device_queue(device), buffer, 0, KIB, device));
    ASSERT_OK(hal_queue_prefetch(hal_device_queue(device), buffer, 0, KIB, HAL_HOST));
    hal_buffer_release(buffer);
}

PLUGIN_TEST(mapping, hints_reach_a_plugin_that_has_a_use_for_them, "")
{
    give_every_hint(device);
    ASSERT_EQ(counters()->advices, 6);
    ASSERT_EQ(counters()->prefetches, 2);
    ASSERT_EQ(counters()->host_attachments, 1);
}

PLUGIN_TEST(mapping, hints_without_an_effect_succeed_and_stop_in_the_core,
            test_format("traits = %d",
                        HAL_MEMORY_AVAILABLE | HAL_MEMORY_COHERENT | HAL_MEMORY_ADVICE))
{
    give_every_hint(device);
    ASSERT_EQ(counters()->advices, 4);
    ASSERT_EQ(counters()->prefetches, 0);
}
