#include "recorder.h"

#define COMPUTE VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT
#define SETS_PER_POOL 128
#define DESCRIPTORS_PER_POOL 1024

/* NVIDIA's driver is many times slower at a copy with odd ends, so a long one has them cut off. */
#define LONG_COPY (128 * KIB)
#define COPY_ALIGNMENT 64

struct set_pool {
    struct set_pool *next;
    VkDescriptorPool pool;
    uint32_t set_count;
    uint32_t descriptor_count;
};

static hal_status make_command_buffer(struct recorder *recorder, VkCommandBufferLevel level)
{
    const hal_plugin_device *device = recorder->device;
    VkCommandPoolCreateInfo pool = {TYPE(COMMAND_POOL_CREATE_INFO),
                                    .queueFamilyIndex = device->adapter->family};
    if (!recorder->pool)
        TRY(VK(vkCreateCommandPool, device->handle, &pool, nullptr, &recorder->pool));
    VkCommandBufferAllocateInfo buffer = {TYPE(COMMAND_BUFFER_ALLOCATE_INFO),
                                          .commandPool = recorder->pool, .level = level,
                                          .commandBufferCount = 1};
    return VK(vkAllocateCommandBuffers, device->handle, &buffer, &recorder->commands);
}

hal_status recorder_begin(struct recorder *recorder, hal_plugin_device *device,
                          VkCommandBufferLevel level)
{
    recorder->device = device;
    if (recorder->commands)
        TRY(VK(vkResetCommandPool, device->handle, recorder->pool, 0));
    else
        TRY(make_command_buffer(recorder, level));
    for (struct set_pool *sets = recorder->set_pools; sets && sets->set_count; sets = sets->next) {
        vkResetDescriptorPool(device->handle, sets->pool, 0);
        sets->set_count = sets->descriptor_count = 0;
    }
    recorder->current_set_pool = recorder->set_pools;
    recorder->uniforms_stale = true;
    recorder->writes_for_host = false;
    recorder->kernel = nullptr;

    VkCommandBufferBeginInfo info = {
        TYPE(COMMAND_BUFFER_BEGIN_INFO),
        .flags = level == VK_COMMAND_BUFFER_LEVEL_PRIMARY
                     ? VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT
                     : VK_COMMAND_BUFFER_USAGE_SIMULTANEOUS_USE_BIT,
        .pInheritanceInfo =
            &(VkCommandBufferInheritanceInfo){TYPE(COMMAND_BUFFER_INHERITANCE_INFO)},
    };
    return VK(vkBeginCommandBuffer, recorder->commands, &info);
}

void recorder_destroy(struct recorder *recorder)
{
    if (!recorder->device)
        return;
    vkDestroyCommandPool(recorder->device->handle, recorder->pool, nullptr);
    for (struct set_pool *sets; (sets = recorder->set_pools); free(sets)) {
        recorder->set_pools = sets->next;
        vkDestroyDescriptorPool(recorder->device->handle, sets->pool, nullptr);
    }
}

static void place_barrier(struct recorder *recorder)
{
    struct barrier *pending = &recorder->pending;
    if (!pending->to_stages)
        return;
    VkMemoryBarrier memory = {TYPE(MEMORY_BARRIER), .srcAccessMask = pending->from_access,
                              .dstAccessMask = pending->to_access};
    recorder->device->vk.CmdPipelineBarrier(recorder->commands, pending->from_stages,
                                            pending->to_stages, 0, 1, &memory, 0, nullptr, 0,
                                            nullptr);
    *pending = (struct barrier){};
}

hal_status recorder_end(struct recorder *recorder)
{
    place_barrier(recorder);
    return VK(vkEndCommandBuffer, recorder->commands);
}

/* The masks are as narrow as can be: wider ones more than double a barrier's cost. */
void record_barrier(struct recorder *recorder, uint32_t before, uint32_t after)
{
    struct barrier *pending = &recorder->pending;
    if (before & HAL_STAGE_DISPATCH) {
        pending->from_stages |= COMPUTE;
        pending->from_access |= VK_ACCESS_SHADER_WRITE_BIT;
    }
    if (before & HAL_STAGE_TRANSFER) {
        pending->from_stages |= VK_PIPELINE_STAGE_TRANSFER_BIT;
        pending->from_access |= VK_ACCESS_TRANSFER_WRITE_BIT;
    }
    if (after & HAL_STAGE_DISPATCH) {
        pending->to_stages |= COMPUTE;
        pending->to_access |= VK_ACCESS_SHADER_READ_BIT | VK_ACCESS_SHADER_WRITE_BIT;
        recorder->uniforms_stale = true;
    }
    if (after & HAL_STAGE_TRANSFER) {
        pending->to_stages |= VK_PIPELINE_STAGE_TRANSFER_BIT;
        pending->to_access |= VK_ACCESS_TRANSFER_READ_BIT | VK_ACCESS_TRANSFER_WRITE_BIT;
    }
}

