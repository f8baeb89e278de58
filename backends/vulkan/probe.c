/* Listing the physical devices. */
#include "backend.h"
#include "visibility.h"

/* Each adds 20 ms to opening an NVIDIA device, and two let copies overlap kernels. Further queues
 * of libhal's share these. */
#define MAX_NATIVE_QUEUES 2

struct properties {
    VkPhysicalDeviceProperties2 core;
    VkPhysicalDeviceIDProperties id;
    VkPhysicalDeviceSubgroupProperties subgroup;
    VkPhysicalDeviceMaintenance3Properties maintenance_3;
    VkPhysicalDeviceMaintenance4Properties maintenance_4;
    VkPhysicalDeviceDriverProperties driver;
    VkPhysicalDeviceFloatControlsProperties floats;
    VkPhysicalDeviceSubgroupSizeControlProperties subgroup_size;
    VkPhysicalDevicePushDescriptorPropertiesKHR push;
    VkPhysicalDevicePCIBusInfoPropertiesEXT pci;
};

static void query_properties(const struct adapter *adapter, struct properties *all)
{
    const bool *has = adapter->features.has;
    *all = (struct properties){.core = {TYPE(PHYSICAL_DEVICE_PROPERTIES_2)}};
#define CHAIN(member, type, known)                                                                 \
    if (known) {                                                                                   \
        all->member.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_##type;                              \
        all->member.pNext = all->core.pNext;                                                       \
        all->core.pNext = &all->member;                                                            \
    }
    CHAIN(id, ID_PROPERTIES, true)
    CHAIN(subgroup, SUBGROUP_PROPERTIES, true)
    CHAIN(maintenance_3, MAINTENANCE_3_PROPERTIES, true)
    CHAIN(maintenance_4, MAINTENANCE_4_PROPERTIES, has[EXT_MAINTENANCE_4])
    CHAIN(driver, DRIVER_PROPERTIES, has[EXT_DRIVER])
    CHAIN(floats, FLOAT_CONTROLS_PROPERTIES, has[EXT_FLOAT_CONTROLS])
    CHAIN(subgroup_size, SUBGROUP_SIZE_CONTROL_PROPERTIES, has[EXT_SUBGROUP_SIZE])
    CHAIN(push, PUSH_DESCRIPTOR_PROPERTIES_KHR, has[EXT_PUSH_DESCRIPTOR])
    CHAIN(pci, PCI_BUS_INFO_PROPERTIES_EXT, has[EXT_PCI])
#undef CHAIN
    vkGetPhysicalDeviceProperties2(adapter->physical, &all->core);
}

static void choose_queues(struct adapter *adapter)
{
    VkQueueFamilyProperties families[32];
    uint32_t count = COUNT_OF(families);
    vkGetPhysicalDeviceQueueFamilyProperties(adapter->physical, &count, families);
    uint32_t best = 0;
    for (uint32_t i = 0; i < count; i++) {
        uint32_t usable = min_u32(families[i].queueCount, MAX_NATIVE_QUEUES);
        /* Submissions and barriers cost a little less where there is no graphics engine. */
        uint32_t merit = 2 * usable + !(families[i].queueFlags & VK_QUEUE_GRAPHICS_BIT);
        if ((families[i].queueFlags & VK_QUEUE_COMPUTE_BIT) && merit > best) {
            best = merit;
            adapter->family = i;
            adapter->queue_count = usable;
            adapter->timestamp_bits = families[i].timestampValidBits;
        }
    }
    /* Only a timeline lets one queue wait for just a part of another's work. */
    if (!adapter->features.timeline.timelineSemaphore)
        adapter->queue_count = min_u32(adapter->queue_count, 1);
}

static void choose_heap(struct adapter *adapter, hal_device_info *info)
{
    vkGetPhysicalDeviceMemoryProperties(adapter->physical, &adapter->memory);
    for (uint32_t i = 0; i < adapter->memory.memoryHeapCount; i++) {
        const VkMemoryHeap *heap = &adapter->memory.memoryHeaps[i];
        if ((heap->flags & VK_MEMORY_HEAP_DEVICE_LOCAL_BIT) && heap->size > info->memory_size) {
            adapter->device_heap = i;
            info->memory_size = heap->size;
        }
    }
    info->memory_traits[HAL_MEMORY_HOST] = memory_host_traits(adapter);
    info->memory_traits[HAL_MEMORY_MANAGED] = info->memory_traits[HAL_MEMORY_HOST];
}

