/* <hal/native.h> in CUDA's types. The context is the device's primary one, which the runtime API
 * and its libraries use too. */
#ifndef HAL_CUDA_H
#define HAL_CUDA_H

#include <cuda.h>
#include <hal/hal.h>

typedef struct hal_cuda_queue {
    CUcontext context;
    CUstream stream;
    CUdevice device;
} hal_cuda_queue;

/* For a device, give its default queue. */
static inline hal_status hal_cuda_get_queue(hal_queue *queue, hal_cuda_queue *cuda)
{
    hal_native_queue native;
    hal_status status = hal_queue_native(queue, "cuda", &native);
    cuda->context = (CUcontext)native.handles[0];
    cuda->stream = (CUstream)native.handles[1];
    cuda->device = (CUdevice)native.numbers[0];
    return status;
}

/* The address of the buffer's first byte. */
static inline hal_status hal_cuda_get_buffer(hal_buffer *buffer, CUdeviceptr *address)
{
    hal_native_memory native;
    hal_status status = hal_buffer_native(buffer, "cuda", &native);
    *address = native.handle + native.offset;
    return status;
}

static inline hal_status hal_cuda_wrap(hal_device *device, CUdeviceptr address, uint64_t size,
                                       hal_release_callback release, void *user,
                                       hal_buffer **buffer)
{
    hal_native_memory native = {address, 0, size, 0};
    return hal_buffer_wrap(device, "cuda", &native, release, user, buffer);
}

/* The bytes lie at `offset` of `allocation`, which is for cuMemFree(). It lasts as long as the
 * context, so retain that or keep the device open. */
static inline hal_status hal_cuda_detach(hal_buffer *buffer, CUdeviceptr *allocation,
                                         uint64_t *offset)
{
    hal_native_memory native;
    hal_status status = hal_buffer_detach(buffer, "cuda", &native);
    *allocation = native.handle;
    *offset = native.offset;
    return status;
}

#endif
