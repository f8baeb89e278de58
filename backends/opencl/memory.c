/* Blocks. One that is mapped cannot be a kernel's argument, so those that the host reaches are SVM
 * where there is any, and else have a pinned shadow. */
#include "backend.h"

#define HOST_ALIGNMENT 256

static void *aligned_for_host(void *data)
{
    return (char *)data + -(uintptr_t)data % HOST_ALIGNMENT;
}

static hal_status create_buffer(hal_plugin_device *device, cl_mem_flags flags, uint64_t size,
                                void *storage, cl_mem *buffer)
{
    cl_int code;
    *buffer = clCreateBuffer(device->context, CL_MEM_READ_WRITE | flags, size, storage, &code);
    if (code == CL_OUT_OF_RESOURCES || code == CL_INVALID_BUFFER_SIZE)
        return FAIL(HAL_ERROR_OUT_OF_MEMORY, "clCreateBuffer: error %d", code);
    return api_check(code, "clCreateBuffer");
}

/* Drivers allocate on first use, where running out would fail some later command. */
static hal_status allocate_on_device(hal_plugin_device *device, hal_block *block)
{
    cl_mem *buffer = &block->memory->buffer;
    TRY(create_buffer(device, 0, block->size, nullptr, buffer));
    cl_int code = clEnqueueMigrateMemObjects(
        device->side, 1, buffer, CL_MIGRATE_MEM_OBJECT_CONTENT_UNDEFINED, 0, nullptr, nullptr);
    if (code == CL_OUT_OF_RESOURCES)
        code = CL_MEM_OBJECT_ALLOCATION_FAILURE;
    TRY(api_check(code, "clEnqueueMigrateMemObjects"));
    return CL(clFinish, device->side);
}

static hal_status allocate_pinned(hal_plugin_device *device, hal_block *block)
{
    hal_plugin_memory *memory = block->memory;
    uint64_t size = block->size + HOST_ALIGNMENT;
    TRY(create_buffer(device, CL_MEM_ALLOC_HOST_PTR, size, nullptr, &memory->pinned));
    cl_int code;
    memory->pinned_data =
        clEnqueueMapBuffer(device->side, memory->pinned, CL_TRUE, CL_MAP_READ | CL_MAP_WRITE, 0,
                           size, 0, nullptr, nullptr, &code);
    block->host = aligned_for_host(memory->pinned_data);
    return api_check(code, "clEnqueueMapBuffer");
}

static hal_status allocate_svm(hal_plugin_device *device, hal_block *block)
{
    hal_plugin_memory *memory = block->memory;
    bool fine = device->adapter->fine_svm;
    /* Drivers refuse alignments above that of the largest type. */
    memory->svm =
        clSVMAlloc(device->context, CL_MEM_READ_WRITE | (fine ? CL_MEM_SVM_FINE_GRAIN_BUFFER : 0),
                   block->size + HOST_ALIGNMENT, 0);
    if (!memory->svm)
        return FAIL(HAL_ERROR_OUT_OF_MEMORY, "clSVMAlloc failed");
    block->host = aligned_for_host(memory->svm);
    block->address = (uintptr_t)block->host;
    block->atom_size = fine ? 0 : 1;
    block->flags |= fine ? HAL_BLOCK_DIRECT : 0;
    return create_buffer(device, CL_MEM_USE_HOST_PTR, block->size, block->host, &memory->buffer);
}

static hal_status allocate(hal_plugin_device *device, hal_block *block)
{
    const struct adapter *adapter = device->adapter;
    if (block->flags & HAL_BLOCK_STAGING)
        return allocate_pinned(device, block);
    if (block->kind == HAL_MEMORY_DEVICE)
        return adapter->unified ? allocate_svm(device, block) : allocate_on_device(device, block);
    if (adapter->fine_svm || (adapter->coarse_svm && block->kind == HAL_MEMORY_MANAGED))
        return allocate_svm(device, block);
    block->atom_size = 1;
    TRY(allocate_on_device(device, block));
    return allocate_pinned(device, block);
}

hal_status block_allocate(hal_plugin_device *device, hal_block *block)
{
    uint64_t share = block->flags & HAL_BLOCK_STAGING ? 0 : block->size;
    /* Past its own memory, a driver would move buffers to the host unasked. */
    if (share > device->info->memory_size - device->allocated)
        return FAIL(HAL_ERROR_OUT_OF_MEMORY, "the device has %" PRIu64 " bytes in all",
                    device->info->memory_size);
    block->memory = calloc(1, sizeof *block->memory);
    if (!block->memory)
        return FAIL_NO_MEMORY();
    device->allocated += block->memory->device_share = share;
    hal_status status = allocate(device, block);
    if (status != HAL_OK)
        block_free(device, block);
    return status;
}

