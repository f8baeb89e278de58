/* Blocks. With unified addressing, each kind is just an address. */
#include "backend.h"

hal_status memory_info(hal_plugin_device *device, uint64_t *free_size, uint64_t *total_size)
{
    IN_CONTEXT(device);
    size_t left, total;
    TRY(CU(MemGetInfo, &left, &total));
    *free_size = left;
    *total_size = total;
    return HAL_OK;
}

/* Without concurrent access, the host may touch managed memory while kernels run only if it is
 * attached to the host. So it is attached there just while it is mapped, and that goes for whole
 * allocations. */
static hal_status allocate_managed(hal_plugin_device *device, hal_block *block)
{
    bool concurrent = device->adapter->concurrent_managed;
    bool to_host = concurrent && (block->flags & HAL_BLOCK_ATTACH_HOST);
    if (!concurrent || to_host) {
        if (!device->side)
            TRY(CU(StreamCreate, &device->side, CU_STREAM_NON_BLOCKING));
        block->memory = calloc(1, sizeof *block->memory);
        if (!block->memory)
            return FAIL_NO_MEMORY();
    }
    if (!concurrent) {
        block->atom_size = block->size;
        block->flags |= HAL_BLOCK_EXCLUSIVE_MAP;
    }
    CUdeviceptr address = 0;
    hal_status status = CU(MemAllocManaged, &address, block->size,
                           to_host ? CU_MEM_ATTACH_HOST : CU_MEM_ATTACH_GLOBAL);
    if (status != HAL_OK) {
        free(block->memory);
    } else if (to_host) {
        *block->memory = (hal_plugin_memory){.address = address, .next = device->attached_to_host};
        device->attached_to_host = block->memory;
    }
    block->address = address;
    block->host = (void *)(uintptr_t)address; /* NOLINT(performance-no-int-to-ptr) */
    return status;
}

hal_status block_allocate(hal_plugin_device *device, hal_block *block)
{
    IN_CONTEXT(device);
    if (block->kind == HAL_MEMORY_MANAGED)
        return allocate_managed(device, block);
    if (block->kind == HAL_MEMORY_HOST) {
        TRY(CU(MemHostAlloc, &block->host, block->size, CU_MEMHOSTALLOC_DEVICEMAP));
        block->address = (uintptr_t)block->host;
        block->flags |= HAL_BLOCK_DIRECT;
        return HAL_OK;
    }
    CUdeviceptr address;
    TRY(CU(MemAlloc, &address, block->size));
    block->address = address;
    return HAL_OK;
}

void block_free(hal_plugin_device *device, const hal_block *block)
{
    if (block->flags & HAL_BLOCK_FOREIGN)
        return;
    IN_CONTEXT(device);
    if (block->kind == HAL_MEMORY_HOST)
        cu.MemFreeHost(block->host);
    else
        cu.MemFree(block->address);
    for (hal_plugin_memory **link = &device->attached_to_host; block->memory && *link;
         link = &(*link)->next) {
        if (*link == block->memory) {
            *link = block->memory->next;
            break;
        }
    }
    free(block->memory);
}

void block_native(const hal_block *block, hal_native_memory *native)
{
    native->handle = block->address;
}

hal_status block_wrap(hal_plugin_device *device, const hal_native_memory *native, hal_block *block,
                      uint64_t *offset)
{
    IN_CONTEXT(device);
    CUdeviceptr address = native->handle + native->offset, start = 0;
    size_t size = 0;
    unsigned type = 0, managed = 0;
    int ordinal = 0;
    CUpointer_attribute names[] = {
        CU_POINTER_ATTRIBUTE_RANGE_START_ADDR, CU_POINTER_ATTRIBUTE_RANGE_SIZE,
        CU_POINTER_ATTRIBUTE_MEMORY_TYPE, CU_POINTER_ATTRIBUTE_IS_MANAGED,
        CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL};
    void *values[] = {&start, &size, &type, &managed, &ordinal};
    /* An address that the driver does not know is a success that leaves defaults. */
    TRY(CU(PointerGetAttributes, COUNT_OF(names), names, values, address));
    if (!type || !size)
        return FAIL(HAL_ERROR_INVALID_ARGUMENT, "0x%llx is no address that CUDA knows", address);
    if (type == CU_MEMORYTYPE_DEVICE && !managed && ordinal != device->adapter->id)
        return FAIL(HAL_ERROR_INVALID_ARGUMENT, "the memory lies on CUDA device %d", ordinal);
    block->address = start;
    block->size = size;
    *offset = address - start;
    return HAL_OK;
}

static hal_status attach(hal_plugin_device *device, CUdeviceptr address, CUmemAttach_flags where)
{
    IN_CONTEXT(device);
    TRY(CU(StreamAttachMemAsync, device->side, address, 0, where));
    return CU(StreamSynchronize, device->side);
}

/* With concurrent access, kernels may use memory that is attached to the host. But
 * compute-sanitizer stops them. */
hal_status attach_for_kernels(hal_plugin_device *device)
{
    for (; device->attached_to_host; device->attached_to_host = device->attached_to_host->next)
        TRY(attach(device, device->attached_to_host->address, CU_MEM_ATTACH_GLOBAL));
    return HAL_OK;
}

hal_status span_map(hal_plugin_device *device, const hal_span *span, hal_access)
{
    if (span->block->memory->map_count == 0)
        TRY(attach(device, span->block->address, CU_MEM_ATTACH_HOST));
    span->block->memory->map_count++;
    return HAL_OK;
}

hal_status span_unmap(hal_plugin_device *device, const hal_span *span, hal_access)
{
    return --span->block->memory->map_count
               ? HAL_OK
               : attach(device, span->block->address, CU_MEM_ATTACH_GLOBAL);
}

hal_status span_advise(hal_plugin_device *device, const hal_span *span, hal_advice advice,
                       hal_plugin_device *location)
{
    static_assert((CUmem_advise)HAL_ADVICE_SET_READ_MOSTLY == CU_MEM_ADVISE_SET_READ_MOSTLY &&
                      (CUmem_advise)HAL_ADVICE_UNSET_ACCESSED_BY == CU_MEM_ADVISE_UNSET_ACCESSED_BY,
                  "the hints are numbered as CUDA's are");
    /* Only such a device may be named as a location. */
    if (location && !location->adapter->concurrent_managed)
        return HAL_OK;
    IN_CONTEXT(device);
    return CU(MemAdvise, span_address(span), span->size, (CUmem_advise)advice,
              location ? location->adapter->id : CU_DEVICE_CPU);
}
