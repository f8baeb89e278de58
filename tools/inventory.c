#include "inventory.h"

#include "command.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Paths and drivers' strings need not be UTF-8, and JSON must be. NULL and "" give null. */
json_t *inventory_text(const char *bytes)
{
    if (!bytes || !*bytes)
        return json_null();
    json_t *string = json_string(bytes);
    char *ascii = string ? nullptr : strdup(bytes);
    if (ascii) {
        for (char *at = ascii; *at; at++) {
            if (*at & 0x80)
                *at = '?';
        }
        string = json_string(ascii);
        free(ascii);
    }
    return string;
}

/* Jansson's integers are signed. */
static json_t *number(uint64_t value)
{
    return json_integer(value > INT64_MAX ? INT64_MAX : (json_int_t)value);
}

static json_t *extent(const uint32_t values[3])
{
    return json_pack("[ooo]", number(values[0]), number(values[1]), number(values[2]));
}

static json_t *describe_limits(const hal_limits *limits)
{
    json_t *object = json_object();
#define ADD(convert, field) json_object_set_new(object, #field, convert(limits->field))
    ADD(number, max_buffer_size);
    ADD(number, max_binding_size);
    ADD(number, max_uniform_size);
    ADD(number, binding_alignment);
    ADD(number, native_binding_alignment);
    ADD(number, max_bindings);
    ADD(number, max_push_size);
    ADD(number, max_shared_size);
    ADD(number, max_group_invocations);
    ADD(extent, max_group_size);
    ADD(extent, max_group_count);
    ADD(number, subgroup_size);
    ADD(number, min_subgroup_size);
    ADD(number, max_subgroup_size);
#undef ADD
    return object;
}

static json_t *describe_features(hal_features features)
{
    json_t *names = json_array();
    for (int bit = 0; bit < 64; bit++) {
        const char *name = hal_feature_name(features & HAL_FEATURE_BIT(bit));
        if (name)
            json_array_append_new(names, inventory_text(name));
    }
    return names;
}

static json_t *describe_traits(uint32_t traits)
{
    static const struct {
        uint32_t bit;
        const char *name;
    } known[] = {{HAL_MEMORY_AVAILABLE, "available"},       {HAL_MEMORY_SHADOWED, "shadowed"},
                 {HAL_MEMORY_PERSISTENT, "persistent"},     {HAL_MEMORY_COHERENT, "coherent"},
                 {HAL_MEMORY_SAME_ADDRESS, "same_address"}, {HAL_MEMORY_ADVICE, "advice"},
                 {HAL_MEMORY_ACCESSED_BY, "accessed_by"},   {HAL_MEMORY_PREFETCH, "prefetch"}};
    json_t *names = json_array();
    for (size_t i = 0; i < COUNT_OF(known); i++) {
        if (traits & known[i].bit)
            json_array_append_new(names, inventory_text(known[i].name));
    }
    return names;
}

static json_t *describe_memory(const hal_device_info *info, const hal_memory_stats *stats)
{
    json_t *memory = json_object();
    json_object_set_new(memory, "size", number(info->memory_size));
    json_object_set_new(memory, "driver_free",
                        stats->driver_total ? number(stats->driver_free) : json_null());
    json_object_set_new(memory, "driver_total",
                        stats->driver_total ? number(stats->driver_total) : json_null());
    json_object_set_new(memory, "device", describe_traits(info->memory_traits[HAL_MEMORY_DEVICE]));
    json_object_set_new(memory, "host", describe_traits(info->memory_traits[HAL_MEMORY_HOST]));
    json_object_set_new(memory, "managed",
                        describe_traits(info->memory_traits[HAL_MEMORY_MANAGED]));
    return memory;
}

static json_t *describe_uuid(const uint8_t uuid[16])
{
    if (memcmp(uuid, (uint8_t[16]){}, 16) == 0)
        return json_null();
    char digits[37], *at = digits;
    for (int i = 0; i < 16; i++)
        at += sprintf(at, "%s%02x", i >= 4 && i <= 10 && i % 2 == 0 ? "-" : "", uuid[i]);
    return inventory_text(digits);
}

static const char *type_name(hal_device_type type)
{
    return type == HAL_DEVICE_DISCRETE_GPU     ? "discrete_gpu"
           : type == HAL_DEVICE_INTEGRATED_GPU ? "integrated_gpu"
                                               : "cpu";
}

/* Returns why the device cannot be opened, or null. */
static json_t *read_memory_stats(const hal_device_info *info, hal_memory_stats *stats)
{
    char index[16];
    snprintf(index, sizeof index, "%u", info->index);
    hal_device *device;
    hal_status status =
        hal_device_open(&(hal_device_desc){.backend = info->backend, .device = index}, &device);
    if (status == HAL_OK)
        status = hal_device_memory_stats(device, stats);
    json_t *error = inventory_text(status == HAL_OK ? nullptr : hal_last_error());
    hal_device_close(device);
    return error;
}

static json_t *describe_device(const hal_device_info *info)
{
    json_t *formats = json_array();
    for (const char *const *format = info->formats; *format; format++)
        json_array_append_new(formats, inventory_text(*format));

    hal_memory_stats stats = {};
    uint32_t spirv = info->spirv_version;
    json_t *device = json_object();
    json_object_set_new(device, "index", number(info->index));
    json_object_set_new(device, "name", inventory_text(info->name));
    json_object_set_new(device, "error", read_memory_stats(info, &stats));
    json_object_set_new(device, "type", inventory_text(type_name(info->type)));
    json_object_set_new(device, "driver", inventory_text(info->driver));
    json_object_set_new(device, "uuid", describe_uuid(info->uuid));
    json_object_set_new(device, "pci_address", inventory_text(info->pci_address));
    json_object_set_new(device, "hidden", info->hidden ? json_true() : json_null());
    json_object_set_new(device, "formats", formats);
    json_object_set_new(device, "spirv_version",
                        spirv ? json_sprintf("%u.%u", spirv >> 16, (spirv >> 8) & 0xff)
                              : json_null());
    json_object_set_new(device, "cuda_arch",
                        info->cuda_arch ? number(info->cuda_arch) : json_null());
    json_object_set_new(device, "features", describe_features(info->features));
    json_object_set_new(device, "limits", describe_limits(&info->limits));
    json_object_set_new(device, "memory", describe_memory(info, &stats));
    return device;
}

static json_t *describe_backend(const hal_backend_info *backend)
{
    json_t *devices = json_array();
    for (uint32_t i = 0; i < backend->device_count; i++)
        json_array_append_new(devices, describe_device(&backend->devices[i]));
    return json_pack("{so so so so}", "name", inventory_text(backend->name), "library",
                     inventory_text(backend->library), "error", inventory_text(backend->error),
                     "devices", devices);
}

static json_t *describe_choice(void)
{
    hal_device *device;
    if (hal_device_open(nullptr, &device) != HAL_OK)
        return json_pack("{so}", "error", inventory_text(hal_last_error()));
    const hal_device_info *info = hal_device_get_info(device);
    json_t *choice = json_pack("{so so so}", "backend", inventory_text(info->backend), "index",
                               number(info->index), "name", inventory_text(info->name));
    hal_device_close(device);
    return choice;
}

json_t *inventory_create(const hal_backend_list *list)
{
    json_t *backends = json_array();
    for (uint32_t i = 0; i < list->backend_count; i++)
        json_array_append_new(backends, describe_backend(&list->backends[i]));
    return json_pack("{so so so so}", "version", inventory_text(hal_version()), "plugins_conf",
                     inventory_text(list->plugins_conf), "backends", backends, "chosen",
                     describe_choice());
}