static void extend_barrier(struct recorder *recorder, uint32_t before, VkPipelineStageFlags stage,
                           VkAccessFlags access)
{
    record_barrier(recorder, before, 0);
    recorder->pending.to_stages |= stage;
    recorder->pending.to_access |= access;
}

void record_host_barrier(struct recorder *recorder)
{
    if (recorder->writes_for_host)
        extend_barrier(recorder, HAL_STAGE_BOTH, VK_PIPELINE_STAGE_HOST_BIT,
                       VK_ACCESS_HOST_READ_BIT);
}

static void note_write(struct recorder *recorder, const hal_block *block)
{
    recorder->writes_for_host |=
        block->kind != HAL_MEMORY_DEVICE || (block->flags & (HAL_BLOCK_DIRECT | HAL_BLOCK_FOREIGN));
}

void record_copy(struct recorder *recorder, const hal_span *to, const hal_span *from)
{
    place_barrier(recorder);
    note_write(recorder, to->block);
    uint64_t head = 0, body = to->size;
    if (to->size >= LONG_COPY && (to->offset - from->offset) % 4 == 0) {
        head = -to->offset % COPY_ALIGNMENT;
        body = (to->size - head) / COPY_ALIGNMENT * COPY_ALIGNMENT;
    }
    const uint64_t cuts[] = {0, head, head + body, to->size};
    for (const uint64_t *cut = cuts; cut < cuts + COUNT_OF(cuts) - 1; cut++)
        if (cut[0] < cut[1])
            vkCmdCopyBuffer(
                recorder->commands, from->block->memory->buffer, to->block->memory->buffer, 1,
                &(VkBufferCopy){from->offset + cut[0], to->offset + cut[0], cut[1] - cut[0]});
}

void record_fill(struct recorder *recorder, const hal_span *to, uint32_t pattern)
{
    place_barrier(recorder);
    note_write(recorder, to->block);
    vkCmdFillBuffer(recorder->commands, to->block->memory->buffer, to->offset, to->size, pattern);
}

static hal_status add_set_pool(VkDevice device, struct set_pool **link)
{
    struct set_pool *sets = calloc(1, sizeof *sets);
    if (!sets)
        return FAIL_NO_MEMORY();
    VkDescriptorPoolSize sizes[] = {{VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, DESCRIPTORS_PER_POOL},
                                    {VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER, DESCRIPTORS_PER_POOL}};
    VkDescriptorPoolCreateInfo info = {TYPE(DESCRIPTOR_POOL_CREATE_INFO), .maxSets = SETS_PER_POOL,
                                       .poolSizeCount = COUNT_OF(sizes), .pPoolSizes = sizes};
    hal_status status = VK(vkCreateDescriptorPool, device, &info, nullptr, &sets->pool);
    if (status == HAL_OK)
        *link = sets;
    else
        free(sets);
    return status;
}

static hal_status bind_new_set(struct recorder *recorder, const hal_launch *launch)
{
    VkDevice device = recorder->device->handle;
    const hal_plugin_kernel *kernel = launch->kernel;
    struct set_pool *sets = recorder->current_set_pool;
    if (!sets || sets->set_count == SETS_PER_POOL ||
        sets->descriptor_count + launch->buffer_count > DESCRIPTORS_PER_POOL) {
        struct set_pool **link = sets ? &sets->next : &recorder->set_pools;
        if (!*link)
            TRY(add_set_pool(device, link));
        sets = recorder->current_set_pool = *link;
    }
    VkDescriptorSetAllocateInfo info = {TYPE(DESCRIPTOR_SET_ALLOCATE_INFO),
                                        .descriptorPool = sets->pool, .descriptorSetCount = 1,
                                        .pSetLayouts = &kernel->set_layout};
    VkDescriptorSet set;
    sets->set_count++;
    sets->descriptor_count += launch->buffer_count;
    TRY(VK(vkAllocateDescriptorSets, device, &info, &set));
    vkUpdateDescriptorSetWithTemplate(device, set, kernel->update, recorder->bound);
    vkCmdBindDescriptorSets(recorder->commands, VK_PIPELINE_BIND_POINT_COMPUTE, kernel->layout, 0,
                            1, &set, 0, nullptr);
    return HAL_OK;
}

