#include "sharing.h"

#include <dlfcn.h>
#include <hal/cuda.h>

#define TEXT_OF(name) #name
/* The driver is loaded, not linked, so that this program starts without it. */
#define CU(name, ...)                                                                              \
    cr_assert(((typeof(name) *)dlsym(dlopen("libcuda.so.1", RTLD_NOW), TEXT_OF(name)))(            \
                  __VA_ARGS__) == CUDA_SUCCESS)

static CUdeviceptr memory;

static void allocate(hal_device *device)
{
    hal_cuda_queue cuda;
    CUcontext before;
    ASSERT_OK(hal_cuda_get_queue(hal_device_queue(device), &cuda));
    CU(cuCtxGetCurrent, &before);
    cr_assert_null(before, "libhal left its context current");
    CU(cuCtxSetCurrent, cuda.context);
    CU(cuMemAlloc, &memory, NATIVE_SIZE);

    hal_buffer *buffer;
    ASSERT_REFUSED(hal_cuda_wrap(device, (uintptr_t)&cuda, 4, nullptr, nullptr, &buffer),
                   HAL_ERROR_INVALID_ARGUMENT, "no address that CUDA knows");
}

static hal_status wrap(hal_device *device, uint64_t offset, uint64_t size,
                       hal_release_callback release, void *user, hal_buffer **buffer)
{
    return hal_cuda_wrap(device, memory + offset, size, release, user, buffer);
}

static void free_memory(void)
{
    CU(cuMemFree, memory);
}

static void copy(hal_queue *queue, hal_buffer *to, hal_buffer *from)
{
    hal_cuda_queue cuda;
    CUdeviceptr target, source;
    ASSERT_OK(hal_cuda_get_queue(queue, &cuda));
    ASSERT_OK(hal_cuda_get_buffer(to, &target));
    ASSERT_OK(hal_cuda_get_buffer(from, &source));
    CU(cuMemcpyAsync, target, source, hal_buffer_size(from), cuda.stream);
}

static void drain(hal_device *, hal_buffer *buffer)
{
    uint64_t size = hal_buffer_size(buffer), offset;
    CUdeviceptr allocation;
    ASSERT_OK(hal_cuda_detach(buffer, &allocation, &offset));
    CU(cuMemcpyAsync, memory, allocation + offset, size, nullptr);
    CU(cuStreamSynchronize, nullptr);
    CU(cuMemFree, allocation);
}

static void sharing_native_objects(hal_device *device)
{
    check_sharing(device, &(struct native_api){allocate, wrap, free_memory, copy, drain});
}
BACKEND_TEST_ON(sharing, native_objects, cuda)
