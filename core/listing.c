/* Listing every backend, with its devices or why it has none. */
#include "error.h"
#include "loader.h"

#include <stdlib.h>
#include <string.h>

struct backend_list {
    hal_backend_list list;
    struct config config;
    hal_backend_info backends[];
};

static hal_status describe_backend(const struct config_section *section, hal_backend_info *info)
{
    const struct backend *backend;
    *info = (hal_backend_info){.name = section->name, .library = config_value(section, "library")};
    if (backend_load(section, &backend) != HAL_OK) {
        info->error = strdup(error_draft());
        return info->error ? HAL_OK : FAIL_NO_MEMORY();
    }
    info->library = backend->library;
    info->devices = backend->devices;
    info->device_count = backend->device_count;
    return HAL_OK;
}

static hal_status list_backends(const char *plugins_conf, hal_backend_list **list)
{
    CLEAR_OUT(list);
    struct config config;
    struct backend_list *whole = nullptr;
    hal_status status = config_read(plugins_conf, &config);
    if (status == HAL_OK)
        whole = malloc(sizeof *whole + config.section_count * sizeof *whole->backends);
    if (!whole) {
        config_free(&config);
        return status == HAL_OK ? FAIL_NO_MEMORY() : status;
    }
    whole->config = config;
    whole->list = (hal_backend_list){.plugins_conf = config.path, .backends = whole->backends};
    for (const struct config_section *section = config.sections; section && status == HAL_OK;
         section = section->next)
        status = describe_backend(section, &whole->backends[whole->list.backend_count++]);
    if (status == HAL_OK)
        *list = &whole->list;
    else
        hal_backend_list_release(&whole->list);
    return status;
}

hal_status hal_backend_list_create(const char *plugins_conf, hal_backend_list **list)
{
    return REPORT(list_backends(plugins_conf, list));
}

void hal_backend_list_release(hal_backend_list *list)
{
    struct backend_list *whole = (struct backend_list *)list;
    if (!whole)
        return;
    for (uint32_t i = 0; i < list->backend_count; i++)
        free((char *)whole->backends[i].error);
    config_free(&whole->config);
    free(whole);
}
