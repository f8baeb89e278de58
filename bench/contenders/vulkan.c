/* Plain Vulkan: push descriptors, shader-only barriers where needed, one submit and a fence wait,
 * with the staging and job buffers kept. */
#include "contender.h"

#include <stdio.h>
#include <vulkan/vulkan.h>

#define CHECK(call) check(call, #call)

typedef struct allocation {
    VkBuffer handle;
    VkDeviceMemory memory;
    uint64_t size;
    void *mapped;
} allocation;

typedef struct pipeline {
    VkPipeline handle;
    VkPipelineLayout layout;
} pipeline;

/* A command buffer, and what is bound in it so that nothing is bound twice. */
typedef struct encoder {
    VkCommandBuffer commands;
    bool open;
    const kernel *bound_kernel;
    buffer bound_buffers[MAX_BINDINGS];
} encoder;

static VkDevice device;
static VkQueue queue;
static VkFence fence;
static bool fence_pending;
static VkPhysicalDeviceMemoryProperties memory_properties;
static PFN_vkCmdPushDescriptorSetKHR push_descriptor_set;
static encoder batch, recording;
static allocation staging, job_data;

static void check(VkResult result, const char *call)
{
    if (result < VK_SUCCESS)
        FAIL("%s: error %d", call, result);
}

static device_id identify(VkPhysicalDevice candidate)
{
    VkPhysicalDeviceIDProperties ids = {.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_ID_PROPERTIES};
    VkPhysicalDeviceProperties2 all = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2,
        .pNext = &ids,
    };
    vkGetPhysicalDeviceProperties2(candidate, &all);
    device_id id = {.is_gpu = all.properties.deviceType != VK_PHYSICAL_DEVICE_TYPE_CPU};
    snprintf(id.name, sizeof id.name, "%s", all.properties.deviceName);
    memcpy(id.uuid, ids.deviceUUID, sizeof id.uuid);
    return id;
}

static VkPhysicalDevice find_device(const device_id *wanted, device_id *opened)
{
    const VkApplicationInfo application = {
        .sType = VK_STRUCTURE_TYPE_APPLICATION_INFO,
        .apiVersion = VK_API_VERSION_1_1,
    };
    const VkInstanceCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO,
        .pApplicationInfo = &application,
    };
    VkInstance instance;
    CHECK(vkCreateInstance(&info, nullptr, &instance));

    VkPhysicalDevice devices[MAX_DEVICES];
    device_id found[MAX_DEVICES] = {};
    uint32_t count = MAX_DEVICES;
    CHECK(vkEnumeratePhysicalDevices(instance, &count, devices));
    for (uint32_t i = 0; i < count; i++)
        found[i] = identify(devices[i]);
    const size_t chosen = device_choose(wanted, found, count);
    *opened = found[chosen];
    return devices[chosen];
}

static uint32_t find_compute_family(VkPhysicalDevice physical)
{
    VkQueueFamilyProperties families[16];
    uint32_t count = COUNT_OF(families);
    vkGetPhysicalDeviceQueueFamilyProperties(physical, &count, families);
    for (uint32_t i = 0; i < count; i++)
        if (families[i].queueFlags & VK_QUEUE_COMPUTE_BIT)
            return i;
    FAIL("the device has no compute queue");
}

static void create_device(VkPhysicalDevice physical, uint32_t family, bool robust)
{
    const char *const extensions[] = {VK_KHR_PUSH_DESCRIPTOR_EXTENSION_NAME,
                                      VK_EXT_ROBUSTNESS_2_EXTENSION_NAME};
    const VkPhysicalDeviceRobustness2FeaturesEXT robustness = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_ROBUSTNESS_2_FEATURES_EXT,
        .robustBufferAccess2 = VK_TRUE,
    };
    const VkDeviceQueueCreateInfo queue_info = {
        .sType = VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO,
        .queueFamilyIndex = family,
        .queueCount = 1,
        .pQueuePriorities = &(float){1},
    };
    const VkDeviceCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
        .pNext = robust ? &robustness : nullptr,
        .queueCreateInfoCount = 1,
        .pQueueCreateInfos = &queue_info,
        .enabledExtensionCount = robust ? 2 : 1,
        .ppEnabledExtensionNames = extensions,
        .pEnabledFeatures = &(VkPhysicalDeviceFeatures){.robustBufferAccess = robust},
    };
    CHECK(vkCreateDevice(physical, &info, nullptr, &device));
    vkGetDeviceQueue(device, family, 0, &queue);
    push_descriptor_set =
        (PFN_vkCmdPushDescriptorSetKHR)vkGetDeviceProcAddr(device, "vkCmdPushDescriptorSetKHR");
}

