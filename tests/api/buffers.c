/* Describing, querying and listing buffers. */
#include "fixture.h"

TestSuite(buffers, .init = test_isolate);
RUN_CASES_ON_BACKENDS(buffers)

DEVICE_CASE(buffers, host_memory_may_start_anywhere_in_a_page)
{
    enum { PAGE = 4096, SIZE = 3 * PAGE + 5 };
    alignas(PAGE) static uint8_t sent[4 * PAGE], got[4 * PAGE];
    for (size_t i = 0; i < sizeof sent; i++)
        sent[i] = (uint8_t)(i % 251 + 1);
    hal_buffer *buffer = make_buffer(device, (hal_buffer_desc){.size = SIZE, .alignment = PAGE});
    for (size_t start = 0; start < 40; start++) {
        memset(got, 0, sizeof got);
        ASSERT_OK(hal_queue_upload(hal_device_queue(device), buffer, 0, sent + start, SIZE));
        ASSERT_OK(hal_download(buffer, got + start, SIZE));
        cr_assert(memcmp(got + start, sent + start, SIZE) == 0 && got[start + SIZE] == 0);
    }
    hal_buffer_release(buffer);
}

DEVICE_CASE(buffers, a_query_describes_a_buffer_and_its_views)
{
    hal_budget *budget;
    ASSERT_OK(hal_budget_create(device, "weights", MIB, &budget));
    char label[] = "100% \"layer\" %s";
    hal_buffer *buffer = make_buffer(
        device,
        (hal_buffer_desc){.size = 1000, .kind = HAL_MEMORY_HOST, .label = label, .budget = budget});
    label[0] = '?';
    hal_buffer_info info = buffer_info(buffer);
    cr_assert(info.size == 1000 && info.kind == HAL_MEMORY_HOST && info.device == device);
    cr_assert(info.budget == budget && !info.parent && !info.dedicated && info.only_owner);
    cr_assert(info.block > 0 && info.block_offset + info.size <= info.block_size);
    cr_assert_str_eq(info.label, "100% \"layer\" %s");

    hal_buffer *view = make_view(buffer, 100, 500), *nested = make_view(view, 11, 7);
    hal_buffer_info inner = buffer_info(nested);
    cr_assert(inner.size == 7 && inner.parent == view && inner.kind == HAL_MEMORY_HOST);
    cr_assert(inner.block == info.block && inner.budget == budget && !inner.only_owner);
    cr_assert_str_eq(inner.label, info.label);
    ASSERT_EQ(inner.block_offset, info.block_offset + 111);
    ASSERT_EQ(inner.address, info.address ? info.address + 111 : 0);
    cr_assert(!buffer_info(buffer).only_owner);

    RELEASE(buffer, view);
    cr_assert(buffer_info(nested).only_owner);
    hal_buffer_release(nested);
    hal_budget_release(budget);
}

DEVICE_CASE(buffers, small_ones_share_a_block_unless_they_are_dedicated)
{
    hal_buffer *first = make_buffer(device, (hal_buffer_desc){.size = 100});
    hal_buffer *alone =
        make_buffer(device, (hal_buffer_desc){.size = 100, .flags = HAL_BUFFER_DEDICATED});
    hal_buffer *second = make_buffer(device, (hal_buffer_desc){.size = 100});
    cr_assert_str_empty(buffer_info(first).label);
    ASSERT_EQ(buffer_info(first).block, buffer_info(second).block);
    cr_assert(!buffer_info(first).only_owner);

    hal_buffer_info info = buffer_info(alone);
    cr_assert(info.dedicated && info.only_owner && info.block_offset == 0);
    cr_assert(info.block != buffer_info(first).block && info.block_size < MIB);
    hal_buffer_release(second);
    cr_assert(buffer_info(first).only_owner);
    RELEASE(first, alone);
}

/* A mapped pointer, else a device address, else the offset in the native buffer. */
static uint64_t place_of(hal_buffer *buffer)
{
    hal_buffer_info info = buffer_info(buffer);
    if (info.kind == HAL_MEMORY_DEVICE)
        return info.address ? info.address : info.block_offset;
    hal_mapping *mapping;
    ASSERT_OK(hal_buffer_map(buffer, 0, 1, HAL_ACCESS_READ, &mapping));
    uintptr_t pointer = (uintptr_t)mapping->data;
    ASSERT_OK(hal_buffer_unmap(mapping));
    return pointer;
}

