#include "offer.h"

#include <spirv/unified1/spirv.h>

#define V1_1 VK_API_VERSION_1_1
#define V1_2 VK_API_VERSION_1_2
#define V1_3 VK_API_VERSION_1_3
#define NEVER UINT32_MAX

#define STRUCT(member, type)                                                                       \
    .offset = offsetof(struct features, member), .kind = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_##type
/* The registry numbers a struct by its extension. */
#define RECENT(index, number)                                                                      \
    .offset = offsetof(struct features, recent[index]), .kind = 1000000000 + ((number) - 1) * 1000

static const struct extension_entry {
    const char *name;
    uint32_t core_since;
    const char *spirv; /* the SPIR-V extension that needs it, where no feature bit says so */
    size_t offset;
    VkStructureType kind;
} extensions[] = {
    [EXT_PUSH_DESCRIPTOR] = {.name = "VK_KHR_push_descriptor", NEVER},
    /* Always as an extension, so that its functions have one name. */
    [EXT_TIMELINE] = {"VK_KHR_timeline_semaphore", NEVER,
                      STRUCT(timeline, TIMELINE_SEMAPHORE_FEATURES)},
    [EXT_ROBUSTNESS_2] = {"VK_EXT_robustness2", NEVER,
                          STRUCT(robustness_2, ROBUSTNESS_2_FEATURES_EXT)},
    [EXT_PIPELINE_ROBUSTNESS] = {"VK_EXT_pipeline_robustness", NEVER,
                                 STRUCT(pipeline_robustness, PIPELINE_ROBUSTNESS_FEATURES_EXT)},
    [EXT_MEMORY_BUDGET] = {.name = "VK_EXT_memory_budget", NEVER},
    [EXT_PCI] = {.name = "VK_EXT_pci_bus_info", NEVER},
    [EXT_DRIVER] = {.name = "VK_KHR_driver_properties", V1_2},
    [EXT_FLOAT_CONTROLS] = {.name = "VK_KHR_shader_float_controls", V1_2},
    [EXT_SPIRV_1_4] = {.name = "VK_KHR_spirv_1_4", V1_2},
    [EXT_MAINTENANCE_4] = {"VK_KHR_maintenance4", V1_3,
                           STRUCT(maintenance_4, MAINTENANCE_4_FEATURES)},
    [EXT_SUBGROUP_SIZE] = {"VK_EXT_subgroup_size_control", V1_3,
                           STRUCT(subgroup_size, SUBGROUP_SIZE_CONTROL_FEATURES)},
    {"VK_KHR_16bit_storage", V1_1, STRUCT(storage_16, 16BIT_STORAGE_FEATURES)},
    {"VK_KHR_8bit_storage", V1_2, STRUCT(storage_8, 8BIT_STORAGE_FEATURES)},
    {"VK_KHR_variable_pointers", V1_1, STRUCT(pointers, VARIABLE_POINTERS_FEATURES)},
    {"VK_KHR_shader_float16_int8", V1_2, STRUCT(small_types, SHADER_FLOAT16_INT8_FEATURES)},
    {"VK_KHR_shader_atomic_int64", V1_2, STRUCT(atomic_int64, SHADER_ATOMIC_INT64_FEATURES)},
    {"VK_EXT_shader_atomic_float", NEVER, STRUCT(atomic_float, SHADER_ATOMIC_FLOAT_FEATURES_EXT)},
    {"VK_EXT_shader_atomic_float2", NEVER,
     STRUCT(atomic_float_2, SHADER_ATOMIC_FLOAT_2_FEATURES_EXT)},
    {"VK_KHR_shader_subgroup_extended_types", V1_2,
     STRUCT(subgroup_types, SHADER_SUBGROUP_EXTENDED_TYPES_FEATURES)},
    {"VK_KHR_shader_subgroup_uniform_control_flow", NEVER,
     STRUCT(uniform_flow, SHADER_SUBGROUP_UNIFORM_CONTROL_FLOW_FEATURES_KHR)},
    {"VK_KHR_shader_integer_dot_product", V1_3,
     STRUCT(dot_product, SHADER_INTEGER_DOT_PRODUCT_FEATURES)},
    {"VK_KHR_vulkan_memory_model", V1_2, STRUCT(memory_model, VULKAN_MEMORY_MODEL_FEATURES)},
    {"VK_EXT_scalar_block_layout", V1_2, STRUCT(scalar_layout, SCALAR_BLOCK_LAYOUT_FEATURES)},
    {"VK_KHR_uniform_buffer_standard_layout", V1_2,
     STRUCT(uniform_layout, UNIFORM_BUFFER_STANDARD_LAYOUT_FEATURES)},
    {"VK_KHR_zero_initialize_workgroup_memory", V1_3,
     STRUCT(shared_initializer, ZERO_INITIALIZE_WORKGROUP_MEMORY_FEATURES)},
    {"VK_KHR_workgroup_memory_explicit_layout", NEVER,
     STRUCT(shared_layout, WORKGROUP_MEMORY_EXPLICIT_LAYOUT_FEATURES_KHR)},
    {"VK_EXT_descriptor_indexing", V1_2, STRUCT(indexing, DESCRIPTOR_INDEXING_FEATURES)},
    {.name = "VK_KHR_shader_non_semantic_info", V1_3},
    {.name = "VK_EXT_shader_subgroup_ballot", NEVER, "SPV_KHR_shader_ballot"},
    {.name = "VK_EXT_shader_subgroup_vote", NEVER, "SPV_KHR_subgroup_vote"},
    {.name = "VK_KHR_portability_subset", NEVER},
    {"VK_KHR_shader_subgroup_rotate", NEVER, "SPV_KHR_subgroup_rotate", RECENT(0, 417)},
    {"VK_KHR_shader_maximal_reconvergence", NEVER, "SPV_KHR_maximal_reconvergence", RECENT(1, 435)},
    {"VK_KHR_shader_float_controls2", NEVER, "SPV_KHR_float_controls2", RECENT(2, 529)},
    {"VK_KHR_shader_expect_assume", NEVER, "SPV_KHR_expect_assume", RECENT(3, 545)},
    {"VK_KHR_shader_quad_control", NEVER, "SPV_KHR_quad_control", RECENT(4, 236)},
    {"VK_EXT_shader_replicated_composites", NEVER, "SPV_EXT_replicated_composites", RECENT(5, 565)},
    {"VK_KHR_shader_bfloat16", NEVER, "SPV_KHR_bfloat16", RECENT(6, 142)},
    {"VK_EXT_shader_float8", NEVER, "SPV_EXT_float8", RECENT(7, 568)},
};

