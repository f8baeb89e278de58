/* <hal/native.h> in Vulkan's types. Native work is submitted to `queue` between the begin and end
 * calls, and libhal's barriers around it cover the compute and transfer stages. */
#ifndef HAL_VULKAN_H
#define HAL_VULKAN_H

#include <hal/hal.h>
#include <string.h>
#include <vulkan/vulkan.h>

/* The usage that a wrapped VkBuffer needs, and a uniform buffer's too if it is bound as one. */
#define HAL_VULKAN_USAGE                                                                           \
    (VK_BUFFER_USAGE_STORAGE_BUFFER_BIT | VK_BUFFER_USAGE_TRANSFER_SRC_BIT |                       \
     VK_BUFFER_USAGE_TRANSFER_DST_BIT)

typedef struct hal_vulkan_queue {
    VkInstance instance;
    VkPhysicalDevice physical_device;
    VkDevice device;
    VkQueue queue;
    uint32_t family;
} hal_vulkan_queue;

typedef struct hal_vulkan_buffer {
    VkBuffer buffer;
    VkDeviceMemory memory; /* that `buffer` is bound to; none for a wrapper */
    VkDeviceSize offset;   /* in `buffer` */
} hal_vulkan_buffer;

/* For a device, give its default queue. */
static inline hal_status hal_vulkan_get_queue(hal_queue *queue, hal_vulkan_queue *vulkan)
{
    hal_native_queue native;
    hal_status status = hal_queue_native(queue, "vulkan", &native);
    vulkan->instance = (VkInstance)native.handles[0];
    vulkan->physical_device = (VkPhysicalDevice)native.handles[1];
    vulkan->device = (VkDevice)native.handles[2];
    vulkan->queue = (VkQueue)native.handles[3];
    vulkan->family = native.numbers[0];
    return status;
}

static inline hal_vulkan_buffer hal_vulkan_buffer_from(const hal_native_memory *native)
{
    hal_vulkan_buffer vulkan;
    memcpy(&vulkan.buffer, &native->handle, sizeof native->handle);
    memcpy(&vulkan.memory, &native->backing, sizeof native->backing);
    vulkan.offset = native->offset;
    return vulkan;
}

static inline hal_status hal_vulkan_get_buffer(hal_buffer *buffer, hal_vulkan_buffer *vulkan)
{
    hal_native_memory native;
    hal_status status = hal_buffer_native(buffer, "vulkan", &native);
    *vulkan = hal_vulkan_buffer_from(&native);
    return status;
}

/* `given` belongs to the device's VkDevice. Hazards go by the VkBuffer, so two that are bound to
 * the same memory are not seen to overlap. */
static inline hal_status hal_vulkan_wrap(hal_device *device, VkBuffer given, VkDeviceSize offset,
                                         VkDeviceSize size, hal_release_callback release,
                                         void *user, hal_buffer **buffer)
{
    hal_native_memory native = {(uint64_t)given, offset, size, 0};
    return hal_buffer_wrap(device, "vulkan", &native, release, user, buffer);
}

/* Destroy the buffer and free the memory before the device is closed. */
static inline hal_status hal_vulkan_detach(hal_buffer *buffer, hal_vulkan_buffer *vulkan)
{
    hal_native_memory native;
    hal_status status = hal_buffer_detach(buffer, "vulkan", &native);
    *vulkan = hal_vulkan_buffer_from(&native);
    return status;
}

#endif