DEVICE_CASE(buffers, alignment_holds_for_offsets_and_addresses)
{
    for (hal_memory_kind kind = 0; kind < HAL_MEMORY_KIND_COUNT; kind++) {
        hal_buffer *spacer = make_buffer(device, (hal_buffer_desc){.size = 1, .kind = kind});
        for (uint64_t asked = 1; asked <= HAL_MAX_ALIGNMENT; asked *= 8) {
            hal_buffer_desc desc = {.size = 3, .kind = kind, .alignment = asked};
            hal_buffer *buffer = make_buffer(device, desc);
            ASSERT_EQ(place_of(buffer) % (asked < 256 ? 256 : asked), 0);
            hal_buffer_release(buffer);
        }
        hal_buffer_release(spacer);
    }
}

DEVICE_CASE(buffers, a_download_reads_the_smaller_of_two_sizes)
{
    hal_buffer *buffer;
    ASSERT_OK(hal_upload(device, "abcde", 5, &buffer));
    char text[] = "........";
    ASSERT_OK(hal_download(buffer, text, 2));
    cr_assert_str_eq(text, "ab......");
    ASSERT_OK(hal_download(buffer, text, sizeof text));
    cr_assert_str_eq(text, "abcde...");
    hal_buffer_release(buffer);
}

PLUGIN_TEST(buffers, macros_count_in_elements_and_do_not_overflow, "")
{
    hal_buffer *buffer, *slice;
    ASSERT_OK(HAL_BUFFER_OF(device, double, 10, &buffer));
    ASSERT_EQ(hal_buffer_size(buffer), 80);
    ASSERT_EQ(HAL_COUNT_OF(buffer, uint16_t[3]), 13);
    ASSERT_OK(HAL_SLICE_OF(buffer, double, 2, 3, &slice));
    ASSERT_EQ(buffer_info(slice).block_offset - buffer_info(buffer).block_offset, 16);
    ASSERT_EQ(hal_buffer_size(slice), 24);
    hal_buffer_release(slice);

    uint64_t wraps_to_one = (UINT64_C(1) << 61) + 1;
    ASSERT_REFUSED(HAL_BUFFER_OF(device, double, wraps_to_one, &slice), HAL_ERROR_OUT_OF_MEMORY,
                   "max_buffer_size");
    ASSERT_REFUSED(HAL_BUFFER_OF(device, double, -1, &slice), HAL_ERROR_OUT_OF_MEMORY,
                   "max_buffer_size");
    ASSERT_REFUSED(HAL_SLICE_OF(buffer, double, wraps_to_one, 1, &slice), HAL_ERROR_OUT_OF_RANGE,
                   "80");
    ASSERT_REFUSED(HAL_SLICE_OF(buffer, double, 1, wraps_to_one, &slice), HAL_ERROR_OUT_OF_RANGE,
                   "80");
    hal_buffer_release(buffer);
}

DEVICE_CASE(buffers, the_list_has_live_buffers_largest_first)
{
    hal_buffer *small = make_buffer(device, (hal_buffer_desc){.size = 10, .label = "small"});
    hal_buffer *gone = make_buffer(device, (hal_buffer_desc){.size = 5000, .label = "gone"});
    hal_buffer *large = make_buffer(
        device, (hal_buffer_desc){.size = 3000, .kind = HAL_MEMORY_HOST, .label = "large"});
    hal_buffer *view = make_view(large, 0, 200);
    ASSERT_OK(hal_queue_fill(hal_device_queue(device), gone, 0, 5000, 0));
    hal_buffer_release(gone);

    hal_buffer_list *list;
    ASSERT_OK(hal_buffer_list_create(device, &list));
    RELEASE(small, large, view);
    ASSERT_EQ(list->buffer_count, 3);
    const hal_buffer_info *listed = list->buffers;
    cr_assert(listed[0].size == 3000 && listed[1].size == 200 && listed[2].size == 10);
    cr_assert(listed[0].kind == HAL_MEMORY_HOST && listed[1].parent && !listed[2].parent);
    cr_assert_str_eq(listed[0].label, "large");
    cr_assert_str_eq(listed[2].label, "small");
    hal_buffer_list_release(list);
}

