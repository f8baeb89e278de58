#include "backend.h"

static hal_status start(hal_plugin_device *device)
{
    static const float priorities[HAL_MAX_QUEUES];
    const struct adapter *adapter = device->adapter;
    VkDeviceCreateInfo info = {
        TYPE(DEVICE_CREATE_INFO),
        .pNext = &adapter->features.core,
        .queueCreateInfoCount = 1,
        .pQueueCreateInfos = &(VkDeviceQueueCreateInfo){TYPE(DEVICE_QUEUE_CREATE_INFO),
                                                        .queueFamilyIndex = adapter->family,
                                                        .queueCount = adapter->queue_count,
                                                        .pQueuePriorities = priorities},
        .enabledExtensionCount = adapter->features.name_count,
        .ppEnabledExtensionNames = adapter->features.names,
    };
    VkDevice handle;
    TRY(VK(vkCreateDevice, adapter->physical, &info, nullptr, &handle));
    device->handle = handle;
    api_load_device_functions(handle, &device->vk);
    if (adapter->features.robustness_2.nullDescriptor)
        return HAL_OK;
    device->dummy.size = 256;
    return block_allocate(device, &device->dummy);
}

hal_status device_open(hal_plugin_backend *backend, uint32_t index, hal_plugin_device **device)
{
    hal_plugin_device *made = calloc(1, sizeof *made);
    if (!made)
        return FAIL_NO_MEMORY();
    made->backend = backend;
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
    if (device->dummy.memory)
        block_free(device, &device->dummy);
    vkDestroyDevice(device->handle, nullptr);
    free(device);
}
