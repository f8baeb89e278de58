/* Blocks: one allocation, with one buffer over all of it. */
#include "backend.h"

#define LOCAL VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT
#define VISIBLE VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT
#define COHERENT VK_MEMORY_PROPERTY_HOST_COHERENT_BIT
#define CACHED VK_MEMORY_PROPERTY_HOST_CACHED_BIT

#define HOST_ALIGNMENT 256
#define NO_TYPE UINT32_MAX

/* Small uploads go straight into device blocks up to this size. Mapping larger ones takes long. */
#define MAPPED_BLOCK_LIMIT (128 * MIB)

struct wish {
    VkMemoryPropertyFlags with;
    VkMemoryPropertyFlags without;
};

/* The first type that grants the earliest wish that any grants. The wishes end in an empty one. */
static uint32_t find_type(const struct adapter *adapter, uint32_t allowed, const struct wish *wish)
{
    for (; wish->with; wish++) {
        for (uint32_t i = 0; i < adapter->memory.memoryTypeCount; i++) {
            const VkMemoryType *type = &adapter->memory.memoryTypes[i];
            if ((allowed >> i & 1) && (type->propertyFlags & wish->with) == wish->with &&
                !(type->propertyFlags & wish->without) &&
                !(type->propertyFlags & ~(uint32_t)(LOCAL | VISIBLE | COHERENT | CACHED)) &&
                (!(wish->with & LOCAL) || type->heapIndex == adapter->device_heap))
                return i;
        }
    }
    return NO_TYPE;
}

static const struct wish coherent_wishes[] = {{VISIBLE | COHERENT | CACHED, LOCAL},
                                              {VISIBLE | COHERENT | CACHED, 0},
                                              {VISIBLE | COHERENT, LOCAL},
                                              {VISIBLE | COHERENT, 0},
                                              {0, 0}};
static const struct wish cached_wishes[] = {
    {VISIBLE | COHERENT | CACHED, 0}, {VISIBLE | CACHED, 0}, {VISIBLE | COHERENT, 0}, {0, 0}};
static const struct wish mapped_wishes[] = {
    {LOCAL | VISIBLE | COHERENT | CACHED, 0}, {LOCAL | VISIBLE | COHERENT, 0}, {LOCAL, 0}, {0, 0}};
static const struct wish local_wishes[] = {{LOCAL, 0}, {0, 0}};

uint32_t memory_host_traits(const struct adapter *adapter)
{
    /* Fast reads matter more than coherence, which the core can make up for. */
    uint32_t type = find_type(adapter, UINT32_MAX, cached_wishes);
    if (type == NO_TYPE)
        return 0;
    return adapter->memory.memoryTypes[type].propertyFlags & COHERENT
               ? SHARED_MEMORY_TRAITS
               : HAL_MEMORY_AVAILABLE | HAL_MEMORY_PERSISTENT;
}

static bool wants_mapping(const hal_plugin_device *device, const hal_block *block)
{
    return block->kind != HAL_MEMORY_DEVICE || block->size <= MAPPED_BLOCK_LIMIT ||
           device->info->type != HAL_DEVICE_DISCRETE_GPU;
}

static const struct wish *wishes_for(const hal_plugin_device *device, const hal_block *block)
{
    if (block->kind == HAL_MEMORY_DEVICE)
        return wants_mapping(device, block) ? mapped_wishes : local_wishes;
    bool coherent = (block->flags & HAL_BLOCK_STAGING) ||
                    (device->info->memory_traits[block->kind] & HAL_MEMORY_COHERENT);
    return coherent ? coherent_wishes : cached_wishes;
}

static uint64_t heap_room(const hal_plugin_device *device, uint32_t heap)
{
    const struct adapter *adapter = device->adapter;
    if (!adapter->features.has[EXT_MEMORY_BUDGET])
        return adapter->memory.memoryHeaps[heap].size - device->allocated[heap];
    VkPhysicalDeviceMemoryBudgetPropertiesEXT budget = {
        TYPE(PHYSICAL_DEVICE_MEMORY_BUDGET_PROPERTIES_EXT)};
    vkGetPhysicalDeviceMemoryProperties2(
        adapter->physical, &(VkPhysicalDeviceMemoryProperties2){
                               TYPE(PHYSICAL_DEVICE_MEMORY_PROPERTIES_2), .pNext = &budget});
    return budget.heapBudget[heap] - min_u64(budget.heapBudget[heap], budget.heapUsage[heap]);
}

hal_status memory_info(hal_plugin_device *device, uint64_t *free_size, uint64_t *total_size)
{
    bool known = device->adapter->features.has[EXT_MEMORY_BUDGET];
    *free_size = known ? heap_room(device, device->adapter->device_heap) : 0;
    *total_size = known ? device->info->memory_size : 0;
    return HAL_OK;
}

static hal_status allocate_memory(hal_plugin_device *device, uint32_t type, uint64_t size,
                                  hal_plugin_memory *memory)
{
    const struct adapter *adapter = device->adapter;
    uint32_t heap = adapter->memory.memoryTypes[type].heapIndex;
    /* Past its budget, a driver would move memory to the host unasked. */
    uint64_t room = heap_room(device, heap);
    if (size > room)
        return FAIL(HAL_ERROR_OUT_OF_MEMORY, "the heap has %" PRIu64 " bytes left", room);
    if (device->allocation_count == adapter->limits.maxMemoryAllocationCount)
        return FAIL(HAL_ERROR_OUT_OF_MEMORY, "the driver allows only %u allocations",
                    device->allocation_count);
    VkMemoryAllocateInfo info = {TYPE(MEMORY_ALLOCATE_INFO), .allocationSize = size,
                                 .memoryTypeIndex = type};
    VkDeviceMemory allocation;
    TRY(VK(vkAllocateMemory, device->handle, &info, nullptr, &allocation));
    memory->allocation = allocation;
    memory->allocation_size = size;
    memory->heap = heap;
    device->allocated[heap] += size;
    device->allocation_count++;
    return HAL_OK;
}