DEVICE_CASE(buffers, leaks_are_reported_by_label_and_size)
{
    hal_buffer *buffer = make_buffer(
        device, (hal_buffer_desc){.size = 777, .kind = HAL_MEMORY_HOST, .label = "lost %s %n"});
    hal_buffer *view = make_view(buffer, 0, 555);
    hal_pipeline *pipeline = make_affine(device);
    hal_mapping *mapping;
    ASSERT_OK(hal_buffer_map(buffer, 0, 333, HAL_ACCESS_READ, &mapping));
    hal_budget *budget;
    ASSERT_OK(hal_budget_create(device, "forgotten", 1, &budget));

    const char *log = capture_log(HAL_LOG_WARNING);
    ASSERT_EQ(hal_device_report_leaks(device), 5);
    static const char *const parts[] = {"lost %s %n", "777", "555", "333", "affine", "forgotten"};
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        ASSERT_HAS(log, parts[i]);

    /* What only other objects keep alive is not the program's to release. */
    hal_buffer_release(buffer);
    ASSERT_EQ(hal_device_report_leaks(device), 4);
    test_watch_log();
    ASSERT_OK(hal_buffer_unmap(mapping));
    hal_buffer_release(view);
    hal_pipeline_release(pipeline);
    hal_budget_release(budget);
}

/* Returns what a close with a live buffer logs, at the level that HAL_LOG gives. */
static const char *log_of_leaky_close(void)
{
    hal_device *device = plugin_open("", (hal_device_desc){});
    hal_buffer *buffer = make_buffer(device, (hal_buffer_desc){.size = 777, .label = "lost"});
    const char *log = capture_log(0);
    hal_device_close(device);
    hal_buffer_release(buffer);
    return log;
}

Test(buffers, a_close_is_silent_about_leaks_by_default)
{
    cr_assert_str_empty(log_of_leaky_close());
}

Test(buffers, a_close_lists_leaks_as_info)
{
    setenv("HAL_LOG", "Info", 1);
    const char *log = log_of_leaky_close();
    ASSERT_HAS(log, "lost");
    ASSERT_HAS(log, "777");
}

static void check_beyond_4_gib(hal_device *device)
{
    const uint64_t far = 4 * GIB, size = far + 2 * MIB + 3;
    hal_queue *queue = hal_device_queue(device);
    hal_buffer *buffer = make_buffer(device, (hal_buffer_desc){.size = size});
    /* On a CPU, every page that is touched costs real memory. */
    bool gpu = hal_device_get_info(device)->type != HAL_DEVICE_CPU;
    uint64_t first = gpu ? 0 : far - MIB;
    ASSERT_OK(hal_queue_fill(queue, buffer, 0, 4 * MIB, 0x11111111));
    ASSERT_OK(hal_queue_fill(queue, buffer, first, size - first, 0x11111111));
    ASSERT_OK(hal_queue_upload(queue, buffer, size - 5, "edge", 4));
    ASSERT_OK(hal_queue_copy(queue, buffer, far - 2, buffer, size - 6, 6));

    char got[6];
    ASSERT_OK(hal_queue_download(queue, buffer, far - 2, got, sizeof got));
    ASSERT_OK(hal_queue_wait(queue));
    cr_assert_arr_eq(got, "\021edge\021", sizeof got);

    hal_pipeline *affine = make_affine(device);
    hal_buffer *view = make_view(buffer, far + MIB, KIB);
    ASSERT_OK(queue_affine(device, affine, view, view, 2, 1));
    ASSERT_EQ(read_word(buffer, (far + MIB) / 4), 0x22222223);
    /* Where those commands would have gone with offsets cut to 32 bits. */
    ASSERT_EQ(read_word(buffer, MIB / 4), 0x11111111);
    ASSERT_EQ(read_word(buffer, 2 * MIB / 4), 0x11111111);
    RELEASE(view, buffer);
    hal_pipeline_release(affine);
}

PLUGIN_TEST(buffers, offsets_beyond_4_gib, "devices = cpu:Large\nmemory = 0x200000000")
{
    check_beyond_4_gib(device);
}

BACKEND_TEST(buffers, over_4_gib)
{
    const hal_device_info *info = hal_device_get_info(device);
    if (info->limits.max_buffer_size < 5 * GIB || info->memory_size < 8 * GIB) {
        test_device_close(device);
        cr_skip_test("the device has no buffers over 4 GiB");
    }
    check_beyond_4_gib(device);
}
