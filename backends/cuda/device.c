#include "backend.h"

hal_status device_open(hal_plugin_backend *backend, uint32_t index, hal_plugin_device **device)
{
    hal_plugin_device *made = calloc(1, sizeof *made);
    if (!made)
        return FAIL_NO_MEMORY();
    made->adapter = &backend->adapters[index];
    made->info = &backend->infos[index];
    /* The primary context is the one that the runtime API and its libraries use too. */
    hal_status status = CU(DevicePrimaryCtxRetain, &made->context, made->adapter->id);
    if (status == HAL_OK)
        *device = made;
    else
        free(made);
    return status;
}

static void destroy_objects(const hal_plugin_device *device)
{
    IN_CONTEXT(device);
    if (device->side)
        cu.StreamDestroy(device->side);
    if (device->transfers)
        cu.ModuleUnload(device->transfers);
    if (device->anchor)
        cu.EventDestroy(device->anchor);
}

void device_close(hal_plugin_device *device)
{
    destroy_objects(device);
    cu.DevicePrimaryCtxRelease(device->adapter->id);
    free(device);
}