static hal_status map_block(hal_plugin_device *device, VkMemoryPropertyFlags flags,
                            hal_block *block)
{
    hal_plugin_memory *memory = block->memory;
    void *data;
    TRY(VK(vkMapMemory, device->handle, memory->allocation, 0, VK_WHOLE_SIZE, 0, &data));
    memory->offset = -(uintptr_t)data % HOST_ALIGNMENT;
    block->host = (char *)data + memory->offset;
    if (flags & COHERENT)
        block->flags |= flags & CACHED ? HAL_BLOCK_DIRECT : HAL_BLOCK_DIRECT_WRITE;
    else
        block->atom_size = device->adapter->limits.nonCoherentAtomSize;
    return HAL_OK;
}

static hal_status allocate(hal_plugin_device *device, hal_block *block)
{
    const struct adapter *adapter = device->adapter;
    hal_plugin_memory *memory = block->memory;
    VkBufferCreateInfo info = {
        TYPE(BUFFER_CREATE_INFO),
        .size = block->size,
        .usage = VK_BUFFER_USAGE_TRANSFER_SRC_BIT | VK_BUFFER_USAGE_TRANSFER_DST_BIT |
                 VK_BUFFER_USAGE_STORAGE_BUFFER_BIT | VK_BUFFER_USAGE_UNIFORM_BUFFER_BIT |
                 VK_BUFFER_USAGE_INDIRECT_BUFFER_BIT,
    };
    VkBuffer buffer;
    TRY(VK(vkCreateBuffer, device->handle, &info, nullptr, &buffer));
    memory->buffer = buffer;
    VkMemoryRequirements needs;
    vkGetBufferMemoryRequirements(device->handle, buffer, &needs);
    uint32_t type = find_type(adapter, needs.memoryTypeBits, wishes_for(device, block));
    if (type == NO_TYPE)
        return FAIL(HAL_ERROR_UNSUPPORTED, "the device has no memory type for such a buffer");

    VkMemoryPropertyFlags flags = adapter->memory.memoryTypes[type].propertyFlags;
    bool mapped = wants_mapping(device, block) && (flags & VISIBLE) &&
                  (block->kind != HAL_MEMORY_DEVICE || (flags & COHERENT));
    /* Only a driver whose memory comes from malloc() maps it at less than a page's alignment. */
    bool padded = mapped && adapter->limits.minMemoryMapAlignment < HOST_ALIGNMENT &&
                  device->info->type == HAL_DEVICE_CPU;
    TRY(allocate_memory(device, type, needs.size + (padded ? HOST_ALIGNMENT : 0), memory));
    if (mapped)
        TRY(map_block(device, flags, block));
    if (memory->offset && (!padded || memory->offset % needs.alignment))
        return FAIL(HAL_ERROR_DRIVER, "vkMapMemory gave a pointer that cannot be aligned");
    return VK(vkBindBufferMemory, device->handle, buffer, memory->allocation, memory->offset);
}

hal_status block_allocate(hal_plugin_device *device, hal_block *block)
{
    block->memory = calloc(1, sizeof *block->memory);
    if (!block->memory)
        return FAIL_NO_MEMORY();
    hal_status status = allocate(device, block);
    if (status != HAL_OK) {
        block_free(device, block);
        block->memory = nullptr;
    }
    return status;
}

void block_free(hal_plugin_device *device, const hal_block *block)
{
    hal_plugin_memory *memory = block->memory;
    if (!(block->flags & HAL_BLOCK_FOREIGN)) {
        vkDestroyBuffer(device->handle, memory->buffer, nullptr);
        vkFreeMemory(device->handle, memory->allocation, nullptr);
    }
    device->allocated[memory->heap] -= memory->allocation_size;
    device->allocation_count -= memory->allocation_size != 0;
    free(memory);
}

void block_native(const hal_block *block, hal_native_memory *native)
{
    native->handle = (uint64_t)block->memory->buffer;
    native->backing = (uint64_t)block->memory->allocation;
}

hal_status block_wrap(hal_plugin_device *device, const hal_native_memory *native, hal_block *block,
                      uint64_t *offset)
{
    block->memory = calloc(1, sizeof *block->memory);
    if (!block->memory)
        return FAIL_NO_MEMORY();
    memcpy(&block->memory->buffer, &native->handle, sizeof native->handle);
    /* Vulkan does not tell a buffer's size, but this is only a little more. */
    VkMemoryRequirements needs;
    vkGetBufferMemoryRequirements(device->handle, block->memory->buffer, &needs);
    block->size = needs.size;
    *offset = native->offset;
    return HAL_OK;
}

static VkMappedMemoryRange range_of(const hal_span *span)
{
    const hal_plugin_memory *memory = span->block->memory;
    return (VkMappedMemoryRange){TYPE(MAPPED_MEMORY_RANGE), .memory = memory->allocation,
                                 .offset = memory->offset + span->offset, .size = span->size};
}

hal_status span_map(hal_plugin_device *device, const hal_span *span, hal_access)
{
    VkMappedMemoryRange range = range_of(span);
    return VK(vkInvalidateMappedMemoryRanges, device->handle, 1, &range);
}

hal_status span_unmap(hal_plugin_device *device, const hal_span *span, hal_access access)
{
    VkMappedMemoryRange range = range_of(span);
    return access & HAL_ACCESS_WRITE ? VK(vkFlushMappedMemoryRanges, device->handle, 1, &range)
                                     : HAL_OK;
}
