/* Pipelines, each with a layout of its own. */
#include "backend.h"

struct bindings {
    VkDescriptorSetLayoutBinding layout[HAL_MAX_SLOTS];
    VkDescriptorUpdateTemplateEntry update[HAL_MAX_SLOTS];
    uint32_t count;
    uint32_t buffer_count;
    uint32_t uniform_count;
};

static void list_bindings(const hal_kernel_desc *desc, struct bindings *bindings)
{
    for (uint32_t i = 0; i < desc->parameter_count; i++) {
        const hal_parameter *parameter = &desc->parameters[i];
        if (parameter->kind == HAL_PARAMETER_CONSTANT)
            continue;
        bool uniform = parameter->kind == HAL_PARAMETER_UNIFORM;
        VkDescriptorType type =
            uniform ? VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER : VK_DESCRIPTOR_TYPE_STORAGE_BUFFER;
        uint32_t index = bindings->buffer_count++;
        bindings->uniform_count += uniform;
        bindings->count += parameter->element == 0;
        bindings->layout[bindings->count - 1] =
            (VkDescriptorSetLayoutBinding){index - parameter->element, type, parameter->element + 1,
                                           VK_SHADER_STAGE_COMPUTE_BIT, nullptr};
        /* One entry for each buffer, since drivers differ in how they step through longer ones. */
        bindings->update[index] = (VkDescriptorUpdateTemplateEntry){
            .dstBinding = index - parameter->element,
            .dstArrayElement = parameter->element,
            .descriptorCount = 1,
            .descriptorType = type,
            .offset = index * sizeof(VkDescriptorBufferInfo),
            .stride = sizeof(VkDescriptorBufferInfo),
        };
    }
}

static hal_status make_layout(const hal_plugin_device *device, const hal_kernel_desc *desc,
                              hal_plugin_kernel *kernel)
{
    const struct adapter *adapter = device->adapter;
    struct bindings bindings = {};
    list_bindings(desc, &bindings);
    if (bindings.uniform_count > adapter->limits.maxPerStageDescriptorUniformBuffers)
        return FAIL(HAL_ERROR_LIMIT, "the kernel has %u uniform buffers, past the device's %u",
                    bindings.uniform_count, adapter->limits.maxPerStageDescriptorUniformBuffers);
    kernel->reads_uniforms = bindings.uniform_count > 0;
    /* Lavapipe 22 pushes every element of an array to its first. */
    kernel->pushes_descriptors = bindings.count == bindings.buffer_count &&
                                 bindings.buffer_count > 0 &&
                                 bindings.buffer_count <= adapter->max_push_descriptors;

    VkDescriptorSetLayoutCreateInfo set = {
        TYPE(DESCRIPTOR_SET_LAYOUT_CREATE_INFO),
        .flags = kernel->pushes_descriptors
                     ? VK_DESCRIPTOR_SET_LAYOUT_CREATE_PUSH_DESCRIPTOR_BIT_KHR
                     : 0,
        .bindingCount = bindings.count,
        .pBindings = bindings.layout,
    };
    TRY(VK(vkCreateDescriptorSetLayout, device->handle, &set, nullptr, &kernel->set_layout));
    VkPipelineLayoutCreateInfo layout = {
        TYPE(PIPELINE_LAYOUT_CREATE_INFO),
        .setLayoutCount = 1,
        .pSetLayouts = &kernel->set_layout,
        .pushConstantRangeCount = desc->constants_size > 0,
        .pPushConstantRanges =
            &(VkPushConstantRange){VK_SHADER_STAGE_COMPUTE_BIT, 0, desc->constants_size},
    };
    TRY(VK(vkCreatePipelineLayout, device->handle, &layout, nullptr, &kernel->layout));
    if (bindings.buffer_count == 0)
        return HAL_OK;
    VkDescriptorUpdateTemplateCreateInfo update = {
        TYPE(DESCRIPTOR_UPDATE_TEMPLATE_CREATE_INFO),
        .descriptorUpdateEntryCount = bindings.buffer_count,
        .pDescriptorUpdateEntries = bindings.update,
        .templateType = kernel->pushes_descriptors
                            ? VK_DESCRIPTOR_UPDATE_TEMPLATE_TYPE_PUSH_DESCRIPTORS_KHR
                            : VK_DESCRIPTOR_UPDATE_TEMPLATE_TYPE_DESCRIPTOR_SET,
        .descriptorSetLayout = kernel->set_layout,
        .pipelineBindPoint = VK_PIPELINE_BIND_POINT_COMPUTE,
        .pipelineLayout = kernel->layout,
    };
    return VK(vkCreateDescriptorUpdateTemplate, device->handle, &update, nullptr, &kernel->update);
}

