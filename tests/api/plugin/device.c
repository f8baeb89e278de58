/* Options, devices and the table. */
#include "internal.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

const hal_host *host;
struct test_plugin_counters test_plugin_counters;

enum {
    DEVICES,
    FEATURES,
    DRIVER,
    MEMORY,
    ATOM,
    TRAITS,
    BLOCK_FLAGS,
    COMPILERS,
    PATIENCE,
    FAIL,
    FLAW
};
static const char *const option_keys[] = {
    [DEVICES] = "devices",
    [FEATURES] = "features",
    [DRIVER] = "driver",
    [MEMORY] = "memory",
    [ATOM] = "atom",
    [TRAITS] = "traits",
    [BLOCK_FLAGS] = "block_flags",
    [COMPILERS] = "compilers",
    [PATIENCE] = "patience",
    [FAIL] = "fail",
    [FLAW] = "flaw",
    nullptr,
};

static const hal_limits limits = {
    .max_buffer_size = UINT64_C(1) << 36,
    .max_binding_size = 64 << 20,
    .max_uniform_size = 64 << 10,
    .binding_alignment = 64,
    .native_binding_alignment = 16,
    .max_bindings = 16,
    .max_push_size = 128,
    .max_shared_size = 32 << 10,
    .max_group_invocations = 256,
    .max_group_size = {256, 256, 64},
    .max_group_count = {65535, 4095, 255},
    .subgroup_size = 8,
    .min_subgroup_size = 4,
    .max_subgroup_size = 16,
};

void *allocate(size_t size)
{
    void *memory = calloc(1, size);
    if (!memory)
        memory = calloc(1, size);
    if (!memory)
        abort();
    return memory;
}

hal_status inject_failure(hal_plugin_device *device, const char *entry)
{
    bool now = COUNTER(calls_to_failure) && --COUNTER(calls_to_failure) == 0;
    if (now && COUNTER(failure) == HAL_ERROR_DEVICE_LOST)
        device->lost = true;
    if (!now && !device->lost)
        return HAL_OK;
    device->failed = true;
    return host->fail(COUNTER(failure), "%s was made to fail", entry);
}

static uint64_t number(const char *option, uint64_t otherwise)
{
    return option ? strtoull(option, nullptr, 0) : otherwise;
}

static hal_device_info describe_device(const char *const *options)
{
    static const char *const formats[] = {HAL_FORMAT_SPIRV, TEST_PLUGIN_FORMAT, nullptr};
    const uint32_t hints = HAL_MEMORY_ADVICE | HAL_MEMORY_ACCESSED_BY | HAL_MEMORY_PREFETCH;
    uint32_t traits =
        (uint32_t)number(options[TRAITS], HAL_MEMORY_AVAILABLE | HAL_MEMORY_PERSISTENT | hints |
                                              (options[ATOM] ? 0 : HAL_MEMORY_COHERENT));
    hal_device_info info = {
        .features =
            number(options[FEATURES], HAL_FEATURE_PORTABLE_KERNELS | HAL_FEATURE_EXACT_BOUNDS),
        .limits = limits,
        .memory_size = number(options[MEMORY], 1 << 30),
        .memory_traits = {HAL_MEMORY_AVAILABLE, traits & ~hints, traits},
        .spirv_version = 0x10500,
    };
    info.features |= HAL_FEATURE_TIMESTAMPS;
    info.formats = info.features & HAL_FEATURE_PORTABLE_KERNELS ? formats : formats + 1;
    snprintf(info.driver, sizeof info.driver, "%s", options[DRIVER] ? options[DRIVER] : "1");
    return info;
}

