/* Blocks. Their pages cost nothing until they are touched, so a device may be large. */
#include "internal.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

static void *reserve_pages(uint64_t size)
{
    int flags = MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE;
    void *pages = mmap(nullptr, size, PROT_READ | PROT_WRITE, flags, -1, 0);
    if (pages == MAP_FAILED)
        abort();
    return pages;
}

static uint64_t device_memory_in(const hal_block *block)
{
    return block->kind == HAL_MEMORY_HOST ? 0 : block->size;
}

hal_status block_allocate(hal_plugin_device *device, hal_block *block)
{
    MAY_FAIL(device);
    GUARANTEED(block->size > 0);
    /* Like real drivers, it lets managed memory oversubscribe the device. */
    if (block->kind == HAL_MEMORY_DEVICE &&
        device->memory_used + block->size > device->info->memory_size)
        return host->fail(HAL_ERROR_OUT_OF_MEMORY, "the test device is full");
    device->memory_used += device_memory_in(block);
    block->memory = allocate(sizeof *block->memory);
    block->memory->bytes = reserve_pages(block->size);
    block->address = (uintptr_t)block->memory->bytes;

    if (block->flags & HAL_BLOCK_STAGING) {
        block->host = block->memory->bytes;
        COUNTER(staging_blocks)++;
        return HAL_OK;
    }
    if (block->kind != HAL_MEMORY_DEVICE && device->backend->atom_size) {
        block->atom_size = device->backend->atom_size;
        block->host = reserve_pages(block->size);
        if (!(device->info->memory_traits[block->kind] & HAL_MEMORY_PERSISTENT))
            block->memory->map_counts = allocate(block->size / block->atom_size + 1);
    } else if (block->kind != HAL_MEMORY_DEVICE || device->backend->block_flags) {
        block->flags |= device->backend->block_flags;
        block->host = block->memory->bytes;
    }
    COUNTER(host_attachments) += (block->flags & HAL_BLOCK_ATTACH_HOST) != 0;
    COUNTER(allocations)++;
    COUNTER(blocks)++;
    COUNTER(block_bytes) += block->size;
    return HAL_OK;
}

void block_free(hal_plugin_device *device, const hal_block *block)
{
    outrun_flaw(device);
    GUARANTEED(block->memory->users == 0);
    if (block->memory->wrapped) {
        COUNTER(blocks)--;
        free(block->memory);
        return;
    }
    device->memory_used -= device_memory_in(block);
    if (block->flags & HAL_BLOCK_STAGING) {
        COUNTER(staging_blocks)--;
    } else {
        COUNTER(blocks)--;
        COUNTER(block_bytes) -= block->size;
    }
    if (block->atom_size)
        munmap(block->host, block->size);
    if (!(block->flags & HAL_BLOCK_FOREIGN))
        munmap(block->memory->bytes, block->size);
    free(block->memory->map_counts);
    free(block->memory);
}

void block_native(const hal_block *block, hal_native_memory *native)
{
    native->handle = block->address;
}

hal_status block_wrap(hal_plugin_device *device, const hal_native_memory *native, hal_block *block,
                      uint64_t *offset)
{
    MAY_FAIL(device);
    block->memory = allocate(sizeof *block->memory);
    block->memory->wrapped = true;
    memcpy(&block->memory->bytes, &native->handle, sizeof block->memory->bytes);
    block->address = native->handle;
    block->size = TEST_PLUGIN_WRAPPED_SIZE;
    *offset = has_flaw(device->backend, "wrong_wrap") ? 0 : native->offset;
    COUNTER(blocks)++;
    return HAL_OK;
}

hal_status memory_info(hal_plugin_device *device, uint64_t *free_size, uint64_t *total_size)
{
    MAY_FAIL(device);
    *total_size = device->info->memory_size;
    *free_size = device->memory_used < *total_size ? *total_size - device->memory_used : 0;
    return HAL_OK;
}

uint8_t *device_bytes(const hal_span *span)
{
    GUARANTEED(span->offset <= span->block->size && span->size <= span->block->size - span->offset);
    return span->block->memory->bytes + span->offset;
}

static uint8_t *host_atoms(const hal_span *span)
{
    uint64_t atom = span->block->atom_size, end = span->offset + span->size;
    GUARANTEED(atom && span->offset % atom == 0 && (end % atom == 0 || end == span->block->size));
    return (uint8_t *)span->block->host + span->offset;
}

hal_status map(hal_plugin_device *device, const hal_span *span, hal_access)
{
    MAY_FAIL(device);
    uint8_t *counts = span->block->memory->map_counts;
    uint64_t atom = span->block->atom_size;
    for (uint64_t at = 0; at < span->size; at += atom)
        if (!counts || counts[(span->offset + at) / atom]++ == 0)
            memcpy(host_atoms(span) + at, device_bytes(span) + at, atom);
    COUNTER(open_maps)++;
    return HAL_OK;
}

hal_status unmap(hal_plugin_device *device, const hal_span *span, hal_access access)
{
    MAY_FAIL(device);
    if (access & HAL_ACCESS_WRITE)
        memcpy(device_bytes(span), host_atoms(span), span->size);
    uint8_t *counts = span->block->memory->map_counts;
    for (uint64_t at = 0; counts && at < span->size; at += span->block->atom_size)
        counts[(span->offset + at) / span->block->atom_size]--;
    COUNTER(open_maps)--;
    return HAL_OK;
}

hal_status advise(hal_plugin_device *device, const hal_span *span, hal_advice, hal_plugin_device *)
{
    MAY_FAIL(device);
    GUARANTEED(span->block->kind == HAL_MEMORY_MANAGED);
    GUARANTEED(device->info->memory_traits[HAL_MEMORY_MANAGED] &
               (HAL_MEMORY_ADVICE | HAL_MEMORY_ACCESSED_BY));
    COUNTER(advices)++;
    return HAL_OK;
}
