/* Sharing a device with code that is written against its native API. <hal/cuda.h>, <hal/vulkan.h>
 * and <hal/opencl.h> have typed forms of the calls that take an `api`, which is a name such as
 * "cuda". A device of another API gives HAL_ERROR_UNSUPPORTED. */
#ifndef HAL_NATIVE_H
#define HAL_NATIVE_H

#include <hal/base.h>
#include <hal/queue.h>

/* What these hold is the plugin's to say. */
typedef struct hal_native_queue {
    void *handles[6];
    uint32_t numbers[4];
} hal_native_queue;

typedef struct hal_native_memory {
    uint64_t handle; /* of the native buffer, or its address */
    uint64_t offset;
    uint64_t size;
    uint64_t backing; /* what that buffer was made over, where this is an object of its own */
} hal_native_memory;

/* The handles are borrowed, and last as long as the queue or buffer does. */
HAL_API hal_status hal_queue_native(hal_queue *queue, const char *api, hal_native_queue *native);
HAL_API hal_status hal_buffer_native(hal_buffer *buffer, const char *api,
                                     hal_native_memory *native);

/* Between these two, the calling thread may put its own work on the native queue. That work follows
 * earlier commands, later ones follow it, and it may use the listed buffers as stated. Neither call
 * waits for the device. Meanwhile this thread's commands and waits on the device are refused, and
 * other threads' calls on it block. One thread makes both calls. */
HAL_API hal_status hal_queue_begin_native(hal_queue *queue, const hal_buffer_use *uses,
                                          uint32_t use_count);
HAL_API hal_status hal_queue_end_native(hal_queue *queue);

typedef void (*hal_release_callback)(void *user);

/* Makes a buffer of kind HAL_MEMORY_DEVICE over memory that stays the caller's, and that no budget
 * is charged. Wrappers may overlap each other and libhal's own buffers. `release` may be NULL. It
 * is called once the buffer was released and the device has finished with it: from a later release
 * or wait, on that call's thread, with no lock held. A failure does not call it. */
HAL_API hal_status hal_buffer_wrap(hal_device *device, const char *api,
                                   const hal_native_memory *native, hal_release_callback release,
                                   void *user, hal_buffer **buffer);

/* Waits for the device, releases a buffer of device memory, and gives the caller its whole block to
 * free. The buffer must be that block's only owner, which HAL_BUFFER_DEDICATED ensures. */
HAL_API hal_status hal_buffer_detach(hal_buffer *buffer, const char *api,
                                     hal_native_memory *native);

#endif
