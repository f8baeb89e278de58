#include "backend.h"

static hal_status start(hal_plugin_device *device)
{
    cl_device_id id = device->adapter->id;
    cl_context_properties properties[] = {CL_CONTEXT_PLATFORM,
                                          (cl_context_properties)device->adapter->platform, 0};
    cl_int code;
    device->context = clCreateContext(properties, 1, &id, nullptr, nullptr, &code);
    TRY(api_check(code, "clCreateContext"));
    device->commands = clCreateCommandQueue(device->context, id, 0, &code);
    TRY(api_check(code, "clCreateCommandQueue"));
    device->side = clCreateCommandQueue(device->context, id, 0, &code);
    return api_check(code, "clCreateCommandQueue");
}

hal_status device_open(hal_plugin_backend *backend, uint32_t index, hal_plugin_device **device)
{
    hal_plugin_device *made = calloc(1, sizeof *made);
    if (!made)
        return FAIL_NO_MEMORY();
    made->adapter = &backend->adapters[index];
    made->info = &backend->infos[index];
    hal_status status = start(made);
    if (status == HAL_OK)
        *device = made;
    else
        device_close(made);
    return status;
}

void device_close(hal_plugin_device *device)
{
    if (device->side)
        clReleaseCommandQueue(device->side);
    if (device->unprofiled)
        clReleaseCommandQueue(device->unprofiled);
    if (device->commands)
        clReleaseCommandQueue(device->commands);
    if (device->context)
        clReleaseContext(device->context);
    free(device);
}
