/* What a physical device offers. The same chain of structs is queried, and then enabled. */
#ifndef HAL_VULKAN_OFFER_H
#define HAL_VULKAN_OFFER_H

#include "api.h"

enum extension {
    EXT_PUSH_DESCRIPTOR,
    EXT_TIMELINE,
    EXT_ROBUSTNESS_2,
    EXT_PIPELINE_ROBUSTNESS,
    EXT_MEMORY_BUDGET,
    EXT_PCI,
    EXT_DRIVER,
    EXT_FLOAT_CONTROLS,
    EXT_SPIRV_1_4,
    EXT_MAINTENANCE_4,
    EXT_SUBGROUP_SIZE,
    EXT_NAMED_COUNT, /* the rest are only ever enabled */
};

#define MAX_EXTENSIONS 48

/* The features of an extension that is newer than the oldest headers that libhal builds with. */
struct recent_features {
    VkBaseOutStructure base;
    VkBool32 flags[4];
};

/* Points into itself, so it must not be moved. */
struct features {
    uint32_t version;
    bool has[MAX_EXTENSIONS];
    const char *names[MAX_EXTENSIONS]; /* to enable */
    uint32_t name_count;

    VkPhysicalDeviceFeatures2 core;
    VkPhysicalDevice16BitStorageFeatures storage_16;
    VkPhysicalDevice8BitStorageFeatures storage_8;
    VkPhysicalDeviceVariablePointersFeatures pointers;
    VkPhysicalDeviceShaderFloat16Int8Features small_types;
    VkPhysicalDeviceShaderAtomicInt64Features atomic_int64;
    VkPhysicalDeviceShaderAtomicFloatFeaturesEXT atomic_float;
    VkPhysicalDeviceShaderAtomicFloat2FeaturesEXT atomic_float_2;
    VkPhysicalDeviceShaderSubgroupExtendedTypesFeatures subgroup_types;
    VkPhysicalDeviceSubgroupSizeControlFeatures subgroup_size;
    VkPhysicalDeviceShaderSubgroupUniformControlFlowFeaturesKHR uniform_flow;
    VkPhysicalDeviceShaderIntegerDotProductFeatures dot_product;
    VkPhysicalDeviceVulkanMemoryModelFeatures memory_model;
    VkPhysicalDeviceScalarBlockLayoutFeatures scalar_layout;
    VkPhysicalDeviceUniformBufferStandardLayoutFeatures uniform_layout;
    VkPhysicalDeviceZeroInitializeWorkgroupMemoryFeatures shared_initializer;
    VkPhysicalDeviceWorkgroupMemoryExplicitLayoutFeaturesKHR shared_layout;
    VkPhysicalDeviceDescriptorIndexingFeatures indexing;
    VkPhysicalDeviceMaintenance4Features maintenance_4;
    VkPhysicalDeviceTimelineSemaphoreFeatures timeline;
    VkPhysicalDeviceRobustness2FeaturesEXT robustness_2;
    VkPhysicalDevicePipelineRobustnessFeaturesEXT pipeline_robustness;
    struct recent_features recent[8];
};

struct feature_request {
    uint32_t version;    /* the newest to use */
    const char *without; /* names of extensions to do without */
    bool validating;
};

hal_status features_query(VkPhysicalDevice physical, const struct feature_request *request,
                          struct features *features);

/* The HAL_FEATURE_ bits that follow from these alone. */
hal_features features_for_kernels(const struct features *all);

/* Refuses a module for what libhal's own feature bits are too coarse to tell. */
hal_status features_check_module(const struct features *features, const uint32_t *words,
                                 size_t count);

#endif
