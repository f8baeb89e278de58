#include "api.h"

void api_load_device_functions(VkDevice device, struct device_functions *functions)
{
#define LOAD(name) functions->name = (PFN_vk##name)vkGetDeviceProcAddr(device, "vk" #name);
    DEVICE_FUNCTIONS(LOAD)
#undef LOAD
}

void api_load_debug_functions(VkInstance instance, struct debug_functions *functions)
{
#define LOAD(name) functions->name = (PFN_vk##name)vkGetInstanceProcAddr(instance, "vk" #name);
    DEBUG_FUNCTIONS(LOAD)
#undef LOAD
}

hal_status api_fail(VkResult result, const char *call)
{
#define MEANS(error, status)                                                                       \
    case error:                                                                                    \
        return FAIL(status, "%s: " #error " (%d)", call, result)
    switch (result) {
        MEANS(VK_ERROR_OUT_OF_HOST_MEMORY, HAL_ERROR_OUT_OF_MEMORY);
        MEANS(VK_ERROR_OUT_OF_DEVICE_MEMORY, HAL_ERROR_OUT_OF_MEMORY);
        MEANS(VK_ERROR_MEMORY_MAP_FAILED, HAL_ERROR_OUT_OF_MEMORY);
        MEANS(VK_ERROR_TOO_MANY_OBJECTS, HAL_ERROR_OUT_OF_MEMORY);
        MEANS(VK_ERROR_DEVICE_LOST, HAL_ERROR_DEVICE_LOST);
        MEANS(VK_ERROR_INCOMPATIBLE_DRIVER, HAL_ERROR_UNAVAILABLE);
        MEANS(VK_ERROR_INITIALIZATION_FAILED, HAL_ERROR_DRIVER);
        MEANS(VK_ERROR_EXTENSION_NOT_PRESENT, HAL_ERROR_DRIVER);
        MEANS(VK_ERROR_FEATURE_NOT_PRESENT, HAL_ERROR_DRIVER);
    default:
        return FAIL(HAL_ERROR_DRIVER, "%s: VkResult %d", call, result);
    }
#undef MEANS
}
