/* Listing the devices of every platform. */
#include "backend.h"
#include "visibility.h"

#define MAX_PLATFORMS 16

/* From cl_nv_device_attribute_query, which older headers lack in part. */
#define NV_COMPUTE_CAPABILITY_MAJOR 0x4000
#define NV_COMPUTE_CAPABILITY_MINOR 0x4001

/* What the device reports, less what the options take away. */
struct offer {
    cl_device_id id;
    const char *without;
    char extensions[16 * KIB];
};

/* A query that the device does not know leaves zeros. */
#define QUERY(offer, name, value)                                                                  \
    clGetDeviceInfo((offer)->id, name, sizeof(value), &(value), nullptr)

static uint64_t query_number(const struct offer *offer, cl_device_info name)
{
    union {
        uint32_t narrow;
        uint64_t wide;
    } value = {.wide = 0};
    size_t size = 0;
    clGetDeviceInfo(offer->id, name, sizeof value, &value, &size);
    return size == sizeof value.narrow ? value.narrow : value.wide;
}

static bool has_extension(const struct offer *offer, const char *name)
{
    return has_word(offer->extensions, name) && !has_word(offer->without, name);
}

static void describe_identity(const struct offer *offer, hal_device_info *info)
{
    char version[128] = "", driver[120] = "";
    QUERY(offer, CL_DEVICE_NAME, info->name);
    QUERY(offer, CL_DEVICE_VERSION, version);
    QUERY(offer, CL_DRIVER_VERSION, driver);
    snprintf(info->driver, sizeof info->driver, "%s, %s", version, driver);

    if (!(query_number(offer, CL_DEVICE_TYPE) & (CL_DEVICE_TYPE_GPU | CL_DEVICE_TYPE_ACCELERATOR)))
        info->type = HAL_DEVICE_CPU;
    else if (query_number(offer, CL_DEVICE_HOST_UNIFIED_MEMORY))
        info->type = HAL_DEVICE_INTEGRATED_GPU;
    if (has_extension(offer, "cl_khr_device_uuid"))
        QUERY(offer, CL_DEVICE_UUID_KHR, info->uuid);
    info->hidden =
        is_hidden_from_cuda((uint32_t)query_number(offer, CL_DEVICE_VENDOR_ID), info->uuid);
    cl_device_pci_bus_info_khr pci;
    if (has_extension(offer, "cl_khr_pci_bus_info") &&
        QUERY(offer, CL_DEVICE_PCI_BUS_INFO_KHR, pci) == CL_SUCCESS)
        set_pci_address(info, pci.pci_domain, pci.pci_bus, pci.pci_device, pci.pci_function);
}

static void describe_limits(const struct offer *offer, hal_device_info *info)
{
    size_t group_size[16] = {};
    QUERY(offer, CL_DEVICE_MAX_WORK_ITEM_SIZES, group_size);
    uint64_t largest = query_number(offer, CL_DEVICE_MAX_MEM_ALLOC_SIZE);
    uint32_t invocations = min_u32(query_number(offer, CL_DEVICE_MAX_WORK_GROUP_SIZE), UINT32_MAX);
    /* A binding takes 20 bytes of the kernel's parameters: its pointer, offset and size. */
    uint64_t parameter_size = query_number(offer, CL_DEVICE_MAX_PARAMETER_SIZE);
    uint32_t bindings = min_u32(parameter_size / 32, HAL_MAX_SLOTS);
    bool wide = query_number(offer, CL_DEVICE_ADDRESS_BITS) == 64;

    info->memory_size = query_number(offer, CL_DEVICE_GLOBAL_MEM_SIZE);
    info->limits = (hal_limits){
        .max_buffer_size = largest,
        .max_binding_size = largest,
        .max_uniform_size = largest,
        .binding_alignment = 16,
        .native_binding_alignment =
            (uint32_t)query_number(offer, CL_DEVICE_MEM_BASE_ADDR_ALIGN) / 8,
        .max_bindings = bindings,
        .max_push_size = min_u32((parameter_size - 20 * bindings) / 64 * 64, UINT32_MAX),
        .max_shared_size = min_u32(query_number(offer, CL_DEVICE_LOCAL_MEM_SIZE), UINT32_MAX),
        .max_group_invocations = invocations,
        .max_group_count = {wide || !invocations ? INT32_MAX : INT32_MAX / invocations, UINT16_MAX,
                            UINT16_MAX},
    };
    for (int axis = 0; axis < 3; axis++)
        info->limits.max_group_size[axis] = min_u32(group_size[axis], invocations);
}