static void open_device(const device_request *request, device_id *opened)
{
    VkPhysicalDevice physical = find_device(&request->device, opened);
    const uint32_t family = find_compute_family(physical);
    vkGetPhysicalDeviceMemoryProperties(physical, &memory_properties);
    create_device(physical, family, request->robust);

    const VkCommandPoolCreateInfo pool_info = {
        .sType = VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO,
        .flags = VK_COMMAND_POOL_CREATE_RESET_COMMAND_BUFFER_BIT,
        .queueFamilyIndex = family,
    };
    VkCommandBufferAllocateInfo commands_info = {
        .sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO,
        .commandBufferCount = 1,
    };
    const VkFenceCreateInfo fence_info = {.sType = VK_STRUCTURE_TYPE_FENCE_CREATE_INFO};
    CHECK(vkCreateCommandPool(device, &pool_info, nullptr, &commands_info.commandPool));
    CHECK(vkAllocateCommandBuffers(device, &commands_info, &batch.commands));
    CHECK(vkAllocateCommandBuffers(device, &commands_info, &recording.commands));
    CHECK(vkCreateFence(device, &fence_info, nullptr, &fence));
}

static VkPipelineLayout create_layout(const kernel *shape)
{
    VkDescriptorSetLayoutBinding bindings[MAX_BINDINGS];
    for (uint32_t i = 0; i < shape->buffer_count; i++)
        bindings[i] = (VkDescriptorSetLayoutBinding){
            .binding = i,
            .descriptorType = VK_DESCRIPTOR_TYPE_STORAGE_BUFFER,
            .descriptorCount = 1,
            .stageFlags = VK_SHADER_STAGE_COMPUTE_BIT,
        };
    const VkDescriptorSetLayoutCreateInfo set_info = {
        .sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO,
        .flags = VK_DESCRIPTOR_SET_LAYOUT_CREATE_PUSH_DESCRIPTOR_BIT_KHR,
        .bindingCount = shape->buffer_count,
        .pBindings = bindings,
    };
    VkDescriptorSetLayout set;
    CHECK(vkCreateDescriptorSetLayout(device, &set_info, nullptr, &set));

    const VkPushConstantRange push = {VK_SHADER_STAGE_COMPUTE_BIT, 0, shape->push_size};
    const VkPipelineLayoutCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO,
        .setLayoutCount = 1,
        .pSetLayouts = &set,
        .pushConstantRangeCount = 1,
        .pPushConstantRanges = &push,
    };
    VkPipelineLayout layout;
    CHECK(vkCreatePipelineLayout(device, &info, nullptr, &layout));
    return layout;
}

static void kernel_create(kernel *created)
{
    const VkShaderModuleCreateInfo module_info = {
        .sType = VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO,
        .codeSize = created->code->spirv_size,
        .pCode = created->code->spirv,
    };
    VkShaderModule module;
    CHECK(vkCreateShaderModule(device, &module_info, nullptr, &module));

    const VkSpecializationInfo specialization = {
        .mapEntryCount = 1,
        .pMapEntries = &(VkSpecializationMapEntry){.size = sizeof created->constant},
        .dataSize = sizeof created->constant,
        .pData = &created->constant,
    };
    const VkComputePipelineCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
        .stage = {.sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
                  .stage = VK_SHADER_STAGE_COMPUTE_BIT,
                  .module = module,
                  .pName = "main",
                  .pSpecializationInfo = &specialization},
        .layout = create_layout(created),
    };
    pipeline *made = created->object = allocate(sizeof *made);
    made->layout = info.layout;
    CHECK(vkCreateComputePipelines(device, VK_NULL_HANDLE, 1, &info, nullptr, &made->handle));
    vkDestroyShaderModule(device, module, nullptr);
}

static uint32_t find_memory_type(uint32_t allowed, VkMemoryPropertyFlags flags)
{
    for (uint32_t i = 0; i < memory_properties.memoryTypeCount; i++)
        if ((allowed >> i & 1) && (memory_properties.memoryTypes[i].propertyFlags & flags) == flags)
            return i;
    FAIL("the device has no memory with the properties 0x%x", flags);
}

