/* The instance, which lasts as long as the process, and its validation. */
#include "backend.h"

#define VALIDATION_LAYER "VK_LAYER_KHRONOS_validation"

static VKAPI_ATTR VkBool32 VKAPI_CALL log_finding(VkDebugUtilsMessageSeverityFlagBitsEXT,
                                                  VkDebugUtilsMessageTypeFlagsEXT,
                                                  const VkDebugUtilsMessengerCallbackDataEXT *data,
                                                  void *)
{
    host->log(HAL_LOG_ERROR, "Vulkan validation: %s", data->pMessage);
    return VK_FALSE;
}

static hal_status read_options(hal_plugin_backend *backend, const char *const *options)
{
    const char *validation = secure_getenv("HAL_VULKAN_VALIDATION");
    if (!validation || !*validation)
        validation = options[OPTION_VALIDATION] ? options[OPTION_VALIDATION] : "0";
    backend->validating = has_word("1 on true yes", validation);
    if (!backend->validating && !has_word("0 off false no", validation))
        return FAIL(HAL_ERROR_CONFIG, "validation is \"%s\", but must be on or off", validation);

    const char *version = options[OPTION_VERSION] ? options[OPTION_VERSION] : "1.3";
    if (!has_word("1.1 1.2 1.3", version))
        return FAIL(HAL_ERROR_CONFIG, "version is \"%s\", but must be 1.1, 1.2 or 1.3", version);
    backend->version = VK_MAKE_API_VERSION(0, 1, version[2] - '0', 0);
    return HAL_OK;
}

static hal_status watch_validation(const hal_plugin_backend *backend)
{
    VkDebugUtilsMessengerCreateInfoEXT info = {
        TYPE(DEBUG_UTILS_MESSENGER_CREATE_INFO_EXT),
        .messageSeverity = VK_DEBUG_UTILS_MESSAGE_SEVERITY_ERROR_BIT_EXT |
                           VK_DEBUG_UTILS_MESSAGE_SEVERITY_WARNING_BIT_EXT,
        .messageType = VK_DEBUG_UTILS_MESSAGE_TYPE_VALIDATION_BIT_EXT,
        .pfnUserCallback = log_finding,
    };
    VkDebugUtilsMessengerEXT messenger;
    return VK(backend->debug.CreateDebugUtilsMessengerEXT, backend->instance, &info, nullptr,
              &messenger);
}

hal_status instance_create(hal_plugin_backend *backend, const char *const *options)
{
    TRY(read_options(backend, options));
    VkValidationFeaturesEXT checks = {
        TYPE(VALIDATION_FEATURES_EXT),
        .enabledValidationFeatureCount = 1,
        .pEnabledValidationFeatures =
            &(VkValidationFeatureEnableEXT){
                VK_VALIDATION_FEATURE_ENABLE_SYNCHRONIZATION_VALIDATION_EXT},
    };
    /* The loader itself provides the debug utilities, so there is no need to ask. */
    VkInstanceCreateInfo info = {
        TYPE(INSTANCE_CREATE_INFO),
        .pNext = backend->validating ? &checks : nullptr,
        .pApplicationInfo = &(VkApplicationInfo){TYPE(APPLICATION_INFO), .pEngineName = "libhal",
                                                 .apiVersion = backend->version},
        .enabledLayerCount = backend->validating,
        .ppEnabledLayerNames = (const char *[]){VALIDATION_LAYER},
        .enabledExtensionCount = 1U + backend->validating,
        .ppEnabledExtensionNames = (const char *[]){VK_EXT_DEBUG_UTILS_EXTENSION_NAME,
                                                    VK_EXT_VALIDATION_FEATURES_EXTENSION_NAME},
    };
    VkResult result = vkCreateInstance(&info, nullptr, &backend->instance);
    if (result == VK_ERROR_LAYER_NOT_PRESENT)
        return FAIL(HAL_ERROR_CONFIG,
                    "validation is on, but " VALIDATION_LAYER " is not installed");
    if (result == VK_ERROR_INCOMPATIBLE_DRIVER)
        return FAIL(HAL_ERROR_UNAVAILABLE, "the Vulkan loader found no driver in vulkan/icd.d or "
                                           "$VK_DRIVER_FILES (VK_ERROR_INCOMPATIBLE_DRIVER)");
    TRY(api_check(result, "vkCreateInstance"));
    api_load_debug_functions(backend->instance, &backend->debug);
    return backend->validating ? watch_validation(backend) : HAL_OK;
}
