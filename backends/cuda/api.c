#include "api.h"

#include <dlfcn.h>

struct driver cu;

typedef CUresult get_entry(const char *name, void **entry, int version, cuuint64_t flags,
                           void *outcome);

/* An entry that the driver lacks is a success that gives NULL. */
static void *find_entry(get_entry *get, const char *name, int version)
{
    void *entry = nullptr;
    return get(name, &entry, version, CU_GET_PROC_ADDRESS_LEGACY_STREAM, nullptr) == CUDA_SUCCESS
               ? entry
               : nullptr;
}

static hal_status load_entries(struct driver *driver)
{
    void *library = dlopen("libcuda.so.1", RTLD_NOW | RTLD_LOCAL | RTLD_NODELETE);
    if (!library)
        return FAIL(HAL_ERROR_UNAVAILABLE, "NVIDIA's driver is not installed: %s", dlerror());
    get_entry *get = dlsym(library, "cuGetProcAddress_v2");
    if (!get)
        return FAIL(HAL_ERROR_UNAVAILABLE, "libcuda.so.1 is older than CUDA 12.0 (driver 525)");

#define LOAD(name, version, parameters)                                                            \
    driver->name = find_entry(get, "cu" #name, version);                                           \
    if (!driver->name)                                                                             \
        return FAIL(HAL_ERROR_UNAVAILABLE, "libcuda.so.1 lacks cu" #name " of version " #version);
    REQUIRED_ENTRIES(LOAD)
#undef LOAD
    driver->GraphAddTypedDependencies = find_entry(get, "cuGraphAddDependencies", 12030);
    driver->FuncGetParamInfo = find_entry(get, "cuFuncGetParamInfo", 12040);
    return api_check(driver->DriverGetVersion(&driver->version), "cuDriverGetVersion");
}

hal_status api_load(void)
{
    /* Probes never overlap, and the table does not change once a device can use it. */
    if (!cu.version) {
        struct driver loaded = {};
        TRY(load_entries(&loaded));
        cu = loaded;
    }
    return CU(Init, 0) == HAL_OK ? HAL_OK : HAL_ERROR_UNAVAILABLE;
}

static hal_status status_of(CUresult result)
{
    switch (result) {
    case CUDA_ERROR_OUT_OF_MEMORY:
        return HAL_ERROR_OUT_OF_MEMORY;
    /* After these, the context takes no more work. */
    case CUDA_ERROR_DEINITIALIZED:
    case CUDA_ERROR_ECC_UNCORRECTABLE:
    case CUDA_ERROR_NVLINK_UNCORRECTABLE:
    case CUDA_ERROR_ILLEGAL_ADDRESS:
    case CUDA_ERROR_LAUNCH_TIMEOUT:
    case CUDA_ERROR_CONTEXT_IS_DESTROYED:
    case CUDA_ERROR_ASSERT:
    case CUDA_ERROR_HARDWARE_STACK_ERROR:
    case CUDA_ERROR_ILLEGAL_INSTRUCTION:
    case CUDA_ERROR_MISALIGNED_ADDRESS:
    case CUDA_ERROR_INVALID_ADDRESS_SPACE:
    case CUDA_ERROR_INVALID_PC:
    case CUDA_ERROR_LAUNCH_FAILED:
    case CUDA_ERROR_EXTERNAL_DEVICE:
        return HAL_ERROR_DEVICE_LOST;
    default:
        return HAL_ERROR_DRIVER;
    }
}

hal_status api_fail(CUresult result, const char *call)
{
    const char *name = nullptr;
    if (cu.GetErrorName)
        cu.GetErrorName(result, &name);
    return FAIL(status_of(result), "%s: %s (%d)", call, name ? name : "error", result);
}