static hal_status make_pipeline(const hal_plugin_device *device, const hal_kernel_desc *desc,
                                VkShaderModule module, hal_plugin_kernel *kernel)
{
    const struct adapter *adapter = device->adapter;
    const uint32_t *size = desc->group_size;
    bool sized = desc->subgroup_size && adapter->max_subgroups;
    if (sized &&
        size[0] * size[1] * size[2] > (uint64_t)adapter->max_subgroups * desc->subgroup_size)
        return FAIL(HAL_ERROR_LIMIT, "a group may hold at most %u subgroups of %u",
                    adapter->max_subgroups, desc->subgroup_size);
    VkPipelineShaderStageRequiredSubgroupSizeCreateInfo subgroups = {
        TYPE(PIPELINE_SHADER_STAGE_REQUIRED_SUBGROUP_SIZE_CREATE_INFO),
        .requiredSubgroupSize = desc->subgroup_size,
    };
    VkPipelineRobustnessCreateInfoEXT no_checks = {
        TYPE(PIPELINE_ROBUSTNESS_CREATE_INFO_EXT),
        .storageBuffers = VK_PIPELINE_ROBUSTNESS_BUFFER_BEHAVIOR_DISABLED_EXT,
        .uniformBuffers = VK_PIPELINE_ROBUSTNESS_BUFFER_BEHAVIOR_DISABLED_EXT,
    };
    bool unchecked = (desc->flags & HAL_PIPELINE_UNCHECKED) &&
                     adapter->features.pipeline_robustness.pipelineRobustness;
    VkComputePipelineCreateInfo info = {
        TYPE(COMPUTE_PIPELINE_CREATE_INFO),
        .pNext = unchecked ? &no_checks : nullptr,
        .stage = {TYPE(PIPELINE_SHADER_STAGE_CREATE_INFO), .pNext = sized ? &subgroups : nullptr,
                  .stage = VK_SHADER_STAGE_COMPUTE_BIT, .module = module, .pName = desc->entry},
        .layout = kernel->layout,
    };
    return VK(vkCreateComputePipelines, device->handle, kernel->cache, 1, &info, nullptr,
              &kernel->pipeline);
}

static hal_status make(const hal_plugin_device *device, const hal_kernel_desc *desc,
                       hal_plugin_kernel *kernel)
{
    TRY(features_check_module(&device->adapter->features, desc->code, desc->code_size / 4));
    TRY(make_layout(device, desc, kernel));
    VkPipelineCacheCreateInfo cache = {TYPE(PIPELINE_CACHE_CREATE_INFO),
                                       .initialDataSize = desc->binary_size,
                                       .pInitialData = desc->binary};
    TRY(VK(vkCreatePipelineCache, device->handle, &cache, nullptr, &kernel->cache));

    VkShaderModuleCreateInfo code = {TYPE(SHADER_MODULE_CREATE_INFO), .codeSize = desc->code_size,
                                     .pCode = desc->code};
    VkShaderModule module;
    TRY(VK(vkCreateShaderModule, device->handle, &code, nullptr, &module));
    hal_status status = make_pipeline(device, desc, module, kernel);
    vkDestroyShaderModule(device->handle, module, nullptr);
    TRY(status);

    VkDebugUtilsObjectNameInfoEXT name = {
        TYPE(DEBUG_UTILS_OBJECT_NAME_INFO_EXT), .objectType = VK_OBJECT_TYPE_PIPELINE,
        .objectHandle = (uint64_t)kernel->pipeline, .pObjectName = kernel->label};
    return VK(device->backend->debug.SetDebugUtilsObjectNameEXT, device->handle, &name);
}

hal_status kernel_create(hal_plugin_device *device, const hal_kernel_desc *desc,
                         hal_plugin_kernel **kernel)
{
    size_t label_size = strlen(desc->label) + 1;
    hal_plugin_kernel *made = calloc(1, sizeof *made + label_size);
    if (!made)
        return FAIL_NO_MEMORY();
    memcpy(made->label, desc->label, label_size);
    hal_status status = make(device, desc, made);
    if (status == HAL_OK)
        *kernel = made;
    else
        kernel_destroy(device, made);
    return status;
}

void kernel_destroy(hal_plugin_device *device, hal_plugin_kernel *kernel)
{
    vkDestroyPipeline(device->handle, kernel->pipeline, nullptr);
    vkDestroyPipelineCache(device->handle, kernel->cache, nullptr);
    vkDestroyDescriptorUpdateTemplate(device->handle, kernel->update, nullptr);
    vkDestroyPipelineLayout(device->handle, kernel->layout, nullptr);
    vkDestroyDescriptorSetLayout(device->handle, kernel->set_layout, nullptr);
    free(kernel);
}

hal_status kernel_binary(hal_plugin_device *device, hal_plugin_kernel *kernel, void **binary,
                         uint64_t *size)
{
    size_t needed;
    TRY(VK(vkGetPipelineCacheData, device->handle, kernel->cache, &needed, nullptr));
    void *bytes = malloc(needed + 1);
    if (!bytes)
        return FAIL_NO_MEMORY();
    hal_status status = VK(vkGetPipelineCacheData, device->handle, kernel->cache, &needed, bytes);
    if (status != HAL_OK) {
        free(bytes);
        return status;
    }
    *binary = bytes;
    *size = needed;
    return HAL_OK;
}
