/* How far a queue has come: a timeline semaphore, or a ring of fences where there is none. */
#ifndef HAL_VULKAN_PROGRESS_H
#define HAL_VULKAN_PROGRESS_H

#include "backend.h"

struct progress {
    const hal_plugin_device *device;
    VkSemaphore timeline;
    VkFence fences[HAL_MAX_IN_FLIGHT];
    _Atomic uint64_t
        seen; /* a value that has finished, and usually the latest that was asked for */
};

/* `progress` is zeroed. */
hal_status progress_init(struct progress *progress, const hal_plugin_device *device);
void progress_destroy(struct progress *progress);

/* The fence that the submission of this value must signal, or none. */
hal_status progress_take_fence(struct progress *progress, uint64_t value, VkFence *fence);

/* Both are concurrent. */
hal_status progress_poll(struct progress *progress, uint64_t value, bool *finished);
hal_status progress_wait(struct progress *progress, uint64_t value);

#endif
