/* Vulkan's headers, its errors as libhal's, and the entries that are looked up at run time. */
#ifndef HAL_VULKAN_API_H
#define HAL_VULKAN_API_H

#include "common.h"

#include <vulkan/vulkan.h>

/* Those of extensions, and those that are called often enough to skip the loader's trampoline. */
#define DEVICE_FUNCTIONS(X)                                                                        \
    X(CmdBindPipeline)                                                                             \
    X(CmdDispatch)                                                                                 \
    X(CmdPipelineBarrier)                                                                          \
    X(CmdPushConstants)                                                                            \
    X(CmdPushDescriptorSetWithTemplateKHR)                                                         \
    X(GetSemaphoreCounterValueKHR)                                                                 \
    X(WaitSemaphoresKHR)

#define DEBUG_FUNCTIONS(X)                                                                         \
    X(CmdBeginDebugUtilsLabelEXT)                                                                  \
    X(CmdEndDebugUtilsLabelEXT)                                                                    \
    X(CreateDebugUtilsMessengerEXT)                                                                \
    X(SetDebugUtilsObjectNameEXT)

#define DECLARE_FUNCTION(name) PFN_vk##name name;
struct device_functions {
    DEVICE_FUNCTIONS(DECLARE_FUNCTION)
};
struct debug_functions {
    DEBUG_FUNCTIONS(DECLARE_FUNCTION)
};

void api_load_device_functions(VkDevice device, struct device_functions *functions);
void api_load_debug_functions(VkInstance instance, struct debug_functions *functions);

hal_status api_fail(VkResult result, const char *call);

static inline hal_status api_check(VkResult result, const char *call)
{
    return result >= VK_SUCCESS ? HAL_OK : api_fail(result, call);
}

#define VK(function, ...) api_check(function(__VA_ARGS__), #function)

#define TYPE(name) .sType = VK_STRUCTURE_TYPE_##name

#endif
