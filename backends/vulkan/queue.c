/* A queue records each batch into a command buffer of its own, and submits it. */
#include "progress.h"
#include "recorder.h"

struct batch {
    struct recorder recorder;
    uint64_t value; /* that it was last opened for, or 0 */
};

struct hal_plugin_queue {
    hal_plugin_device *device;
    VkQueue native;
    struct progress progress;
    VkQueryPool timestamps;
    uint64_t flushed;
    struct recorder *open; /* of the next batch, once that has begun */

    uint32_t wait_count;
    VkSemaphore waited[HAL_MAX_QUEUES];
    uint64_t waited_values[HAL_MAX_QUEUES];

    struct batch batches[HAL_MAX_IN_FLIGHT + 1];
};

hal_status queue_create(hal_plugin_device *device, hal_plugin_queue **queue)
{
    const struct adapter *adapter = device->adapter;
    hal_plugin_queue *made = calloc(1, sizeof *made);
    if (!made)
        return FAIL_NO_MEMORY();
    hal_status status = progress_init(&made->progress, device);
    if (status != HAL_OK) {
        free(made);
        return status;
    }
    made->device = device;
    vkGetDeviceQueue(device->handle, adapter->family, device->queues_made++ % adapter->queue_count,
                     &made->native);
    *queue = made;
    return HAL_OK;
}

void queue_destroy(hal_plugin_queue *queue)
{
    VkDevice device = queue->device->handle;
    /* Not just this queue: another may be waiting for its semaphore. */
    vkDeviceWaitIdle(device);
    for (size_t i = 0; i < COUNT_OF(queue->batches); i++)
        recorder_destroy(&queue->batches[i].recorder);
    vkDestroyQueryPool(device, queue->timestamps, nullptr);
    progress_destroy(&queue->progress);
    free(queue);
}

void queue_native(hal_plugin_queue *queue, hal_native_queue *native)
{
    const hal_plugin_device *device = queue->device;
    *native = (hal_native_queue){
        {device->backend->instance, device->adapter->physical, device->handle, queue->native},
        {device->adapter->family}};
}

/* Takes the first one that has finished, so that few are made, and stay in the caches. */
static hal_status open_batch(hal_plugin_queue *queue)
{
    if (queue->open)
        return HAL_OK;
    uint64_t seen = queue->progress.seen;
    struct batch *batch = queue->batches;
    while (batch->value > seen && batch->value + HAL_MAX_IN_FLIGHT > queue->flushed)
        batch++;
    TRY(recorder_begin(&batch->recorder, queue->device, VK_COMMAND_BUFFER_LEVEL_PRIMARY));
    batch->value = queue->flushed + 1;
    queue->open = &batch->recorder;
    return HAL_OK;
}

hal_status queue_barrier(hal_plugin_queue *queue, uint32_t before, uint32_t after)
{
    TRY(open_batch(queue));
    record_barrier(queue->open, before, after);
    /* Such a barrier follows native work, which may have written anything. */
    queue->open->writes_for_host |= after == HAL_STAGE_BOTH;
    return HAL_OK;
}

hal_status queue_copy(hal_plugin_queue *queue, const hal_span *to, const hal_span *from)
{
    TRY(open_batch(queue));
    record_copy(queue->open, to, from);
    return HAL_OK;
}

hal_status queue_fill(hal_plugin_queue *queue, const hal_span *to, uint32_t pattern)
{
    TRY(open_batch(queue));
    record_fill(queue->open, to, pattern);
    return HAL_OK;
}

hal_status queue_dispatch_indirect(hal_plugin_queue *queue, const hal_launch *launch,
                                   const hal_span *groups)
{
    TRY(open_batch(queue));
    return record_dispatch(queue->open, launch, groups);
}

hal_status queue_dispatch(hal_plugin_queue *queue, const hal_launch *launch)
{
    return queue_dispatch_indirect(queue, launch, nullptr);
}

hal_status queue_launch_graph(hal_plugin_queue *queue, hal_plugin_graph *graph)
{
    TRY(open_batch(queue));
    record_graph(queue->open, graph);
    return HAL_OK;
}

