#include "native.h"
#include "timeline.h"

#include <hal/dlpack.h>

struct export {
    DLManagedTensor tensor;
    int64_t numbers[]; /* the shape, then the strides */
};

static void delete_export(DLManagedTensor *tensor)
{
    hal_buffer_release(tensor->manager_ctx);
    free(tensor);
}

static void delete_import(void *user)
{
    DLManagedTensor *tensor = user;
    if (tensor->deleter)
        tensor->deleter(tensor);
}

static hal_status locate(const hal_device *device, DLDevice *place)
{
    if (!device->plugin.dlpack_type)
        return FAIL(HAL_ERROR_UNSUPPORTED, "DLPack knows no backend %s", device->info.backend);
    *place = (DLDevice){(DLDeviceType)device->plugin.dlpack_type, (int)device->info.index};
    return HAL_OK;
}

/* Gives the size in bytes of a row-major tensor, and its strides. */
static hal_status measure(const DLTensor *tensor, int64_t *strides, uint64_t *size)
{
    REQUIRE(tensor->ndim >= 0 && tensor->ndim <= HAL_MAX_DIMENSIONS,
            "%d dimensions are not from 0 to %d", tensor->ndim, HAL_MAX_DIMENSIONS);
    REQUIRE(tensor->shape || !tensor->ndim, "shape is NULL");
    uint64_t bits = (uint64_t)tensor->dtype.bits * tensor->dtype.lanes, count = 1;
    REQUIRE(bits && bits % 8 == 0, "an element of %" PRIu64 " bits is no whole bytes", bits);
    for (int i = tensor->ndim; i-- > 0;) {
        REQUIRE(tensor->shape[i] >= 0, "dimension %d is negative", i);
        strides[i] = (int64_t)count;
        count = hal_array_size(count, (uint64_t)tensor->shape[i]);
    }
    *size = hal_array_size(count, bits / 8);
    return HAL_OK;
}

static hal_status describe(hal_buffer *buffer, uint64_t size, DLTensor *tensor)
{
    hal_device *device = buffer->device;
    hal_native_memory native = {};
    TRY(buffer_check(device, buffer, 0, size));
    TRY(native_describe(buffer, device->plugin.native_api, &native));
    TRY(device_usable(device));
    TRY(device_wait_for_hazards(device, &buffer->root->uses, buffer_extent(buffer, 0, size), true));
    /* Array libraries pass over byte_offset where a handle is an address. */
    tensor->byte_offset = native.handle == buffer_block(buffer)->address ? 0 : native.offset;
    uintptr_t data = (uintptr_t)(native.handle + native.offset - tensor->byte_offset);
    memcpy(&tensor->data, &data, sizeof data);
    return HAL_OK;
}

static hal_status export_tensor(hal_buffer *buffer, DLTensor tensor, DLManagedTensor **made)
{
    CLEAR_OUT(made);
    REQUIRE_POINTER(buffer);
    int64_t strides[HAL_MAX_DIMENSIONS];
    uint64_t size;
    TRY(locate(buffer->device, &tensor.device));
    TRY(measure(&tensor, strides, &size));
    TRY(LOCKED(buffer->device, describe(buffer, size, &tensor)));

    struct export *export = malloc(sizeof *export + 2 * (size_t)tensor.ndim * sizeof *strides);
    if (!export)
        return FAIL_NO_MEMORY();
    for (int i = 0; i < tensor.ndim; i++) {
        export->numbers[i] = tensor.shape[i];
        export->numbers[tensor.ndim + i] = strides[i];
    }
    tensor.shape = export->numbers;
    tensor.strides = export->numbers + tensor.ndim;
    export->tensor = (DLManagedTensor){tensor, hal_buffer_retain(buffer), delete_export};
    *made = &export->tensor;
    return HAL_OK;
}

hal_status hal_dlpack_export(hal_buffer *buffer, DLDataType type, const int64_t *shape,
                             int32_t dimension_count, DLManagedTensor **tensor)
{
    DLTensor described = {.ndim = dimension_count, .dtype = type, .shape = (int64_t *)shape};
    return REPORT(export_tensor(buffer, described, tensor));
}

static hal_status import_tensor(hal_device *device, DLManagedTensor *managed, hal_buffer **buffer)
{
    CLEAR_OUT(buffer);
    REQUIRE_POINTER(device);
    REQUIRE(managed, "tensor is NULL");
    const DLTensor *tensor = &managed->dl_tensor;
    DLDevice place;
    int64_t strides[HAL_MAX_DIMENSIONS];
    hal_native_memory native = {.handle = (uintptr_t)tensor->data, .offset = tensor->byte_offset};
    TRY(locate(device, &place));
    REQUIRE(tensor->device.device_type == place.device_type &&
                tensor->device.device_id == place.device_id,
            "the tensor is on device %d of DLPack type %d, and this is device %d of type %d",
            tensor->device.device_id, tensor->device.device_type, place.device_id,
            place.device_type);
    TRY(measure(tensor, strides, &native.size));
    for (int i = 0; tensor->strides && native.size && i < tensor->ndim; i++)
        REQUIRE(tensor->shape[i] == 1 || tensor->strides[i] == strides[i],
                "the tensor is not row-major without gaps: stride %d is %" PRId64 ", not %" PRId64,
                i, tensor->strides[i], strides[i]);

    /* An empty tensor may have no memory at all, and one of libhal's own needs no wrapper. */
    hal_buffer *own = managed->deleter == delete_export ? managed->manager_ctx : nullptr;
    if (native.size && !own)
        return wrap_memory(device, device->plugin.native_api, &native, delete_import, managed,
                           buffer);
    REQUIRE(!own || own->device == device, "the tensor belongs to another device");
    TRY(own ? hal_buffer_view(own, 0, native.size, buffer) : hal_device_buffer(device, 0, buffer));
    delete_import(managed);
    return HAL_OK;
}

hal_status hal_dlpack_import(hal_device *device, DLManagedTensor *tensor, hal_buffer **buffer)
{
    return REPORT(import_tensor(device, tensor, buffer));
}