void block_free(hal_plugin_device *device, const hal_block *block)
{
    hal_plugin_memory *memory = block->memory;
    if (memory->pinned_data) {
        clEnqueueUnmapMemObject(device->side, memory->pinned, memory->pinned_data, 0, nullptr,
                                nullptr);
        clFinish(device->side);
    }
    if (memory->pinned)
        clReleaseMemObject(memory->pinned);
    bool own = !(block->flags & HAL_BLOCK_FOREIGN);
    if (own && memory->buffer)
        clReleaseMemObject(memory->buffer);
    if (own && memory->svm)
        clSVMFree(device->context, memory->svm);
    device->allocated -= memory->device_share;
    device->releases++;
    free(memory);
}

#define QUERY(buffer, name, value)                                                                 \
    CL(clGetMemObjectInfo, buffer, name, sizeof(value), &(value), nullptr)

void block_native(const hal_block *block, hal_native_memory *native)
{
    native->handle = (uintptr_t)block->memory->buffer;
    native->backing = (uintptr_t)block->memory->svm;
}

hal_status block_wrap(hal_plugin_device *device, const hal_native_memory *native, hal_block *block,
                      uint64_t *offset)
{
    cl_mem buffer, parent;
    cl_context context;
    size_t start, size;
    memcpy(&buffer, &(uintptr_t){(uintptr_t)native->handle}, sizeof buffer);
    TRY(QUERY(buffer, CL_MEM_CONTEXT, context));
    if (context != device->context)
        return FAIL(HAL_ERROR_INVALID_ARGUMENT, "the cl_mem belongs to another context");
    TRY(QUERY(buffer, CL_MEM_SIZE, size));
    if (native->offset > size || native->size > size - native->offset)
        return FAIL(HAL_ERROR_OUT_OF_RANGE, "the range leaves the cl_mem, which has %zu bytes",
                    size);
    /* A sub-buffer and its parent may not be used side by side, so the parent stands for both. */
    TRY(QUERY(buffer, CL_MEM_ASSOCIATED_MEMOBJECT, parent));
    TRY(QUERY(buffer, CL_MEM_OFFSET, start));
    if (parent)
        TRY(QUERY(parent, CL_MEM_SIZE, size));

    block->memory = calloc(1, sizeof *block->memory);
    if (!block->memory)
        return FAIL_NO_MEMORY();
    block->memory->buffer = parent ? parent : buffer;
    block->size = size;
    *offset = start + native->offset;
    return HAL_OK;
}

/* Only OpenCL 3.0 lets one queue write a part of a cl_mem while another queue uses the rest. */
static cl_command_queue shadow_queue(const hal_plugin_device *device)
{
    return device->adapter->version >= 3000 ? device->side : device->commands;
}

hal_status span_map(hal_plugin_device *device, const hal_span *span, hal_access access)
{
    const hal_plugin_memory *memory = span->block->memory;
    void *data = span_data(span);
    if (memory->svm)
        return CL(clEnqueueSVMMap, device->side, CL_TRUE,
                  CL_MAP_READ | (access & HAL_ACCESS_WRITE ? CL_MAP_WRITE : 0), data, span->size, 0,
                  nullptr, nullptr);
    return CL(clEnqueueReadBuffer, shadow_queue(device), memory->buffer, CL_TRUE, span->offset,
              span->size, data, 0, nullptr, nullptr);
}

hal_status span_unmap(hal_plugin_device *device, const hal_span *span, hal_access access)
{
    const hal_plugin_memory *memory = span->block->memory;
    void *data = span_data(span);
    if (memory->svm) {
        TRY(CL(clEnqueueSVMUnmap, device->side, data, 0, nullptr, nullptr));
        return CL(clFinish, device->side);
    }
    if (!(access & HAL_ACCESS_WRITE))
        return HAL_OK;
    /* A blocking write promises only that its source may be reused. */
    TRY(CL(clEnqueueWriteBuffer, shadow_queue(device), memory->buffer, CL_FALSE, span->offset,
           span->size, data, 0, nullptr, nullptr));
    return CL(clFinish, shadow_queue(device));
}