hal_status queue_wait(hal_plugin_queue *queue, hal_plugin_queue *other, uint64_t value)
{
    if (queue->native == other->native)
        return queue_barrier(queue, HAL_STAGE_BOTH, HAL_STAGE_BOTH);
    uint32_t i = 0;
    while (i < queue->wait_count && queue->waited[i] != other->progress.timeline)
        i++;
    if (i == queue->wait_count || value > queue->waited_values[i])
        queue->waited_values[i] = value;
    queue->waited[i] = other->progress.timeline;
    queue->wait_count += i == queue->wait_count;
    return HAL_OK;
}

hal_status queue_timestamp(hal_plugin_queue *queue, uint32_t slot)
{
    VkQueryPoolCreateInfo info = {TYPE(QUERY_POOL_CREATE_INFO),
                                  .queryType = VK_QUERY_TYPE_TIMESTAMP,
                                  .queryCount = HAL_MAX_TIMESTAMPS};
    if (!queue->timestamps)
        TRY(VK(vkCreateQueryPool, queue->device->handle, &info, nullptr, &queue->timestamps));
    TRY(open_batch(queue));
    record_timestamp(queue->open, queue->timestamps, slot);
    return HAL_OK;
}

hal_status queue_read_timestamp(hal_plugin_queue *queue, uint32_t slot, uint64_t *nanoseconds)
{
    hal_plugin_device *device = queue->device;
    uint64_t ticks;
    TRY(VK(vkGetQueryPoolResults, device->handle, queue->timestamps, slot, 1, sizeof ticks, &ticks,
           sizeof ticks, VK_QUERY_RESULT_64_BIT | VK_QUERY_RESULT_WAIT_BIT));
    /* A counter of fewer than 64 bits wraps, so each reading is placed nearest to the last one. */
    unsigned unused = 64 - device->adapter->timestamp_bits;
    int64_t step = (int64_t)((ticks - device->ticks) << unused) >> unused;
    device->ticks = device->ticks ? device->ticks + (uint64_t)step : ticks;
    *nanoseconds = (uint64_t)((long double)device->ticks * device->adapter->limits.timestampPeriod);
    return HAL_OK;
}

static hal_status submit(hal_plugin_queue *queue, uint64_t value, VkFence fence)
{
    VkPipelineStageFlags stages[HAL_MAX_QUEUES];
    for (uint32_t i = 0; i < queue->wait_count; i++)
        stages[i] = VK_PIPELINE_STAGE_ALL_COMMANDS_BIT;
    VkTimelineSemaphoreSubmitInfo values = {
        TYPE(TIMELINE_SEMAPHORE_SUBMIT_INFO),
        .waitSemaphoreValueCount = queue->wait_count,
        .pWaitSemaphoreValues = queue->waited_values,
        .signalSemaphoreValueCount = 1,
        .pSignalSemaphoreValues = &value,
    };
    VkSubmitInfo info = {
        TYPE(SUBMIT_INFO),
        .pNext = queue->progress.timeline ? &values : nullptr,
        .waitSemaphoreCount = queue->wait_count,
        .pWaitSemaphores = queue->waited,
        .pWaitDstStageMask = stages,
        .commandBufferCount = 1,
        .pCommandBuffers = &queue->open->commands,
        .signalSemaphoreCount = queue->progress.timeline != VK_NULL_HANDLE,
        .pSignalSemaphores = &queue->progress.timeline,
    };
    record_host_barrier(queue->open);
    TRY(recorder_end(queue->open));
    return VK(vkQueueSubmit, queue->native, 1, &info, fence);
}

hal_status queue_flush(hal_plugin_queue *queue, uint64_t value)
{
    VkFence fence;
    TRY(open_batch(queue));
    TRY(progress_take_fence(&queue->progress, value, &fence));
    /* A command buffer that has ended takes no more, so its commands cannot be tried again. */
    if (submit(queue, value, fence) != HAL_OK)
        return HAL_ERROR_DEVICE_LOST;
    queue->flushed = value;
    queue->open = nullptr;
    queue->wait_count = 0;
    /* While the device is busy, this costs nothing. If it fails, the next command tries again. */
    open_batch(queue);
    return HAL_OK;
}

hal_status queue_poll(hal_plugin_queue *queue, uint64_t value, bool *finished)
{
    return progress_poll(&queue->progress, value, finished);
}

hal_status queue_sleep(hal_plugin_queue *queue, uint64_t value)
{
    return progress_wait(&queue->progress, value);
}