/* The translation needs a size that it can count on, and ballots and shuffles that it may use in
 * divergent code. */
static void describe_subgroups(const struct offer *offer, hal_device_info *info)
{
    set_subgroup_size(info, info->cuda_arch ? 32 : 1);
    size_t sizes[16] = {};
    if (info->cuda_arch || !has_extension(offer, "cl_intel_required_subgroup_size") ||
        !has_extension(offer, "cl_khr_subgroup_ballot") ||
        !has_extension(offer, "cl_khr_subgroup_shuffle") ||
        QUERY(offer, CL_DEVICE_SUB_GROUP_SIZES_INTEL, sizes) != CL_SUCCESS)
        return;
    uint32_t offered = 0;
    for (size_t i = 0; i < COUNT_OF(sizes); i++)
        offered |= sizes[i] <= 32 ? (uint32_t)sizes[i] : 0;
    if (!offered)
        return;
    set_subgroup_size(info, 1U << (31 - __builtin_clz(offered)));
    while (offered & info->limits.min_subgroup_size / 2)
        info->limits.min_subgroup_size /= 2;
}

static void describe_features(const struct offer *offer, hal_device_info *info)
{
    static const char *const formats[] = {HAL_FORMAT_OPENCL, nullptr};
    if (query_number(offer, CL_DEVICE_COMPILER_AVAILABLE))
        info->formats = formats;
    char profile[32] = "";
    QUERY(offer, CL_DEVICE_PROFILE, profile);

    info->features = HAL_FEATURE_TIMESTAMPS;
    if (strcmp(profile, "FULL_PROFILE") == 0 || has_extension(offer, "cles_khr_int64"))
        info->features |= HAL_FEATURE_INT64;
    if (has_extension(offer, "cl_khr_fp64"))
        info->features |= HAL_FEATURE_F64;
    if (has_extension(offer, "cl_khr_int64_base_atomics") &&
        has_extension(offer, "cl_khr_int64_extended_atomics"))
        info->features |= HAL_FEATURE_ATOMIC_INT64;
    if (query_number(offer, CL_DEVICE_SINGLE_FP_CONFIG) & CL_FP_DENORM)
        info->features |= HAL_FEATURE_DENORM_PRESERVE_F32;
    if (has_extension(offer, "cl_nv_device_attribute_query"))
        info->cuda_arch = (uint32_t)(query_number(offer, NV_COMPUTE_CAPABILITY_MAJOR) * 10 +
                                     query_number(offer, NV_COMPUTE_CAPABILITY_MINOR));
    describe_subgroups(offer, info);
}

static void describe_memory(const struct offer *offer, struct adapter *adapter,
                            hal_device_info *info)
{
    uint64_t svm = adapter->version >= 2000 ? query_number(offer, CL_DEVICE_SVM_CAPABILITIES) : 0;
    adapter->coarse_svm = svm & CL_DEVICE_SVM_COARSE_GRAIN_BUFFER;
    adapter->fine_svm =
        (svm & CL_DEVICE_SVM_FINE_GRAIN_BUFFER) && !has_word(offer->without, "fine_grained_svm");
    adapter->unified = adapter->fine_svm && info->type != HAL_DEVICE_DISCRETE_GPU;

    uint32_t *traits = info->memory_traits;
    traits[HAL_MEMORY_HOST] =
        adapter->fine_svm ? SHARED_MEMORY_TRAITS | HAL_MEMORY_SAME_ADDRESS
                          : HAL_MEMORY_AVAILABLE | HAL_MEMORY_SHADOWED | HAL_MEMORY_PERSISTENT;
    traits[HAL_MEMORY_MANAGED] = adapter->coarse_svm && !adapter->fine_svm
                                     ? HAL_MEMORY_AVAILABLE | HAL_MEMORY_SAME_ADDRESS
                                     : traits[HAL_MEMORY_HOST];
    if (adapter->coarse_svm && adapter->version >= 2010 && info->type == HAL_DEVICE_DISCRETE_GPU)
        traits[HAL_MEMORY_MANAGED] |= HAL_MEMORY_PREFETCH;
}