static hal_status probe(const hal_host *core, const char *const *options, hal_probe *found)
{
    host = core;
    COUNTER(probes)++;
    const char *failing_entry = options[FAIL] ? options[FAIL] : "";
    if (strcmp(failing_entry, "probe") == 0)
        return host->fail(HAL_ERROR_UNAVAILABLE, "libimaginary.so.1 was not found");

    hal_plugin_backend *backend = allocate(sizeof *backend);
    backend->atom_size = number(options[ATOM], 0);
    backend->compilers = number(options[COMPILERS], 0);
    backend->block_flags = (uint32_t)number(options[BLOCK_FLAGS], 0);
    backend->failing_entry = failing_entry;
    backend->patience = number(options[PATIENCE], 0);
    backend->flaw = options[FLAW] ? options[FLAW] : "";
    *found = (hal_probe){.backend = backend, .devices = backend->devices};

    const char *list = options[DEVICES] ? options[DEVICES] : "cpu:Test device";
    while (*list && found->device_count < MAX_DEVICES) {
        uint32_t index = found->device_count;
        hal_device_info *info = &backend->devices[index];
        *info = describe_device(options);
        char type[16];
        int length = 0;
        if (sscanf(list, " %15[a-z]:%255[^,]%n", type, info->name, &length) != 2)
            break;
        list += length + (list[length] == ',');
        info->type = strcmp(type, "cpu") == 0          ? HAL_DEVICE_CPU
                     : strcmp(type, "integrated") == 0 ? HAL_DEVICE_INTEGRATED_GPU
                                                       : HAL_DEVICE_DISCRETE_GPU;
        snprintf(info->pci_address, sizeof info->pci_address, "0000:b%u:00.0", index);
        info->hidden = strstr(info->name, "hidden") != nullptr;
        memset(info->uuid, 0xa0 + (int)index, sizeof info->uuid);
        found->device_count++;
    }
    return HAL_OK;
}

static hal_status device_open(hal_plugin_backend *backend, uint32_t index,
                              hal_plugin_device **device)
{
    if (strcmp(backend->failing_entry, "open") == 0)
        return host->fail(HAL_ERROR_DRIVER, "the imaginary driver gave error 42");
    *device = allocate(sizeof **device);
    **device = (hal_plugin_device){.backend = backend, .info = &backend->devices[index]};
    pthread_mutex_init(&(*device)->lock, nullptr);
    COUNTER(devices)++;
    return HAL_OK;
}

static void device_close(hal_plugin_device *device)
{
    GUARANTEED(device->memory_used == 0);
    COUNTER(devices)--;
    free(device);
}

/* The build makes broken plugins by overriding these. */
#ifndef TABLE_NAME
#define TABLE_NAME hal_plugin
#endif
#ifndef TABLE_ABI_MAJOR
#define TABLE_ABI_MAJOR HAL_PLUGIN_ABI_MAJOR
#endif
#ifndef TABLE_SIZE
#define TABLE_SIZE sizeof(hal_compute_device)
#endif
#ifndef TABLE_FILL
#define TABLE_FILL queue_fill
#endif
#ifndef TABLE_BARRIER
#define TABLE_BARRIER queue_barrier
#endif

/* NOLINTNEXTLINE(misc-use-internal-linkage) */
[[gnu::visibility("default")]] const hal_compute_device TABLE_NAME = {
    .abi_major = TABLE_ABI_MAJOR,
    .size = TABLE_SIZE,
    .option_keys = option_keys,
    .probe = probe,
    .open = device_open,
    .close = device_close,
    .block_allocate = block_allocate,
    .block_free = block_free,
    .kernel_create = kernel_create,
    .kernel_destroy = kernel_destroy,
    .queue_create = queue_create,
    .queue_destroy = queue_destroy,
    .upload = queue_upload,
    .download = queue_download,
    .copy = queue_copy,
    .fill = TABLE_FILL,
    .dispatch = queue_dispatch,
    .flush = queue_flush,
    .poll = queue_poll,
    .sleep = queue_sleep,
    .barrier = TABLE_BARRIER,
    .kernel_binary = kernel_binary,
    .memory_info = memory_info,
    .map = map,
    .unmap = unmap,
    .advise = advise,
    .prefetch = queue_prefetch,
    .queue_wait = queue_wait,
    .timestamp = queue_timestamp,
    .timestamp_read = queue_read_timestamp,
    .native_api = TEST_PLUGIN_FORMAT,
    .queue_native = queue_native,
    .block_native = block_native,
    .block_wrap = block_wrap,
    .dlpack_type = 12, /* kDLExtDev */
#ifdef TABLE_GRAPH_UPDATE
    .graph_create = graph_create,
    .graph_launch = queue_launch,
    .graph_destroy = graph_destroy,
    .graph_update = TABLE_GRAPH_UPDATE,
    .finish = queue_finish,
#endif
};
