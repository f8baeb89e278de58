/* Commands. All queues share one that runs in order, so there are no barriers. */
#include "backend.h"

#define NO_EVENTS 0, nullptr, nullptr

hal_status queue_create(hal_plugin_device *device, hal_plugin_queue **queue)
{
    *queue = calloc(1, sizeof **queue);
    if (!*queue)
        return FAIL_NO_MEMORY();
    (*queue)->device = device;
    return HAL_OK;
}

static void release_events(cl_event *events, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        if (events[i])
            clReleaseEvent(events[i]);
        events[i] = nullptr;
    }
}

void queue_destroy(hal_plugin_queue *queue)
{
    clFinish(queue->device->commands);
    release_events(queue->flushes, COUNT_OF(queue->flushes));
    release_events(queue->timestamps, COUNT_OF(queue->timestamps));
    free(queue);
}

void queue_native(hal_plugin_queue *queue, hal_native_queue *native)
{
    const hal_plugin_device *device = queue->device;
    *native = (hal_native_queue){{device->context, device->adapter->id, device->commands}, {}};
}

static cl_mem buffer_of(const hal_span *span)
{
    return span->block->memory->buffer;
}

hal_status queue_upload(hal_plugin_queue *queue, const hal_span *to, const hal_span *staging)
{
    return CL(clEnqueueWriteBuffer, queue->device->commands, buffer_of(to), CL_FALSE, to->offset,
              to->size, span_data(staging), NO_EVENTS);
}

hal_status queue_download(hal_plugin_queue *queue, const hal_span *staging, const hal_span *from)
{
    return CL(clEnqueueReadBuffer, queue->device->commands, buffer_of(from), CL_FALSE, from->offset,
              from->size, span_data(staging), NO_EVENTS);
}

hal_status queue_copy(hal_plugin_queue *queue, const hal_span *to, const hal_span *from)
{
    return CL(clEnqueueCopyBuffer, queue->device->commands, buffer_of(from), buffer_of(to),
              from->offset, to->offset, to->size, NO_EVENTS);
}

hal_status queue_fill(hal_plugin_queue *queue, const hal_span *to, uint32_t pattern)
{
    return CL(clEnqueueFillBuffer, queue->device->commands, buffer_of(to), &pattern, sizeof pattern,
              to->offset, to->size, NO_EVENTS);
}

hal_status queue_prefetch(hal_plugin_queue *queue, const hal_span *span, bool to_host)
{
    return CL(clEnqueueSVMMigrateMem, queue->device->commands, 1, &(const void *){span_data(span)},
              &(size_t){span->size}, to_host ? CL_MIGRATE_MEM_OBJECT_HOST : 0, NO_EVENTS);
}

/* The sub-buffers of one dispatch, which the driver keeps for as long as it needs them. */
struct parts {
    cl_mem buffers[HAL_MAX_SLOTS];
    uint32_t count;
};

static hal_status set_buffer(hal_plugin_kernel *kernel, uint32_t index, const hal_span *span,
                             struct parts *parts)
{
    /* Each cl_mem among the arguments slows a launch, even if it is there already. */
    bool repeated = kernel->portable && index > 0 && span[-1].block == span->block;
    bool present = span->size && !repeated;
    /* A driver has nothing to track for fine-grained SVM, and that needs no sub-buffer. */
    bool by_pointer = present && (span->block->flags & HAL_BLOCK_DIRECT);
    bool by_part = present && !by_pointer && span->offset;
    void *value = by_pointer ? span_data(span) : present ? buffer_of(span) : nullptr;
    if (by_part) {
        cl_int code;
        value = clCreateSubBuffer(value, 0, CL_BUFFER_CREATE_TYPE_REGION,
                                  &(cl_buffer_region){span->offset, span->size}, &code);
        TRY(api_check(code, "clCreateSubBuffer"));
        parts->buffers[parts->count++] = value;
    }
    struct argument *known = &kernel->arguments[index];
    if (known->valid && known->value == value)
        return HAL_OK;
    known->valid = false;
    TRY(by_pointer ? CL(clSetKernelArgSVMPointer, kernel->kernel, index, value)
                   : CL(clSetKernelArg, kernel->kernel, index, sizeof(cl_mem), &(cl_mem){value}));
    *known = (struct argument){value, !by_part};
    return HAL_OK;
}

static hal_status declare_reached(const hal_launch *launch)
{
    void *pointers[HAL_MAX_SLOTS];
    size_t count = 0;
    for (uint32_t i = 0; i < launch->reached_count; i++)
        if (launch->reached[i].block->memory->svm)
            pointers[count++] = launch->reached[i].block->memory->svm;
    return count ? CL(clSetKernelExecInfo, launch->kernel->kernel, CL_KERNEL_EXEC_INFO_SVM_PTRS,
                      count * sizeof *pointers, pointers)
                 : HAL_OK;
}