static allocation allocation_create(uint64_t size, VkMemoryPropertyFlags flags)
{
    allocation made = {.size = size};
    const VkBufferCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO,
        .size = size,
        .usage = VK_BUFFER_USAGE_STORAGE_BUFFER_BIT | VK_BUFFER_USAGE_TRANSFER_SRC_BIT |
                 VK_BUFFER_USAGE_TRANSFER_DST_BIT,
    };
    CHECK(vkCreateBuffer(device, &info, nullptr, &made.handle));

    VkMemoryRequirements needs;
    vkGetBufferMemoryRequirements(device, made.handle, &needs);
    const VkMemoryAllocateInfo memory_info = {
        .sType = VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO,
        .allocationSize = needs.size,
        .memoryTypeIndex = find_memory_type(needs.memoryTypeBits, flags),
    };
    CHECK(vkAllocateMemory(device, &memory_info, nullptr, &made.memory));
    CHECK(vkBindBufferMemory(device, made.handle, made.memory, 0));
    if (flags & VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT)
        CHECK(vkMapMemory(device, made.memory, 0, VK_WHOLE_SIZE, 0, &made.mapped));
    return made;
}

static void allocation_destroy(const allocation *destroyed)
{
    vkDestroyBuffer(device, destroyed->handle, nullptr);
    vkFreeMemory(device, destroyed->memory, nullptr);
}

static void grow(allocation *kept, uint64_t size, VkMemoryPropertyFlags flags)
{
    if (kept->size >= size)
        return;
    allocation_destroy(kept);
    *kept = allocation_create(size, flags);
}

/* Cached, or reading it back would be many times slower. */
static void grow_staging(uint64_t size)
{
    grow(&staging, size,
         VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT |
             VK_MEMORY_PROPERTY_HOST_CACHED_BIT);
}

static buffer buffer_create(uint64_t size)
{
    allocation *made = allocate(sizeof *made);
    *made = allocation_create(size, VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT);
    return (buffer){.object = made};
}

static void buffer_release(buffer released)
{
    allocation_destroy(released.object);
    free(released.object);
}

static void begin(encoder *begun, VkCommandBufferUsageFlags flags)
{
    const VkCommandBufferBeginInfo info = {
        .sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO,
        .flags = flags,
    };
    CHECK(vkBeginCommandBuffer(begun->commands, &info));
    *begun = (encoder){.commands = begun->commands, .open = true};
}

static void end(encoder *ended)
{
    CHECK(vkEndCommandBuffer(ended->commands));
    ended->open = false;
}

static encoder *open_batch(void)
{
    if (!batch.open)
        begin(&batch, VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT);
    return &batch;
}

static void submit(const encoder *submitted)
{
    const VkSubmitInfo info = {
        .sType = VK_STRUCTURE_TYPE_SUBMIT_INFO,
        .commandBufferCount = 1,
        .pCommandBuffers = &submitted->commands,
    };
    CHECK(vkQueueSubmit(queue, 1, &info, fence));
    fence_pending = true;
}

static void wait_idle(void)
{
    if (batch.open) {
        end(&batch);
        submit(&batch);
    }
    if (!fence_pending)
        return;
    CHECK(vkWaitForFences(device, 1, &fence, VK_TRUE, UINT64_MAX));
    CHECK(vkResetFences(device, 1, &fence));
    fence_pending = false;
}

typedef struct scope {
    VkPipelineStageFlags stage;
    VkAccessFlags reads, writes;
} scope;

static const scope shader = {VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT, VK_ACCESS_SHADER_READ_BIT,
                             VK_ACCESS_SHADER_WRITE_BIT};
static const scope transfer = {VK_PIPELINE_STAGE_TRANSFER_BIT, VK_ACCESS_TRANSFER_READ_BIT,
                               VK_ACCESS_TRANSFER_WRITE_BIT};
static const scope host = {VK_PIPELINE_STAGE_HOST_BIT, VK_ACCESS_HOST_READ_BIT, 0};

static void barrier(const encoder *to, scope before, scope after)
{
    const VkMemoryBarrier memory = {
        .sType = VK_STRUCTURE_TYPE_MEMORY_BARRIER,
        .srcAccessMask = before.writes,
        .dstAccessMask = after.reads | after.writes,
    };
    vkCmdPipelineBarrier(to->commands, before.stage, after.stage, 0, 1, &memory, 0, nullptr, 0,
                         nullptr);
}

