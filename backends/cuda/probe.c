/* Listing the devices. */
#include "backend.h"

static uint32_t attribute(CUdevice id, CUdevice_attribute name)
{
    int value = 0;
    cu.DeviceGetAttribute(&value, name, id);
    return (uint32_t)value;
}

#define ATTRIBUTE(name) attribute(adapter->id, CU_DEVICE_ATTRIBUTE_##name)

static hal_status describe_identity(struct adapter *adapter, const char *nvrtc,
                                    hal_device_info *info)
{
    static const char *const formats[] = {HAL_FORMAT_CUDA, HAL_FORMAT_PTX, HAL_FORMAT_CUBIN,
                                          nullptr};
    CUuuid uuid;
    TRY(CU(DeviceGetName, info->name, sizeof info->name, adapter->id));
    TRY(CU(DeviceGetUuid, &uuid, adapter->id));
    memcpy(info->uuid, uuid.bytes, sizeof info->uuid);
    set_pci_address(info, ATTRIBUTE(PCI_DOMAIN_ID), ATTRIBUTE(PCI_BUS_ID), ATTRIBUTE(PCI_DEVICE_ID),
                    0);
    info->type = ATTRIBUTE(INTEGRATED) ? HAL_DEVICE_INTEGRATED_GPU : HAL_DEVICE_DISCRETE_GPU;
    info->cuda_arch =
        ATTRIBUTE(COMPUTE_CAPABILITY_MAJOR) * 10 + ATTRIBUTE(COMPUTE_CAPABILITY_MINOR);
    info->features = HAL_FEATURE_F64 | HAL_FEATURE_INT64 | HAL_FEATURE_ATOMIC_INT64 |
                     HAL_FEATURE_TIMESTAMPS | HAL_FEATURE_QUEUE_OVERLAP;

    compiler_find(&adapter->compiler, nvrtc, adapter->version, info->cuda_arch);
    bool compiles = *adapter->compiler.path;
    info->formats = compiles ? formats : formats + 1;
    snprintf(info->driver, sizeof info->driver, "CUDA %d.%d, %s", adapter->version / 1000,
             adapter->version % 1000 / 10,
             compiles ? adapter->compiler.identity
             : nvrtc  ? "with no NVRTC at the absolute path that plugins.conf must give"
                      : "with no NVRTC on the library path, in $CUDA_HOME or in /usr/local/cuda");
    return HAL_OK;
}

static hal_status describe_limits(struct adapter *adapter, hal_device_info *info)
{
    size_t total;
    TRY(CU(DeviceTotalMem, &total, adapter->id));
    adapter->multiprocessors = ATTRIBUTE(MULTIPROCESSOR_COUNT);
    uint32_t shared = ATTRIBUTE(MAX_SHARED_MEMORY_PER_BLOCK_OPTIN);
    info->memory_size = total;
    info->limits = (hal_limits){
        .max_buffer_size = total,
        .max_binding_size = total,
        .max_uniform_size = total,
        .binding_alignment = 16,
        .native_binding_alignment = 1, /* the kernel's own types decide */
        .max_bindings = HAL_MAX_SLOTS,
        .max_push_size = HAL_MAX_PUSH_SIZE,
        .max_shared_size = shared ? shared : ATTRIBUTE(MAX_SHARED_MEMORY_PER_BLOCK),
        .max_group_invocations = ATTRIBUTE(MAX_THREADS_PER_BLOCK),
        .max_group_size = {ATTRIBUTE(MAX_BLOCK_DIM_X), ATTRIBUTE(MAX_BLOCK_DIM_Y),
                           ATTRIBUTE(MAX_BLOCK_DIM_Z)},
        .max_group_count = {ATTRIBUTE(MAX_GRID_DIM_X), ATTRIBUTE(MAX_GRID_DIM_Y),
                            ATTRIBUTE(MAX_GRID_DIM_Z)},
    };
    set_subgroup_size(info, ATTRIBUTE(WARP_SIZE));
    return HAL_OK;
}

static void describe_memory(struct adapter *adapter, const char *without, hal_device_info *info)
{
    uint32_t *traits = info->memory_traits;
    adapter->concurrent_managed =
        ATTRIBUTE(CONCURRENT_MANAGED_ACCESS) && !has_word(without, "concurrent_managed_access");
    traits[HAL_MEMORY_HOST] = SHARED_MEMORY_TRAITS | HAL_MEMORY_SAME_ADDRESS;
    if (adapter->concurrent_managed)
        traits[HAL_MEMORY_MANAGED] = traits[HAL_MEMORY_HOST] | HAL_MEMORY_ADVICE |
                                     HAL_MEMORY_ACCESSED_BY | HAL_MEMORY_PREFETCH;
    else if (ATTRIBUTE(MANAGED_MEMORY))
        traits[HAL_MEMORY_MANAGED] = HAL_MEMORY_AVAILABLE | HAL_MEMORY_SAME_ADDRESS;
}

static hal_status list_devices(hal_plugin_backend *backend, const char *const *options,
                               uint32_t *count)
{
    const char *cap = options[OPTION_VERSION];
    unsigned version = cap ? parse_version(cap) : UINT32_MAX;
    if (version < 12000)
        return FAIL(HAL_ERROR_CONFIG, "version is \"%s\", but must be like 12.0, or later", cap);
    int available;
    TRY(api_load());
    TRY(CU(DeviceGetCount, &available));
    for (*count = 0; *count < min_u32((uint32_t)available, MAX_DEVICES); ++*count) {
        struct adapter *adapter = &backend->adapters[*count];
        hal_device_info *info = &backend->infos[*count];
        adapter->version = (int)min_u32((uint32_t)cu.version, version);
        TRY(CU(DeviceGet, &adapter->id, (int)*count));
        TRY(describe_identity(adapter, options[OPTION_NVRTC], info));
        TRY(describe_limits(adapter, info));
        describe_memory(adapter, options[OPTION_WITHOUT], info);
    }
    return HAL_OK;
}

hal_status probe(const hal_host *given_host, const char *const *options, hal_probe *found)
{
    host = given_host;
    hal_plugin_backend *backend = calloc(1, sizeof *backend);
    if (!backend)
        return FAIL_NO_MEMORY();
    uint32_t count;
    hal_status status = list_devices(backend, options, &count);
    if (status == HAL_OK)
        *found = (hal_probe){backend, backend->infos, count};
    else
        free(backend);
    return status;
}
