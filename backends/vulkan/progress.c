#include "progress.h"

#include <stdatomic.h>

hal_status progress_init(struct progress *progress, const hal_plugin_device *device)
{
    progress->device = device;
    VkSemaphoreCreateInfo info = {
        TYPE(SEMAPHORE_CREATE_INFO),
        .pNext = &(VkSemaphoreTypeCreateInfo){TYPE(SEMAPHORE_TYPE_CREATE_INFO),
                                              .semaphoreType = VK_SEMAPHORE_TYPE_TIMELINE},
    };
    return device->adapter->features.timeline.timelineSemaphore
               ? VK(vkCreateSemaphore, device->handle, &info, nullptr, &progress->timeline)
               : HAL_OK;
}

void progress_destroy(struct progress *progress)
{
    VkDevice device = progress->device->handle;
    for (size_t i = 0; i < COUNT_OF(progress->fences); i++)
        vkDestroyFence(device, progress->fences[i], nullptr);
    vkDestroySemaphore(device, progress->timeline, nullptr);
}

static VkFence *fence_of(struct progress *progress, uint64_t value)
{
    return &progress->fences[value % HAL_MAX_IN_FLIGHT];
}

hal_status progress_take_fence(struct progress *progress, uint64_t value, VkFence *fence)
{
    VkDevice device = progress->device->handle;
    VkFence *slot = fence_of(progress, value);
    if (*slot) {
        /* The core may have seen only a later batch finish, and this fence must not be pending. */
        TRY(progress_wait(progress, value - HAL_MAX_IN_FLIGHT));
        TRY(VK(vkResetFences, device, 1, slot));
    } else if (!progress->timeline) {
        TRY(VK(vkCreateFence, device, &(VkFenceCreateInfo){TYPE(FENCE_CREATE_INFO)}, nullptr,
               slot));
    }
    *fence = *slot;
    return HAL_OK;
}

hal_status progress_poll(struct progress *progress, uint64_t value, bool *finished)
{
    const hal_plugin_device *device = progress->device;
    if (progress->timeline) {
        uint64_t reached;
        TRY(VK(device->vk.GetSemaphoreCounterValueKHR, device->handle, progress->timeline,
               &reached));
        /* No batch signals this, but a driver may, to wake the waiters of a lost device. */
        if (reached == UINT64_MAX)
            return api_fail(VK_ERROR_DEVICE_LOST, "vkGetSemaphoreCounterValueKHR");
        *finished = reached >= value;
    } else {
        VkResult result = vkGetFenceStatus(device->handle, *fence_of(progress, value));
        TRY(api_check(result, "vkGetFenceStatus"));
        *finished = result == VK_SUCCESS;
    }
    if (*finished)
        atomic_store_explicit(&progress->seen, value, memory_order_release);
    return HAL_OK;
}

hal_status progress_wait(struct progress *progress, uint64_t value)
{
    const hal_plugin_device *device = progress->device;
    VkSemaphoreWaitInfo info = {TYPE(SEMAPHORE_WAIT_INFO), .semaphoreCount = 1,
                                .pSemaphores = &progress->timeline, .pValues = &value};
    TRY(progress->timeline ? VK(device->vk.WaitSemaphoresKHR, device->handle, &info, UINT64_MAX)
                           : VK(vkWaitForFences, device->handle, 1, fence_of(progress, value),
                                VK_TRUE, UINT64_MAX));
    return progress_poll(progress, value, &(bool){});
}
