#include "visibility.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

#define NVIDIA 0x10de

/* The variable counts devices in an order that only the CUDA driver knows, so that is asked. */
bool is_hidden_from_cuda(uint32_t vendor, const uint8_t uuid[16])
{
    if (vendor != NVIDIA || !getenv("CUDA_VISIBLE_DEVICES"))
        return false;
    void *driver = dlopen("libcuda.so.1", RTLD_NOW | RTLD_LOCAL | RTLD_NODELETE);
    if (!driver)
        return true;
    int (*start)(unsigned) = dlsym(driver, "cuInit");
    int (*get_device)(int *, int) = dlsym(driver, "cuDeviceGet");
    int (*get_uuid)(uint8_t *, int) = dlsym(driver, "cuDeviceGetUuid");
    if (!start || !get_device || !get_uuid || start(0) != 0)
        return true;
    uint8_t visible[16];
    for (int index = 0, device; get_device(&device, index) == 0; index++)
        if (get_uuid(visible, device) == 0 && memcmp(visible, uuid, sizeof visible) == 0)
            return false;
    return true;
}