static void describe_identity(const struct adapter *adapter, const struct properties *all,
                              hal_device_info *info)
{
    static const char *const formats[] = {HAL_FORMAT_SPIRV, nullptr};
    const VkPhysicalDeviceProperties *core = &all->core.properties;
    uint32_t version = adapter->features.version;
    snprintf(info->name, sizeof info->name, "%s", core->deviceName);
    snprintf(info->driver, sizeof info->driver, "Vulkan 1.%u, %.64s %.128s (0x%x)",
             VK_API_VERSION_MINOR(version), all->driver.driverName, all->driver.driverInfo,
             core->driverVersion);
    memcpy(info->uuid, all->id.deviceUUID, sizeof info->uuid);
    if (adapter->features.has[EXT_PCI])
        set_pci_address(info, all->pci.pciDomain, all->pci.pciBus, all->pci.pciDevice,
                        all->pci.pciFunction);
    if (core->deviceType == VK_PHYSICAL_DEVICE_TYPE_CPU)
        info->type = HAL_DEVICE_CPU;
    else if (core->deviceType != VK_PHYSICAL_DEVICE_TYPE_DISCRETE_GPU)
        info->type = HAL_DEVICE_INTEGRATED_GPU;
    info->hidden = is_hidden_from_cuda(core->vendorID, info->uuid);
    info->formats = formats;
    info->spirv_version = version >= VK_API_VERSION_1_3          ? 0x10600
                          : version >= VK_API_VERSION_1_2        ? 0x10500
                          : adapter->features.has[EXT_SPIRV_1_4] ? 0x10400
                                                                 : 0x10300;
}

static void describe_limits(const struct properties *all, hal_device_info *info)
{
    const VkPhysicalDeviceLimits *limits = &all->core.properties.limits;
    uint64_t largest = min_u64(all->maintenance_3.maxMemoryAllocationSize, info->memory_size);
    if (all->maintenance_4.maxBufferSize)
        largest = min_u64(largest, all->maintenance_4.maxBufferSize);
    uint64_t storage = limits->minStorageBufferOffsetAlignment;
    uint64_t uniform = limits->minUniformBufferOffsetAlignment;
    uint32_t alignment = (uint32_t)(storage > uniform ? storage : uniform);
    info->limits = (hal_limits){
        /* Less what rounding a block's size, and aligning its mapping, may add. */
        .max_buffer_size = largest / (4 * KIB) * (4 * KIB) - 4 * KIB,
        .max_binding_size = limits->maxStorageBufferRange,
        .max_uniform_size = limits->maxUniformBufferRange,
        .binding_alignment = alignment,
        .native_binding_alignment = alignment,
        .max_bindings = min_u32(limits->maxPerStageDescriptorStorageBuffers,
                                limits->maxDescriptorSetStorageBuffers),
        .max_push_size = limits->maxPushConstantsSize,
        .max_shared_size = limits->maxComputeSharedMemorySize,
        .max_group_invocations = limits->maxComputeWorkGroupInvocations,
    };
    for (int axis = 0; axis < 3; axis++) {
        info->limits.max_group_size[axis] = limits->maxComputeWorkGroupSize[axis];
        info->limits.max_group_count[axis] = limits->maxComputeWorkGroupCount[axis];
    }
}

static void describe_subgroups(struct adapter *adapter, const struct properties *all,
                               hal_device_info *info)
{
    set_subgroup_size(info, all->subgroup.subgroupSize);
    if (!(all->subgroup.supportedStages & VK_SHADER_STAGE_COMPUTE_BIT))
        return;
    /* Vulkan's bits from basic to quad are in the order of libhal's. */
    static_assert(VK_SUBGROUP_FEATURE_QUAD_BIT * HAL_FEATURE_SUBGROUP_BASIC ==
                      HAL_FEATURE_SUBGROUP_QUAD,
                  "the subgroup bits differ");
    info->features |= (all->subgroup.supportedOperations & 0xff) * HAL_FEATURE_SUBGROUP_BASIC;
    if (adapter->features.subgroup_size.subgroupSizeControl &&
        (all->subgroup_size.requiredSubgroupSizeStages & VK_SHADER_STAGE_COMPUTE_BIT)) {
        adapter->max_subgroups = all->subgroup_size.maxComputeWorkgroupSubgroups;
        info->limits.min_subgroup_size = all->subgroup_size.minSubgroupSize;
        info->limits.max_subgroup_size = all->subgroup_size.maxSubgroupSize;
    }
}

