#include "sharing.h"

#include <hal/opencl.h>

#define CL(call) cr_assert((call) == CL_SUCCESS)

static cl_mem memory, upper_half;

static void allocate(hal_device *device)
{
    hal_opencl_queue opencl;
    ASSERT_OK(hal_opencl_get_queue(hal_device_queue(device), &opencl));
    cl_buffer_region region = {NATIVE_SIZE / 2, NATIVE_SIZE / 2};
    memory = clCreateBuffer(opencl.context, CL_MEM_READ_WRITE, NATIVE_SIZE, nullptr, nullptr);
    upper_half = clCreateSubBuffer(memory, 0, CL_BUFFER_CREATE_TYPE_REGION, &region, nullptr);
    cr_assert(memory && upper_half);
}

static hal_status wrap(hal_device *device, uint64_t offset, uint64_t size,
                       hal_release_callback release, void *user, hal_buffer **buffer)
{
    return offset == NATIVE_SIZE / 2
               ? hal_opencl_wrap(device, upper_half, 0, size, release, user, buffer)
               : hal_opencl_wrap(device, memory, offset, size, release, user, buffer);
}

static void free_memory(void)
{
    CL(clReleaseMemObject(upper_half));
    CL(clReleaseMemObject(memory));
}

static void copy(hal_queue *queue, hal_buffer *to, hal_buffer *from)
{
    hal_opencl_queue opencl;
    hal_opencl_buffer target, source;
    ASSERT_OK(hal_opencl_get_queue(queue, &opencl));
    ASSERT_OK(hal_opencl_get_buffer(to, &target));
    ASSERT_OK(hal_opencl_get_buffer(from, &source));
    CL(clEnqueueCopyBuffer(opencl.queue, source.buffer, target.buffer, source.offset, target.offset,
                           hal_buffer_size(from), 0, nullptr, nullptr));
}

static void drain(hal_device *device, hal_buffer *buffer)
{
    hal_opencl_queue opencl;
    hal_opencl_buffer detached;
    size_t size = hal_buffer_size(buffer);
    ASSERT_OK(hal_opencl_get_queue(hal_device_queue(device), &opencl));
    ASSERT_OK(hal_opencl_detach(buffer, &detached));
    CL(clEnqueueCopyBuffer(opencl.queue, detached.buffer, memory, detached.offset, 0, size, 0,
                           nullptr, nullptr));
    CL(clFinish(opencl.queue));
    CL(clReleaseMemObject(detached.buffer));
    if (detached.svm)
        clSVMFree(opencl.context, detached.svm);
}

static void sharing_native_objects(hal_device *device)
{
    check_sharing(device, &(struct native_api){allocate, wrap, free_memory, copy, drain});
}
BACKEND_TEST_ON(sharing, native_objects, opencl)
