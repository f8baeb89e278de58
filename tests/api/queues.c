#include "fixture.h"

TestSuite(queues, .init = test_isolate);
RUN_CASES_ON_BACKENDS(queues)

PLUGIN_TEST(queues, only_a_hazard_makes_one_wait_for_another, "")
{
    hal_pipeline *affine = make_affine(device);
    hal_queue *first = make_queue(device), *second = make_queue(device);
    hal_buffer *source = make_filled(device, HAL_MEMORY_DEVICE, KIB, 5);
    hal_buffer *left = make_filled(device, HAL_MEMORY_DEVICE, KIB, 0);
    hal_buffer *right = make_filled(device, HAL_MEMORY_DEVICE, KIB, 0);
    counters()->executed = 0;

    ASSERT_OK(affine_on(first, affine, left, source, 2, 0));
    ASSERT_OK(hal_queue_flush(first));
    ASSERT_OK(affine_on(second, affine, right, source, 3, 0));
    ASSERT_OK(hal_queue_wait(second));
    ASSERT_EQ(counters()->queue_waits, 0);
    ASSERT_EQ(counters()->executed, 1);

    uint64_t sleeps = counters()->sleeps;
    ASSERT_OK(affine_on(second, affine, right, left, 1, 1));
    ASSERT_OK(affine_on(second, affine, right, left, 1, 2));
    ASSERT_OK(hal_queue_flush(second));
    ASSERT_EQ(counters()->queue_waits, 1);
    ASSERT_EQ(counters()->sleeps, sleeps);
    ASSERT_EQ(read_word(right, 0), 12);

    RELEASE(source, left, right);
    hal_queue_release(first);
    hal_queue_release(second);
    hal_pipeline_release(affine);
}

DEVICE_CASE(queues, there_may_be_more_than_the_device_has)
{
    hal_pipeline *affine = make_affine(device);
    hal_buffer *buffer = make_filled(device, HAL_MEMORY_DEVICE, KIB, 0);
    hal_queue *queues[70];
    uint32_t expected = 0;
    for (uint32_t i = 0; i < COUNT_OF(queues); i++) {
        queues[i] = make_queue(device);
        ASSERT_OK(affine_on(queues[i], affine, buffer, buffer, 3, i));
        expected = expected * 3 + i;
    }
    for (size_t i = 0; i < COUNT_OF(queues); i++)
        hal_queue_release(queues[i]);
    ASSERT_EQ(read_word(buffer, 0), expected);
    hal_buffer_release(buffer);
    hal_pipeline_release(affine);
}

PLUGIN_TEST(queues, an_event_can_time_out_and_be_waited_for_again, "")
{
    hal_queue *queue = hal_device_queue(device);
    hal_buffer *buffer = make_filled(device, HAL_MEMORY_DEVICE, 4, 9);
    uint32_t word = 0;
    hal_event *event;
    bool done = true;
    ASSERT_OK(hal_queue_download(queue, buffer, 0, &word, sizeof word));
    ASSERT_OK(hal_queue_event(queue, &event));
    ASSERT_OK(hal_event_poll(event, &done));
    cr_assert(!done);
    ASSERT_REFUSED(hal_event_wait(event, 0), HAL_ERROR_TIMEOUT, "not finished");
    ASSERT_REFUSED(hal_event_wait(event, 2000000), HAL_ERROR_TIMEOUT, "not finished");
    ASSERT_OK(hal_event_wait(event, HAL_FOREVER));
    ASSERT_EQ(word, 9);
    ASSERT_OK(hal_event_wait(event, 0));
    ASSERT_EQ(counters()->timestamps, 0);

    int64_t elapsed;
    ASSERT_REFUSED(hal_event_elapsed(event, event, &elapsed), HAL_ERROR_INVALID_ARGUMENT,
                   "hal_queue_timestamp");
    hal_event_release(event);
    hal_buffer_release(buffer);
}

PLUGIN_TEST(queues, a_timestamp_may_be_released_before_it_is_taken, "")
{
    hal_event *event;
    ASSERT_OK(hal_queue_timestamp(hal_device_queue(device), &event));
    hal_event_release(event);
    ASSERT_OK(hal_device_wait(device));
    ASSERT_EQ(counters()->timestamps, 1);
}

DEVICE_CASE(queues, indirect_counts_are_checked_like_any_range)
{
    hal_queue *queue = hal_device_queue(device);
    hal_buffer *buffer = make_filled(device, HAL_MEMORY_DEVICE, 64, 1);
    hal_dispatch_desc desc = AFFINE_DISPATCH(make_affine(device), buffer, buffer, 16, 1, 6);
    ASSERT_REFUSED(hal_queue_dispatch_indirect(queue, &desc, buffer, 56), HAL_ERROR_OUT_OF_RANGE,
                   "12 bytes at offset 56");
    ASSERT_REFUSED(hal_queue_dispatch_indirect(queue, &desc, buffer, 2), HAL_ERROR_INVALID_ARGUMENT,
                   "alignment of 4");
    ASSERT_OK(hal_queue_dispatch_indirect(queue, &desc, buffer, 52));
    ASSERT_EQ(read_word(buffer, 15), 7);
    hal_buffer_release(buffer);
    hal_pipeline_release(desc.pipeline);
}

static void queues_copies_overlap_kernels(hal_device *device)
{
    if (!(hal_device_get_info(device)->features & HAL_FEATURE_QUEUE_OVERLAP))
        cr_skip_test("the device has one queue");
    hal_queue *computing = make_queue(device), *copying = make_queue(device);
    hal_pipeline *affine = make_affine(device);
    hal_buffer *large = make_filled(device, HAL_MEMORY_DEVICE, 256 * MIB, 0);
    hal_buffer *host = make_filled(device, HAL_MEMORY_HOST, MIB, 4);
    hal_buffer *target = make_filled(device, HAL_MEMORY_DEVICE, MIB, 0);

    hal_event *computed, *copied;
    for (int i = 0; i < 1000; i++)
        ASSERT_OK(affine_on(computing, affine, large, large, 1, 1));
    ASSERT_OK(hal_queue_timestamp(computing, &computed));
    ASSERT_OK(hal_queue_flush(computing));
    ASSERT_OK(hal_queue_copy(copying, target, 0, host, 0, MIB));
    ASSERT_OK(hal_queue_timestamp(copying, &copied));
    int64_t lead;
    ASSERT_OK(hal_queue_flush(copying));
    ASSERT_OK(hal_event_elapsed(copied, computed, &lead));
    cr_assert(lead > 0, "the copy came after all the kernels");
    ASSERT_EQ(read_word(large, 0) + read_word(target, 0), 1004);

    hal_event_release(computed);
    hal_event_release(copied);
    RELEASE(large, host, target);
    hal_pipeline_release(affine);
    hal_queue_release(computing);
    hal_queue_release(copying);
}
BACKEND_TEST_ON(queues, copies_overlap_kernels, cuda)
BACKEND_TEST_ON(queues, copies_overlap_kernels, vulkan)