static hal_features float_features(const VkPhysicalDeviceFloatControlsProperties *floats)
{
#define BY_WIDTH(name, feature)                                                                    \
    ((floats->name##Float16 ? feature##_F16 : 0) | (floats->name##Float32 ? feature##_F32 : 0) |   \
     (floats->name##Float64 ? feature##_F64 : 0))
    return BY_WIDTH(shaderDenormPreserve, HAL_FEATURE_DENORM_PRESERVE) |
           BY_WIDTH(shaderDenormFlushToZero, HAL_FEATURE_DENORM_FLUSH) |
           BY_WIDTH(shaderSignedZeroInfNanPreserve, HAL_FEATURE_INF_NAN_PRESERVE) |
           BY_WIDTH(shaderRoundingModeRTE, HAL_FEATURE_ROUND_EVEN) |
           BY_WIDTH(shaderRoundingModeRTZ, HAL_FEATURE_ROUND_ZERO);
#undef BY_WIDTH
}

static bool has_labelling_tool(const struct adapter *adapter)
{
    VkPhysicalDeviceToolProperties tools[8];
    uint32_t count = COUNT_OF(tools);
    for (uint32_t i = 0; i < count; i++)
        tools[i] = (VkPhysicalDeviceToolProperties){TYPE(PHYSICAL_DEVICE_TOOL_PROPERTIES)};
    if (adapter->features.version < VK_API_VERSION_1_3 ||
        vkGetPhysicalDeviceToolProperties(adapter->physical, &count, tools) < VK_SUCCESS)
        return false;
    for (uint32_t i = 0; i < count; i++)
        if (tools[i].purposes & VK_TOOL_PURPOSE_DEBUG_MARKERS_BIT_EXT)
            return true;
    return false;
}

static hal_status add_device(hal_plugin_backend *backend, VkPhysicalDevice physical,
                             const char *without)
{
    struct adapter *adapter = memset(&backend->adapters[backend->count], 0, sizeof *adapter);
    hal_device_info *info = &backend->infos[backend->count];
    VkPhysicalDeviceProperties core;
    vkGetPhysicalDeviceProperties(physical, &core);
    struct feature_request request = {min_u32(core.apiVersion, backend->version), without,
                                      backend->validating};
    adapter->physical = physical;
    if (core.apiVersion >= VK_API_VERSION_1_1) {
        TRY(features_query(physical, &request, &adapter->features));
        choose_queues(adapter);
    }
    if (!adapter->queue_count) {
        host->log(HAL_LOG_INFO, "passing over %s, which lacks Vulkan 1.1 or a compute queue",
                  core.deviceName);
        return HAL_OK;
    }

    struct properties all;
    query_properties(adapter, &all);
    adapter->limits = core.limits;
    adapter->max_push_descriptors = all.push.maxPushDescriptors;
    adapter->labelled = backend->validating || has_labelling_tool(adapter);
    describe_identity(adapter, &all, info);
    choose_heap(adapter, info);
    describe_limits(&all, info);
    info->features = features_for_kernels(&adapter->features) | float_features(&all.floats) |
                     HAL_FEATURE_NATIVE_INDIRECT |
                     (adapter->timestamp_bits ? HAL_FEATURE_TIMESTAMPS : 0) |
                     (adapter->queue_count > 1 ? HAL_FEATURE_QUEUE_OVERLAP : 0);
    /* Older lavapipe claims to keep the sign of zero, and folds it away all the same. */
    if (all.driver.driverID == VK_DRIVER_ID_MESA_LLVMPIPE &&
        core.driverVersion < VK_MAKE_API_VERSION(0, 25, 0, 0))
        info->features &= ~(HAL_FEATURE_INF_NAN_PRESERVE_F16 | HAL_FEATURE_INF_NAN_PRESERVE_F32 |
                            HAL_FEATURE_INF_NAN_PRESERVE_F64);
    describe_subgroups(adapter, &all, info);
    backend->count++;
    return HAL_OK;
}

static hal_status list_devices(hal_plugin_backend *backend, const char *const *options)
{
    TRY(instance_create(backend, options));
    VkPhysicalDevice physicals[MAX_DEVICES];
    uint32_t count = MAX_DEVICES;
    VkResult result = vkEnumeratePhysicalDevices(backend->instance, &count, physicals);
    /* The loader's way to say that no driver found its hardware. */
    if (result == VK_ERROR_INITIALIZATION_FAILED)
        return HAL_OK;
    TRY(api_check(result, "vkEnumeratePhysicalDevices"));
    for (uint32_t i = 0; i < count; i++)
        TRY(add_device(backend, physicals[i], options[OPTION_WITHOUT]));
    return HAL_OK;
}

hal_status probe(const hal_host *given_host, const char *const *options, hal_probe *found)
{
    host = given_host;
    hal_plugin_backend *backend = calloc(1, sizeof *backend);
    if (!backend)
        return FAIL_NO_MEMORY();
    hal_status status = list_devices(backend, options);
    if (status == HAL_OK) {
        *found = (hal_probe){backend, backend->infos, backend->count};
    } else {
        vkDestroyInstance(backend->instance, nullptr);
        free(backend);
    }
    return status;
}