static_assert(COUNT_OF(extensions) <= MAX_EXTENSIONS, "too many extensions");

static bool is_listed(const VkExtensionProperties *listed, uint32_t count, const char *name)
{
    for (uint32_t i = 0; i < count; i++)
        if (strcmp(listed[i].extensionName, name) == 0)
            return true;
    return false;
}

static void chain_extensions(const VkExtensionProperties *listed, uint32_t count,
                             const struct feature_request *request, struct features *features)
{
    for (size_t i = 0; i < COUNT_OF(extensions); i++) {
        const struct extension_entry *entry = &extensions[i];
        bool in_core = entry->core_since <= features->version;
        /* A validation layer as old as the headers reports a struct that it does not know. */
        bool too_new = request->validating && entry->offset >= offsetof(struct features, recent);
        features->has[i] = (in_core || is_listed(listed, count, entry->name)) && !too_new &&
                           !has_word(request->without, entry->name);
        if (features->has[i] && !in_core)
            features->names[features->name_count++] = entry->name;
        if (features->has[i] && entry->offset) {
            VkBaseOutStructure link = {entry->kind, features->core.pNext};
            features->core.pNext = memcpy((char *)features + entry->offset, &link, sizeof link);
        }
    }
}

hal_status features_query(VkPhysicalDevice physical, const struct feature_request *request,
                          struct features *features)
{
    uint32_t count = 0;
    TRY(VK(vkEnumerateDeviceExtensionProperties, physical, nullptr, &count, nullptr));
    VkExtensionProperties *listed = calloc(count + 1, sizeof *listed);
    if (!listed)
        return FAIL_NO_MEMORY();
    hal_status status = VK(vkEnumerateDeviceExtensionProperties, physical, nullptr, &count, listed);
    features->version = request->version;
    features->core.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2;
    chain_extensions(listed, count, request, features);
    free(listed);
    TRY(status);