static void copy(buffer to, uint64_t to_offset, buffer from, uint64_t from_offset, uint64_t size)
{
    const allocation *target = to.object, *source = from.object;
    vkCmdCopyBuffer(open_batch()->commands, source->handle, target->handle, 1,
                    &(VkBufferCopy){from_offset, to_offset, size});
}

static void fill(buffer to, uint64_t offset, uint64_t size, uint32_t word)
{
    const allocation *target = to.object;
    vkCmdFillBuffer(open_batch()->commands, target->handle, offset, size, word);
}

static void stage_upload(buffer to, uint64_t offset, const void *data, uint64_t size)
{
    grow_staging(size);
    memcpy(staging.mapped, data, size);
    copy(to, offset, (buffer){.object = &staging}, 0, size);
}

static void upload(buffer to, uint64_t offset, const void *data, uint64_t size)
{
    stage_upload(to, offset, data, size);
    wait_idle();
}

static void download(buffer from, uint64_t offset, void *data, uint64_t size)
{
    grow_staging(size);
    copy((buffer){.object = &staging}, 0, from, offset, size);
    barrier(&batch, transfer, host);
    wait_idle();
    memcpy(data, staging.mapped, size);
}

static void bind_buffers(encoder *to, const dispatch *command, VkPipelineLayout layout)
{
    const uint32_t count = command->kernel->buffer_count;
    VkDescriptorBufferInfo ranges[MAX_BINDINGS];
    VkWriteDescriptorSet writes[MAX_BINDINGS];
    for (uint32_t i = 0; i < count; i++) {
        const allocation *bound = command->buffers[i].object;
        ranges[i] = (VkDescriptorBufferInfo){bound->handle, 0, bound->size};
        writes[i] = (VkWriteDescriptorSet){
            .sType = VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET,
            .dstBinding = i,
            .descriptorCount = 1,
            .descriptorType = VK_DESCRIPTOR_TYPE_STORAGE_BUFFER,
            .pBufferInfo = &ranges[i],
        };
    }
    push_descriptor_set(to->commands, VK_PIPELINE_BIND_POINT_COMPUTE, layout, 0, count, writes);
    memcpy(to->bound_buffers, command->buffers, count * sizeof *to->bound_buffers);
}

static bool has_buffers(const encoder *to, const dispatch *command)
{
    for (uint32_t i = 0; i < command->kernel->buffer_count; i++)
        if (to->bound_buffers[i].object != command->buffers[i].object)
            return false;
    return true;
}

static void encode(encoder *to, const dispatch *command)
{
    const pipeline *used = command->kernel->object;
    const bool new_kernel = command->kernel != to->bound_kernel;
    if (command->needs_barrier)
        barrier(to, shader, shader);
    if (new_kernel)
        vkCmdBindPipeline(to->commands, VK_PIPELINE_BIND_POINT_COMPUTE, used->handle);
    if (new_kernel || !has_buffers(to, command))
        bind_buffers(to, command, used->layout);
    to->bound_kernel = command->kernel;
    vkCmdPushConstants(to->commands, used->layout, VK_SHADER_STAGE_COMPUTE_BIT, 0,
                       command->kernel->push_size, command->push);
    vkCmdDispatch(to->commands, command->groups[0], command->groups[1], 1);
}

static void enqueue(const dispatch *command)
{
    encode(open_batch(), command);
}

static void job(dispatch command, const void *input, void *output, uint64_t size)
{
    grow(&job_data, size, VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT);
    command.buffers[0].object = &job_data;
    stage_upload(command.buffers[0], 0, input, size);
    barrier(&batch, transfer, shader);
    enqueue(&command);
    barrier(&batch, shader, transfer);
    download(command.buffers[0], 0, output, size);
}

static void record(const dispatch *commands, size_t count)
{
    begin(&recording, 0);
    for (size_t i = 0; i < count; i++)
        encode(&recording, &commands[i]);
    end(&recording);
}

static void replay(void)
{
    submit(&recording);
}

const contender bench_contender = {
    .open = open_device,
    .kernel_create = kernel_create,
    .buffer_create = buffer_create,
    .buffer_release = buffer_release,
    .upload = upload,
    .download = download,
    .dispatch = enqueue,
    .wait = wait_idle,
    .job = job,
    .copy = copy,
    .fill = fill,
    .record = record,
    .update = record,
    .replay = replay,
    .max_live_buffers = 1024, /* maxMemoryAllocationCount may be as low as 4096 */
};
