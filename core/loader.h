/* Loading plugins and starting their drivers. */
#ifndef HAL_CORE_LOADER_H
#define HAL_CORE_LOADER_H

#include "config.h"

#include <hal/plugin.h>

/* One section's plugin, started. It lasts for the whole process. */
struct backend {
    struct backend *next;
    hal_compute_device plugin; /* a full-sized copy of its table */
    hal_plugin_backend *native;
    char *name;
    char *library;
    char **options; /* by the plugin's option_keys */
    hal_device_info *devices;
    uint32_t device_count;
};

hal_status backend_load(const struct config_section *section, const struct backend **backend);

/* The format that portable kernels are turned into for this device, or NULL. */
const char *portable_format(const hal_device_info *device);

#endif
