#include "fixture.h"

TestSuite(lifetimes, .init = test_isolate);

enum { DEVICE, BUDGET, BUFFER, VIEW, MAPPING, PIPELINE, OBJECT_COUNT };

/* Makes one object of each kind, leaves work in flight on them, and releases them in the order
 * that `permutation` numbers. */
static void release_in_order(hal_device *device, unsigned permutation)
{
    hal_budget *budget;
    ASSERT_OK(hal_budget_create(device, "mine", MIB, &budget));
    hal_buffer_desc desc = {
        .size = 4 * KIB, .kind = HAL_MEMORY_HOST, .flags = HAL_BUFFER_ZEROED, .budget = budget};
    hal_buffer *buffer = make_buffer(device, desc), *view = make_view(buffer, 2 * KIB, KIB);
    hal_mapping *mapping;
    ASSERT_OK(hal_buffer_map(buffer, 0, 4, HAL_ACCESS_READ_WRITE, &mapping));
    hal_pipeline *affine = make_affine(device);
    ASSERT_OK(queue_affine(device, affine, view, view, 1, 8));

    unsigned objects[] = {DEVICE, BUDGET, BUFFER, VIEW, MAPPING, PIPELINE};
    for (unsigned left = OBJECT_COUNT; left > 0; permutation /= left--) {
        unsigned object = objects[permutation % left];
        objects[permutation % left] = objects[left - 1];
        uint32_t word = 0;
        hal_budget_info info;
        /* Each still works at its last moment. */
        switch (object) {
        case DEVICE:
            hal_device_close(device);
            break;
        case BUDGET:
            ASSERT_OK(hal_budget_query(budget, &info));
            cr_assert_str_eq(info.name, "mine");
            hal_budget_release(budget);
            break;
        case BUFFER:
            hal_buffer_release(buffer);
            break;
        case VIEW:
            ASSERT_OK(hal_download(view, &word, sizeof word));
            ASSERT_EQ(word, 8);
            hal_buffer_release(view);
            break;
        case MAPPING:
            ASSERT_EQ((*(uint32_t *)mapping->data)++, 0);
            ASSERT_OK(hal_buffer_unmap(mapping));
            break;
        default:
            ASSERT_EQ(hal_pipeline_get_info(affine)->group_size[0], 64);
            hal_pipeline_release(affine);
        }
    }
}

Test(lifetimes, releases_may_come_in_any_order)
{
    hal_device *watcher = plugin_open("", (hal_device_desc){});
    for (unsigned permutation = 0; permutation < 6 * 5 * 4 * 3 * 2; permutation++) {
        release_in_order(plugin_open("", (hal_device_desc){}), permutation);
        ASSERT_EQ(counters()->devices, 1);
    }
    plugin_close(watcher);
}

BACKEND_TEST(lifetimes, objects_outlive_their_device)
{
    hal_device *second;
    hal_device_desc desc = {.backend = hal_device_get_info(device)->backend};
    ASSERT_OK(hal_device_open(&desc, &second));
    release_in_order(second, 0); /* the device goes first */
    assert_usable(device);
}

PLUGIN_TEST(lifetimes, releasing_never_waits, "")
{
    hal_pipeline *affine = make_affine(device);
    hal_buffer *pooled = make_buffer(device, (hal_buffer_desc){.size = KIB});
    hal_buffer *dedicated =
        make_buffer(device, (hal_buffer_desc){.size = KIB, .flags = HAL_BUFFER_DEDICATED});
    ASSERT_OK(queue_affine(device, affine, pooled, dedicated, 1, 1));
    RELEASE(pooled, dedicated);
    hal_pipeline_release(affine);
    ASSERT_EQ(counters()->sleeps, 0);
    ASSERT_EQ(pool_stats(device, HAL_MEMORY_DEVICE).pending, 2 * KIB);
    ASSERT_EQ(counters()->kernels, 1);

    ASSERT_OK(hal_device_wait(device));
    ASSERT_EQ(pool_stats(device, HAL_MEMORY_DEVICE).used, 0);
    ASSERT_EQ(counters()->kernels, 0);
}

Test(lifetimes, closing_finishes_pending_downloads)
{
    hal_device *device = plugin_open("", (hal_device_desc){});
    hal_buffer *buffer = make_filled(device, HAL_MEMORY_DEVICE, 4, 77);
    uint32_t word = 0;
    ASSERT_OK(hal_queue_download(hal_device_queue(device), buffer, 0, &word, sizeof word));
    hal_buffer_release(buffer);
    plugin_close(device);
    ASSERT_EQ(word, 77);
}

Test(lifetimes, work_queued_after_the_close_is_finished_by_the_last_release)
{
    hal_device *device = plugin_open("", (hal_device_desc){});
    hal_buffer *buffer = make_buffer(device, (hal_buffer_desc){.size = KIB});
    hal_device_close(device);
    ASSERT_OK(hal_queue_fill(hal_device_queue(buffer_info(buffer).device), buffer, 0, KIB, 1));
    const char *log = capture_log(HAL_LOG_ERROR);
    hal_buffer_release(buffer);
    cr_assert_str_empty(log);
    assert_plugin_holds_nothing();
}

PLUGIN_TEST(lifetimes, a_retained_buffer_needs_another_release, "")
{
    hal_buffer *buffer = make_filled(device, HAL_MEMORY_DEVICE, 4, 5);
    cr_assert(hal_buffer_retain(buffer) == buffer);
    hal_buffer_release(buffer);
    ASSERT_EQ(read_word(buffer, 0), 5);
    hal_buffer_release(buffer);
    ASSERT_EQ(pool_stats(device, HAL_MEMORY_DEVICE).used, 0);
}

PLUGIN_TEST(lifetimes, deeply_nested_views_go_with_their_last_release, "")
{
    enum { DEPTH = 300000 };
    hal_buffer *buffer = make_filled(device, HAL_MEMORY_DEVICE, 4, 5), *view;
    for (int i = 0; i < DEPTH; i++, buffer = view) {
        ASSERT_EQ(hal_buffer_view(buffer, 0, 4, &view), HAL_OK);
        hal_buffer_release(buffer);
    }
    ASSERT_EQ(read_word(buffer, 0), 5);
    hal_buffer_release(buffer);
    ASSERT_EQ(pool_stats(device, HAL_MEMORY_DEVICE).used, 0);
}

Test(lifetimes, null_may_be_released)
{
    hal_buffer_release(nullptr);
    hal_pipeline_release(nullptr);
    hal_budget_release(nullptr);
    hal_code_release(nullptr);
    hal_buffer_list_release(nullptr);
    hal_backend_list_release(nullptr);
    hal_device_close(nullptr);
    ASSERT_OK(hal_buffer_unmap(nullptr));
    ASSERT_EQ(hal_buffer_size(nullptr), 0);
    cr_assert_str_empty(hal_last_error());
}