    vkGetPhysicalDeviceFeatures2(physical, &features->core);
    const VkPhysicalDeviceFeatures *core = &features->core.features;
    features->core.features = (VkPhysicalDeviceFeatures){
        .robustBufferAccess = core->robustBufferAccess,
        .shaderUniformBufferArrayDynamicIndexing = core->shaderUniformBufferArrayDynamicIndexing,
        .shaderStorageBufferArrayDynamicIndexing = core->shaderStorageBufferArrayDynamicIndexing,
        .shaderFloat64 = core->shaderFloat64,
        .shaderInt64 = core->shaderInt64,
        .shaderInt16 = core->shaderInt16,
    };
    /* These need update-after-bind, which robustness may rule out, and are of no use here. */
    features->indexing.descriptorBindingUniformBufferUpdateAfterBind = VK_FALSE;
    features->indexing.descriptorBindingStorageBufferUpdateAfterBind = VK_FALSE;
    features->indexing.descriptorBindingUniformTexelBufferUpdateAfterBind = VK_FALSE;
    features->indexing.descriptorBindingStorageTexelBufferUpdateAfterBind = VK_FALSE;
    return HAL_OK;
}

hal_features features_for_kernels(const struct features *all)
{
    const VkPhysicalDeviceFeatures *core = &all->core.features;
    const struct {
        VkBool32 offered;
        hal_features feature;
    } table[] = {
        {all->robustness_2.robustBufferAccess2 && all->robustness_2.nullDescriptor,
         HAL_FEATURE_EXACT_BOUNDS},
        {all->small_types.shaderFloat16, HAL_FEATURE_F16},
        {core->shaderFloat64, HAL_FEATURE_F64},
        {all->small_types.shaderInt8, HAL_FEATURE_INT8},
        {core->shaderInt16, HAL_FEATURE_INT16},
        {core->shaderInt64, HAL_FEATURE_INT64},
        {all->storage_8.storageBuffer8BitAccess, HAL_FEATURE_STORAGE_8BIT},
        {all->storage_16.storageBuffer16BitAccess, HAL_FEATURE_STORAGE_16BIT},
        {all->atomic_int64.shaderBufferInt64Atomics, HAL_FEATURE_ATOMIC_INT64},
        {all->atomic_float_2.shaderBufferFloat16AtomicAdd, HAL_FEATURE_ATOMIC_F16_ADD},
        {all->atomic_float.shaderBufferFloat32AtomicAdd, HAL_FEATURE_ATOMIC_F32_ADD},
        {all->atomic_float.shaderBufferFloat64AtomicAdd, HAL_FEATURE_ATOMIC_F64_ADD},
        {all->atomic_float_2.shaderBufferFloat16AtomicMinMax, HAL_FEATURE_ATOMIC_F16_MIN_MAX},
        {all->atomic_float_2.shaderBufferFloat32AtomicMinMax, HAL_FEATURE_ATOMIC_F32_MIN_MAX},
        {all->atomic_float_2.shaderBufferFloat64AtomicMinMax, HAL_FEATURE_ATOMIC_F64_MIN_MAX},
        {all->uniform_flow.shaderSubgroupUniformControlFlow,
         HAL_FEATURE_SUBGROUP_UNIFORM_CONTROL_FLOW},
        {all->dot_product.shaderIntegerDotProduct, HAL_FEATURE_INTEGER_DOT_PRODUCT},
        {all->memory_model.vulkanMemoryModel, HAL_FEATURE_MEMORY_MODEL},
        {all->pointers.variablePointersStorageBuffer, HAL_FEATURE_VARIABLE_POINTERS},
        {all->scalar_layout.scalarBlockLayout, HAL_FEATURE_SCALAR_LAYOUT},
        {all->shared_initializer.shaderZeroInitializeWorkgroupMemory,
         HAL_FEATURE_SHARED_INITIALIZER},
        {all->shared_layout.workgroupMemoryExplicitLayout, HAL_FEATURE_SHARED_LAYOUT},
    };
    hal_features features = 0;
    for (size_t i = 0; i < COUNT_OF(table); i++)
        features |= table[i].offered ? table[i].feature : 0;
    return features;
}