static VkDescriptorBufferInfo descriptor_of(const hal_plugin_device *device, const hal_span *span)
{
    if (span->size)
        return (VkDescriptorBufferInfo){span->block->memory->buffer, span->offset, span->size};
    /* The shortest range holds no whole element, so that an array's length is still 0. */
    return device->dummy.memory ? (VkDescriptorBufferInfo){device->dummy.memory->buffer, 0, 1}
                                : (VkDescriptorBufferInfo){VK_NULL_HANDLE, 0, VK_WHOLE_SIZE};
}

static hal_status bind(struct recorder *recorder, const hal_launch *launch)
{
    const hal_plugin_device *device = recorder->device;
    const hal_plugin_kernel *kernel = launch->kernel;
    bool changed = kernel != recorder->kernel;
    if (changed)
        device->vk.CmdBindPipeline(recorder->commands, VK_PIPELINE_BIND_POINT_COMPUTE,
                                   kernel->pipeline);
    for (uint32_t i = 0; i < launch->buffer_count; i++) {
        VkDescriptorBufferInfo next = descriptor_of(device, &launch->buffers[i]);
        VkDescriptorBufferInfo *bound = &recorder->bound[i];
        changed |= next.buffer != bound->buffer || next.offset != bound->offset ||
                   next.range != bound->range;
        *bound = next;
        note_write(recorder, launch->buffers[i].block);
    }
    recorder->kernel = nullptr;
    if (changed && kernel->pushes_descriptors)
        device->vk.CmdPushDescriptorSetWithTemplateKHR(recorder->commands, kernel->update,
                                                       kernel->layout, 0, recorder->bound);
    else if (changed && launch->buffer_count)
        TRY(bind_new_set(recorder, launch));
    recorder->kernel = kernel;
    if (launch->constants_size)
        device->vk.CmdPushConstants(recorder->commands, kernel->layout, VK_SHADER_STAGE_COMPUTE_BIT,
                                    0, launch->constants_size, launch->constants);
    return HAL_OK;
}

hal_status record_dispatch(struct recorder *recorder, const hal_launch *launch,
                           const hal_span *groups)
{
    const hal_plugin_device *device = recorder->device;
    const struct debug_functions *debug = &device->backend->debug;
    if (launch->kernel->reads_uniforms && recorder->uniforms_stale) {
        /* This continues the earlier barriers, which reached only the other shader accesses. */
        extend_barrier(recorder, HAL_STAGE_DISPATCH, COMPUTE, VK_ACCESS_UNIFORM_READ_BIT);
        recorder->uniforms_stale = false;
    }
    if (groups)
        extend_barrier(recorder, HAL_STAGE_DISPATCH, VK_PIPELINE_STAGE_DRAW_INDIRECT_BIT,
                       VK_ACCESS_INDIRECT_COMMAND_READ_BIT);
    place_barrier(recorder);
    TRY(bind(recorder, launch));

    if (device->adapter->labelled)
        debug->CmdBeginDebugUtilsLabelEXT(
            recorder->commands, &(VkDebugUtilsLabelEXT){TYPE(DEBUG_UTILS_LABEL_EXT),
                                                        .pLabelName = launch->kernel->label});
    if (groups)
        vkCmdDispatchIndirect(recorder->commands, groups->block->memory->buffer, groups->offset);
    else
        device->vk.CmdDispatch(recorder->commands, launch->groups[0], launch->groups[1],
                               launch->groups[2]);
    if (device->adapter->labelled)
        debug->CmdEndDebugUtilsLabelEXT(recorder->commands);
    return HAL_OK;
}

void record_graph(struct recorder *recorder, const hal_plugin_graph *graph)
{
    place_barrier(recorder);
    vkCmdExecuteCommands(recorder->commands, 1, &graph->recorder.commands);
    recorder->writes_for_host |= graph->recorder.writes_for_host;
    recorder->kernel = nullptr;
}

void record_timestamp(struct recorder *recorder, VkQueryPool pool, uint32_t slot)
{
    vkCmdResetQueryPool(recorder->commands, pool, slot, 1);
    vkCmdWriteTimestamp(recorder->commands, VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT, pool, slot);
    /* Later commands would otherwise start ahead of the time that is noted. */
    record_barrier(recorder, HAL_STAGE_BOTH, HAL_STAGE_BOTH);
}
