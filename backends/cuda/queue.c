/* Commands. A queue is a stream, which runs in order, so there are no barriers. */
#include "backend.h"

/* A float of milliseconds is still exact to 60 ns at this distance from the anchor. */
#define ANCHOR_LIFE_MS 1000.0f

/* An earlier timestamp of another queue may be read later, and must not fall below 0. */
#define FIRST_TIME (UINT64_C(1) << 50)
/* A tenth of a millisecond or so. A stream that has failed never writes its mark. */
#define LOOKS_AT_MARK 200'000

static hal_status start(hal_plugin_queue *queue)
{
    void *pinned;
    TRY(CU(MemHostAlloc, &pinned, sizeof *queue->last_mark, CU_MEMHOSTALLOC_DEVICEMAP));
    queue->last_mark = pinned;
    *queue->last_mark = 0;
    hal_status status = CU(StreamCreate, &queue->stream, CU_STREAM_NON_BLOCKING);
    if (status != HAL_OK)
        cu.MemFreeHost(pinned);
    return status;
}

hal_status queue_create(hal_plugin_device *device, hal_plugin_queue **queue)
{
    IN_CONTEXT(device);
    hal_plugin_queue *made = calloc(1, sizeof *made);
    if (!made)
        return FAIL_NO_MEMORY();
    made->device = device;
    hal_status status = start(made);
    if (status == HAL_OK)
        *queue = made;
    else
        free(made);
    return status;
}

static void destroy_events(CUevent *events, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (events[i])
            cu.EventDestroy(events[i]);
}

void queue_destroy(hal_plugin_queue *queue)
{
    IN_CONTEXT(queue->device);
    cu.StreamSynchronize(queue->stream);
    destroy_events(queue->flushes, COUNT_OF(queue->flushes));
    destroy_events(queue->timestamps, COUNT_OF(queue->timestamps));
    cu.StreamDestroy(queue->stream);
    cu.MemFreeHost((void *)queue->last_mark);
    free(queue);
}

void queue_native(hal_plugin_queue *queue, hal_native_queue *native)
{
    native->handles[0] = queue->device->context;
    native->handles[1] = queue->stream;
    native->numbers[0] = (uint32_t)queue->device->adapter->id;
}

hal_status queue_copy(hal_plugin_queue *queue, const hal_span *to, const hal_span *from)
{
    IN_CONTEXT(queue->device);
    return CU(MemcpyAsync, span_address(to), span_address(from), to->size, queue->stream);
}

hal_status queue_fill(hal_plugin_queue *queue, const hal_span *to, uint32_t pattern)
{
    IN_CONTEXT(queue->device);
    return CU(MemsetD32Async, span_address(to), pattern, to->size / 4, queue->stream);
}

hal_status queue_prefetch(hal_plugin_queue *queue, const hal_span *span, bool to_host)
{
    IN_CONTEXT(queue->device);
    return CU(MemPrefetchAsync, span_address(span), span->size,
              to_host ? CU_DEVICE_CPU : queue->device->adapter->id, queue->stream);
}

hal_status queue_dispatch(hal_plugin_queue *queue, const hal_launch *launch)
{
    IN_CONTEXT(queue->device);
    TRY(attach_for_kernels(queue->device));
    struct arguments arguments;
    kernel_arguments(launch, &arguments);
    const CUDA_KERNEL_NODE_PARAMS_v2 *node = &arguments.node;
    return CU(LaunchKernel, node->func, node->gridDimX, node->gridDimY, node->gridDimZ,
              node->blockDimX, node->blockDimY, node->blockDimZ, node->sharedMemBytes,
              queue->stream, node->kernelParams, nullptr);
}

hal_status queue_wait(hal_plugin_queue *queue, hal_plugin_queue *other, uint64_t value)
{
    IN_CONTEXT(queue->device);
    return CU(StreamWaitEvent, queue->stream, other->flushes[value % HAL_MAX_IN_FLIGHT], 0);
}

static hal_status mark(hal_plugin_queue *queue, CUevent *event, CUevent_flags flags)
{
    IN_CONTEXT(queue->device);
    if (!*event)
        TRY(CU(EventCreate, event, flags));
    return CU(EventRecord, *event, queue->stream);
}

hal_status queue_timestamp(hal_plugin_queue *queue, uint32_t slot)
{
    return mark(queue, &queue->timestamps[slot], CU_EVENT_DEFAULT);
}

hal_status queue_read_timestamp(hal_plugin_queue *queue, uint32_t slot, uint64_t *nanoseconds)
{
    hal_plugin_device *device = queue->device;
    IN_CONTEXT(device);
    CUevent anchor = device->anchor, *event = &queue->timestamps[slot];
    float elapsed = 0;
    if (anchor)
        TRY(CU(EventElapsedTime, &elapsed, anchor, *event));
    *nanoseconds = anchor ? device->anchor_time + (uint64_t)(int64_t)(elapsed * 1e6) : FIRST_TIME;
    if (!anchor || elapsed > ANCHOR_LIFE_MS) {
        device->anchor = *event;
        device->anchor_time = *nanoseconds;
        *event = anchor;
    }
    return HAL_OK;
}

hal_status queue_flush(hal_plugin_queue *queue, uint64_t value)
{
    return mark(queue, &queue->flushes[value % HAL_MAX_IN_FLIGHT], CU_EVENT_DISABLE_TIMING);
}

/* The write follows a fence, and shows sooner than the driver's own wait returns. Another thread's
 * later number is as good, since it was taken after these commands were issued. */
static bool reaches_mark(hal_plugin_queue *queue)
{
    uint32_t number = ++queue->mark_count;
    if (cu.StreamWriteValue32(queue->stream, (uintptr_t)queue->last_mark, number,
                              CU_STREAM_WRITE_VALUE_DEFAULT) != CUDA_SUCCESS)
        return false;
    for (int look = 0; look < LOOKS_AT_MARK; look++)
        if ((int32_t)(*queue->last_mark - number) >= 0)
            return true;
    return false;
}

hal_status queue_finish(hal_plugin_queue *queue)
{
    IN_CONTEXT(queue->device);
    /* Without concurrent access, the driver must see kernels end before the host touches managed
     * memory. */
    if (queue->device->adapter->concurrent_managed && reaches_mark(queue))
        return HAL_OK;
    return CU(StreamSynchronize, queue->stream);
}

hal_status queue_poll(hal_plugin_queue *queue, uint64_t value, bool *finished)
{
    CUresult result = cu.EventQuery(queue->flushes[value % HAL_MAX_IN_FLIGHT]);
    *finished = result == CUDA_SUCCESS;
    return result == CUDA_ERROR_NOT_READY ? HAL_OK : api_check(result, "cuEventQuery");
}