static void add_device(hal_plugin_backend *backend, struct adapter adapter, const char *without)
{
    struct offer offer = {.id = adapter.id, .without = without};
    char version[128] = "OpenCL ";
    QUERY(&offer, CL_DEVICE_EXTENSIONS, offer.extensions);
    QUERY(&offer, CL_DEVICE_VERSION, version);
    adapter.version = min_u32(adapter.version, parse_version(version + strlen("OpenCL ")));
    if (adapter.version < 1020 || !query_number(&offer, CL_DEVICE_AVAILABLE)) {
        host->log(HAL_LOG_INFO, "passing over a device with %s", version);
        return;
    }
    hal_device_info *info = &backend->infos[backend->count];
    describe_identity(&offer, info);
    describe_limits(&offer, info);
    describe_features(&offer, info);
    describe_memory(&offer, &adapter, info);
    backend->adapters[backend->count++] = adapter;
}

/* Khronos's loader cuts this variable short in place, and child processes would lose drivers. */
static cl_int list_platforms(cl_platform_id platforms[MAX_PLATFORMS], cl_uint *count)
{
    char *drivers = getenv("OCL_ICD_FILENAMES");
    char *whole = drivers ? strdup(drivers) : nullptr;
    cl_int code = clGetPlatformIDs(MAX_PLATFORMS, platforms, count);
    if (whole && strcmp(drivers, whole) != 0)
        memcpy(drivers, whole, strlen(whole) + 1);
    free(whole);
    return code;
}

hal_status probe(const hal_host *given_host, const char *const *options, hal_probe *found)
{
    host = given_host;
    const char *cap = options[OPTION_VERSION];
    unsigned version = cap ? parse_version(cap) : UINT32_MAX;
    if (version < 1020)
        return FAIL(HAL_ERROR_CONFIG, "version is \"%s\", but must be like 1.2, or later", cap);

    cl_platform_id platforms[MAX_PLATFORMS];
    cl_uint platform_count = 0;
    cl_int code = list_platforms(platforms, &platform_count);
    if (code != CL_SUCCESS || platform_count == 0)
        return FAIL(HAL_ERROR_UNAVAILABLE,
                    "the OpenCL loader found no driver in /etc/OpenCL/vendors or $OCL_ICD_VENDORS "
                    "(clGetPlatformIDs: %d)",
                    code);
    hal_plugin_backend *backend = calloc(1, sizeof *backend);
    if (!backend)
        return FAIL_NO_MEMORY();
    for (cl_uint i = 0; i < platform_count && i < MAX_PLATFORMS; i++) {
        cl_device_id ids[MAX_DEVICES];
        cl_uint count = 0;
        if (clGetDeviceIDs(platforms[i], CL_DEVICE_TYPE_ALL, MAX_DEVICES, ids, &count) !=
            CL_SUCCESS)
            continue;
        for (cl_uint j = 0; j < count && j < MAX_DEVICES && backend->count < MAX_DEVICES; j++)
            add_device(backend,
                       (struct adapter){.platform = platforms[i], .id = ids[j], .version = version},
                       options[OPTION_WITHOUT]);
    }
    *found = (hal_probe){backend, backend->infos, backend->count};
    return HAL_OK;
}