static const char *missing_feature(const struct features *all, uint32_t capability)
{
#define NEEDS(name, holder, feature)                                                               \
    case SpvCapability##name:                                                                      \
        return all->holder.feature ? nullptr : #feature
    switch (capability) {
        NEEDS(UniformAndStorageBuffer8BitAccess, storage_8, uniformAndStorageBuffer8BitAccess);
        NEEDS(UniformAndStorageBuffer16BitAccess, storage_16, uniformAndStorageBuffer16BitAccess);
        NEEDS(StoragePushConstant8, storage_8, storagePushConstant8);
        NEEDS(StoragePushConstant16, storage_16, storagePushConstant16);
        NEEDS(VariablePointers, pointers, variablePointers);
        NEEDS(VulkanMemoryModelDeviceScope, memory_model, vulkanMemoryModelDeviceScope);
        NEEDS(WorkgroupMemoryExplicitLayout8BitAccessKHR, shared_layout,
              workgroupMemoryExplicitLayout8BitAccess);
        NEEDS(WorkgroupMemoryExplicitLayout16BitAccessKHR, shared_layout,
              workgroupMemoryExplicitLayout16BitAccess);
        NEEDS(UniformBufferArrayDynamicIndexing, core.features,
              shaderUniformBufferArrayDynamicIndexing);
        NEEDS(StorageBufferArrayDynamicIndexing, core.features,
              shaderStorageBufferArrayDynamicIndexing);
        NEEDS(UniformBufferArrayNonUniformIndexing, indexing,
              shaderUniformBufferArrayNonUniformIndexing);
        NEEDS(StorageBufferArrayNonUniformIndexing, indexing,
              shaderStorageBufferArrayNonUniformIndexing);
        NEEDS(RuntimeDescriptorArray, indexing, runtimeDescriptorArray);
    default:
        return nullptr;
    }
#undef NEEDS
}

static const char *missing_extension(const struct features *features, const char *spirv)
{
    for (size_t i = 0; i < COUNT_OF(extensions); i++)
        if (!features->has[i] && extensions[i].spirv && strcmp(extensions[i].spirv, spirv) == 0)
            return extensions[i].name;
    return nullptr;
}

hal_status features_check_module(const struct features *features, const uint32_t *words,
                                 size_t count)
{
    const size_t header_length = 5;
    for (size_t i = header_length; i < count; i += words[i] >> SpvWordCountShift) {
        uint32_t opcode = words[i] & SpvOpCodeMask;
        if (opcode != SpvOpCapability && opcode != SpvOpExtension)
            break;
        const char *missing = opcode == SpvOpCapability
                                  ? missing_feature(features, words[i + 1])
                                  : missing_extension(features, (const char *)&words[i + 1]);
        if (missing)
            return FAIL(HAL_ERROR_UNSUPPORTED, "the kernel needs %s, which the device lacks",
                        missing);
    }
    return HAL_OK;
}
