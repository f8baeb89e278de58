/* Failures of the plugin, and of the device. */
#include "job.h"

#include <pthread.h>
#include <unistd.h>

TestSuite(faults, .init = test_isolate);

static void arm(uint64_t step)
{
    counters()->calls_to_failure = step;
}

static bool disarm(void)
{
    return atomic_exchange(&counters()->calls_to_failure, 0) == 0;
}

static void fail_each_plugin_call(hal_status status)
{
    plugin_choose("with_graphs");
    counters()->failure = status;
    cr_assert(fail_each_step(&(struct fault){arm, disarm, status}) > 100);
}

Test(faults, each_plugin_call_runs_out_of_memory)
{
    fail_each_plugin_call(HAL_ERROR_OUT_OF_MEMORY);
}

Test(faults, each_plugin_call_fails)
{
    fail_each_plugin_call(HAL_ERROR_DRIVER);
}

Test(faults, each_plugin_call_loses_the_device)
{
    fail_each_plugin_call(HAL_ERROR_DEVICE_LOST);
}

static void *wait_long(void *event)
{
    return hal_event_wait(event, 100000000000) == HAL_ERROR_DEVICE_LOST ? event : nullptr;
}

PLUGIN_TEST(faults, a_loss_wakes_every_waiter_and_delivers_nothing, "")
{
    hal_queue *queue = hal_device_queue(device);
    hal_buffer *buffer = make_filled(device, HAL_MEMORY_DEVICE, 4, 5);
    uint32_t word = 1;
    hal_event *event;
    ASSERT_OK(hal_queue_download(queue, buffer, 0, &word, sizeof word));
    ASSERT_OK(hal_queue_event(queue, &event));
    pthread_t threads[8];
    for (size_t i = 0; i < COUNT_OF(threads); i++)
        cr_assert(pthread_create(&threads[i], nullptr, wait_long, event) == 0);
    usleep(10000);
    counters()->failure = HAL_ERROR_DEVICE_LOST;
    arm(1);
    for (size_t i = 0; i < COUNT_OF(threads); i++) {
        void *woke;
        pthread_join(threads[i], &woke);
        cr_assert(woke);
    }
    hal_buffer *another;
    ASSERT_REFUSED(hal_device_buffer(device, 4, &another), HAL_ERROR_DEVICE_LOST, "made to fail");
    hal_event_release(event);
    hal_buffer_release(buffer);
    ASSERT_EQ(word, 1);
}

static void trap_after(hal_device *device, int harmless_runs)
{
    static const char ptx[] = ".version 6.0\n.target sm_50\n.address_size 64\n"
                              ".visible .entry fault(.param .u64 to, .param .u32 traps) {\n"
                              ".reg .u32 given; .reg .pred p; ld.param.u32 given, [traps];\n"
                              "setp.ne.u32 p, given, 0; @p trap; ret; }\n";
    hal_queue *queue = hal_device_queue(device);
    hal_buffer *buffer = make_filled(device, HAL_MEMORY_DEVICE, 4 * MIB, 5), *another;
    uint32_t traps = 0, word = 1;
    hal_dispatch_desc desc = {
        .buffers = &buffer, .buffer_count = 1, .push = &traps, .push_size = sizeof traps};
    hal_argument arguments[] = {{}, {.kind = HAL_ARGUMENT_SCALAR, .size = sizeof traps}};
    desc.pipeline = make_pipeline(device, (hal_pipeline_desc){.code = ptx,
                                                              .format = HAL_FORMAT_PTX,
                                                              .entry = "fault",
                                                              .arguments = arguments,
                                                              .argument_count = COUNT_OF(arguments),
                                                              .group_size = {1}});
    for (int run = 0; run < harmless_runs; run++) {
        uint32_t seen = 0;
        ASSERT_OK(hal_queue_dispatch(queue, &desc, 1, 1, 1));
        ASSERT_OK(hal_download(buffer, &seen, sizeof seen));
        ASSERT_EQ(seen, 5);
    }
    traps = 1;
    ASSERT_OK(hal_queue_dispatch(queue, &desc, 1, 1, 1));
    ASSERT_REFUSED(hal_download(buffer, &word, sizeof word), HAL_ERROR_DEVICE_LOST, "CUDA_ERROR_");
    ASSERT_EQ(word, 1);
    ASSERT_REFUSED(hal_queue_wait(queue), HAL_ERROR_DEVICE_LOST, "the device is lost");
    ASSERT_REFUSED(hal_device_buffer(device, 4, &another), HAL_ERROR_DEVICE_LOST, "is lost");
    hal_buffer_release(buffer);
    hal_pipeline_release(desc.pipeline);
}

static void faults_a_kernel_that_traps(hal_device *device)
{
    trap_after(device, 0);
}
BACKEND_TEST_ON(faults, a_kernel_that_traps, cuda)

/* By then the batch is a graph, and is waited for in the quick way. */
static void faults_a_kernel_that_traps_in_a_loop(hal_device *device)
{
    trap_after(device, 100);
}
BACKEND_TEST_ON(faults, a_kernel_that_traps_in_a_loop, cuda)
