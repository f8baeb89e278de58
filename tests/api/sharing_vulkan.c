#include "sharing.h"

#include <hal/vulkan.h>

#define VK(call) cr_assert((call) == VK_SUCCESS)
#define INFO(type, name, ...) &(type){.sType = VK_STRUCTURE_TYPE_##name, __VA_ARGS__}

static hal_vulkan_queue vulkan;
static hal_vulkan_buffer own;
static VkCommandPool pool;

static void allocate(hal_device *device)
{
    ASSERT_OK(hal_vulkan_get_queue(hal_device_queue(device), &vulkan));
    VkDevice handle = vulkan.device;
    VK(vkCreateCommandPool(
        handle,
        INFO(VkCommandPoolCreateInfo, COMMAND_POOL_CREATE_INFO, .queueFamilyIndex = vulkan.family),
        nullptr, &pool));
    VK(vkCreateBuffer(handle,
                      INFO(VkBufferCreateInfo, BUFFER_CREATE_INFO, .size = NATIVE_SIZE,
                           .usage = HAL_VULKAN_USAGE),
                      nullptr, &own.buffer));
    VkMemoryRequirements needs;
    vkGetBufferMemoryRequirements(handle, own.buffer, &needs);
    uint32_t type = (uint32_t)__builtin_ctz(needs.memoryTypeBits);
    VK(vkAllocateMemory(handle,
                        INFO(VkMemoryAllocateInfo, MEMORY_ALLOCATE_INFO,
                             .allocationSize = needs.size, .memoryTypeIndex = type),
                        nullptr, &own.memory));
    VK(vkBindBufferMemory(handle, own.buffer, own.memory, 0));
}

static hal_status wrap(hal_device *device, uint64_t offset, uint64_t size,
                       hal_release_callback release, void *user, hal_buffer **buffer)
{
    return hal_vulkan_wrap(device, own.buffer, offset, size, release, user, buffer);
}

static void destroy(hal_vulkan_buffer buffer)
{
    vkDestroyBuffer(vulkan.device, buffer.buffer, nullptr);
    vkFreeMemory(vulkan.device, buffer.memory, nullptr);
}

static void free_memory(void)
{
    destroy(own);
    vkDestroyCommandPool(vulkan.device, pool, nullptr);
}

static void submit_copy(hal_vulkan_buffer to, hal_vulkan_buffer from, uint64_t size)
{
    VkCommandBuffer commands;
    VK(vkAllocateCommandBuffers(vulkan.device,
                                INFO(VkCommandBufferAllocateInfo, COMMAND_BUFFER_ALLOCATE_INFO,
                                     .commandPool = pool, .commandBufferCount = 1),
                                &commands));
    VK(vkBeginCommandBuffer(commands,
                            INFO(VkCommandBufferBeginInfo, COMMAND_BUFFER_BEGIN_INFO, .flags = 0)));
    vkCmdCopyBuffer(commands, from.buffer, to.buffer, 1,
                    &(VkBufferCopy){from.offset, to.offset, size});
    VK(vkEndCommandBuffer(commands));
    VK(vkQueueSubmit(
        vulkan.queue, 1,
        INFO(VkSubmitInfo, SUBMIT_INFO, .commandBufferCount = 1, .pCommandBuffers = &commands),
        VK_NULL_HANDLE));
}

static void copy(hal_queue *queue, hal_buffer *to, hal_buffer *from)
{
    hal_vulkan_buffer target, source;
    ASSERT_OK(hal_vulkan_get_queue(queue, &vulkan));
    ASSERT_OK(hal_vulkan_get_buffer(to, &target));
    ASSERT_OK(hal_vulkan_get_buffer(from, &source));
    submit_copy(target, source, hal_buffer_size(from));
}

static void drain(hal_device *device, hal_buffer *buffer)
{
    hal_queue *queue = hal_device_queue(device);
    hal_vulkan_buffer detached;
    uint64_t size = hal_buffer_size(buffer);
    ASSERT_OK(hal_vulkan_detach(buffer, &detached));
    ASSERT_OK(hal_queue_begin_native(queue, nullptr, 0));
    submit_copy(own, detached, size);
    ASSERT_OK(hal_queue_end_native(queue));
    ASSERT_OK(hal_queue_wait(queue));
    destroy(detached);
}

static void sharing_native_objects(hal_device *device)
{
    check_sharing(device, &(struct native_api){allocate, wrap, free_memory, copy, drain});
}
BACKEND_TEST_ON(sharing, native_objects, vulkan)
