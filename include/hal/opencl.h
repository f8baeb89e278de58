/* <hal/native.h> in OpenCL's types. */
#ifndef HAL_OPENCL_H
#define HAL_OPENCL_H

#ifndef CL_TARGET_OPENCL_VERSION
#define CL_TARGET_OPENCL_VERSION 300
#endif
#include <CL/cl.h>
#include <hal/hal.h>
#include <string.h>

typedef struct hal_opencl_queue {
    cl_context context;
    cl_device_id device;
    cl_command_queue queue; /* another takes over at the first timestamp: ask after each begin */
} hal_opencl_queue;

typedef struct hal_opencl_buffer {
    cl_mem buffer;
    void *svm; /* the allocation that `buffer` was made over, or NULL */
    size_t offset;
} hal_opencl_buffer;

/* For a device, give its default queue. */
static inline hal_status hal_opencl_get_queue(hal_queue *queue, hal_opencl_queue *opencl)
{
    hal_native_queue native;
    hal_status status = hal_queue_native(queue, "opencl", &native);
    opencl->context = (cl_context)native.handles[0];
    opencl->device = (cl_device_id)native.handles[1];
    opencl->queue = (cl_command_queue)native.handles[2];
    return status;
}

static inline hal_opencl_buffer hal_opencl_buffer_from(const hal_native_memory *native)
{
    uintptr_t buffer = (uintptr_t)native->handle, svm = (uintptr_t)native->backing;
    hal_opencl_buffer opencl;
    memcpy(&opencl.buffer, &buffer, sizeof buffer);
    memcpy(&opencl.svm, &svm, sizeof svm);
    opencl.offset = (size_t)native->offset;
    return opencl;
}

static inline hal_status hal_opencl_get_buffer(hal_buffer *buffer, hal_opencl_buffer *opencl)
{
    hal_native_memory native;
    hal_status status = hal_buffer_native(buffer, "opencl", &native);
    *opencl = hal_opencl_buffer_from(&native);
    return status;
}

/* `given` belongs to the device's context, and may be a sub-buffer. */
static inline hal_status hal_opencl_wrap(hal_device *device, cl_mem given, size_t offset,
                                         size_t size, hal_release_callback release, void *user,
                                         hal_buffer **buffer)
{
    hal_native_memory native = {(uintptr_t)given, offset, size, 0};
    return hal_buffer_wrap(device, "opencl", &native, release, user, buffer);
}

/* Release the cl_mem, then give `svm`, if there is one, to clSVMFree(). */
static inline hal_status hal_opencl_detach(hal_buffer *buffer, hal_opencl_buffer *opencl)
{
    hal_native_memory native;
    hal_status status = hal_buffer_detach(buffer, "opencl", &native);
    *opencl = hal_opencl_buffer_from(&native);
    return status;
}

#endif