static hal_status enqueue(cl_command_queue commands, const hal_launch *launch, struct parts *parts)
{
    cl_kernel kernel = launch->kernel->kernel;
    const hal_span *span = launch->buffers;
    for (uint32_t i = 0; i < launch->parameter_count; i++) {
        const hal_parameter *parameter = &launch->parameters[i];
        if (parameter->kind == HAL_PARAMETER_CONSTANT)
            TRY(CL(clSetKernelArg, kernel, i, parameter->size,
                   (const char *)launch->constants + parameter->offset));
        else if (parameter->kind != HAL_PARAMETER_SHARED) /* set once, when it was checked */
            TRY(set_buffer(launch->kernel, i, span++, parts));
    }
    TRY(declare_reached(launch));
    const size_t *group = launch->kernel->group_size;
    size_t grid[3];
    for (int axis = 0; axis < 3; axis++)
        grid[axis] = group[axis] * launch->groups[axis];
    return CL(clEnqueueNDRangeKernel, commands, kernel, 3, nullptr, grid, group, NO_EVENTS);
}

hal_status queue_dispatch(hal_plugin_queue *queue, const hal_launch *launch)
{
    hal_plugin_kernel *kernel = launch->kernel;
    if (kernel->releases != queue->device->releases) {
        memset(kernel->arguments, 0, sizeof kernel->arguments);
        kernel->releases = queue->device->releases;
    }
    struct parts parts;
    parts.count = 0;
    hal_status status = enqueue(queue->device->commands, launch, &parts);
    while (parts.count > 0)
        clReleaseMemObject(parts.buffers[--parts.count]);
    return status;
}

hal_status queue_wait(hal_plugin_queue *, hal_plugin_queue *, uint64_t)
{
    /* What was flushed is ahead in the native queue already. */
    return HAL_OK;
}

static hal_status mark(hal_plugin_queue *queue, cl_event *event)
{
    release_events(event, 1);
    return CL(clEnqueueMarkerWithWaitList, queue->device->commands, 0, nullptr, event);
}

/* Profiling slows every command, so the queue that has it is made only once it is needed. */
static hal_status start_profiling(hal_plugin_device *device)
{
    TRY(CL(clFinish, device->commands));
    cl_int code;
    cl_command_queue commands = clCreateCommandQueue(device->context, device->adapter->id,
                                                     CL_QUEUE_PROFILING_ENABLE, &code);
    TRY(api_check(code, "clCreateCommandQueue"));
    device->unprofiled = device->commands;
    device->commands = commands;
    return HAL_OK;
}

hal_status queue_timestamp(hal_plugin_queue *queue, uint32_t slot)
{
    if (!queue->device->unprofiled)
        TRY(start_profiling(queue->device));
    return mark(queue, &queue->timestamps[slot]);
}

hal_status queue_read_timestamp(hal_plugin_queue *queue, uint32_t slot, uint64_t *nanoseconds)
{
    return CL(clGetEventProfilingInfo, queue->timestamps[slot], CL_PROFILING_COMMAND_END,
              sizeof *nanoseconds, nanoseconds, nullptr);
}

hal_status queue_flush(hal_plugin_queue *queue, uint64_t value)
{
    TRY(mark(queue, &queue->flushes[value % HAL_MAX_IN_FLIGHT]));
    return CL(clFlush, queue->device->commands);
}

hal_status queue_finish(hal_plugin_queue *queue)
{
    /* Its failure means that a command failed, however the driver words it. */
    return CL(clFinish, queue->device->commands) == HAL_OK ? HAL_OK : HAL_ERROR_DEVICE_LOST;
}

hal_status queue_poll(hal_plugin_queue *queue, uint64_t value, bool *finished)
{
    cl_int state;
    TRY(CL(clGetEventInfo, queue->flushes[value % HAL_MAX_IN_FLIGHT],
           CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof state, &state, nullptr));
    if (state < 0)
        return FAIL(HAL_ERROR_DEVICE_LOST, "a command ended with error %d", state);
    *finished = state == CL_COMPLETE;
    return HAL_OK;
}

hal_status queue_sleep(hal_plugin_queue *queue, uint64_t value)
{
    /* NVIDIA's waits spin. */
    if (queue->device->info->cuda_arch)
        return HAL_ERROR_UNSUPPORTED;
    return CL(clWaitForEvents, 1, &queue->flushes[value % HAL_MAX_IN_FLIGHT]);
}
