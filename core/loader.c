#include "loader.h"

#include "compiler/translator_features.h"
#include "error.h"
#include "files.h"
#include "fork.h"
#include "log.h"

#include <dlfcn.h>
#include <pthread.h>
#include <stdio.h>
#include <unistd.h>

static const hal_host host = {sizeof host, error_fail, log_message};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct backend *started;

static hal_status find_library(const struct config_section *section, char **path)
{
    const char *library = config_value(section, "library");
    if (*library == '/')
        return format_text(path, "%s", library);

    char *folder;
    TRY(folder_of(section->file, &folder));
    hal_status status = format_text(path, "%s/%s", folder, library);
    if (status == HAL_OK && access(*path, F_OK) != 0) {
        error_set("plugin %s was not found: tried %s", library, *path);
        free(*path);
        status = format_text(path, "%s/%s", module_folder(), library);
        if (status == HAL_OK && access(*path, F_OK) != 0) {
            if (strcmp(folder, module_folder()) != 0)
                error_append(" and %s", *path);
            status = HAL_ERROR_UNAVAILABLE;
        }
    }
    free(folder);
    return status;
}

static const char *missing_entry(const hal_compute_device *table)
{
#define NEED(entry)                                                                                \
    if (!table->entry)                                                                             \
    return #entry
    NEED(probe);
    NEED(open);
    NEED(close);
    NEED(block_allocate);
    NEED(block_free);
    NEED(kernel_create);
    NEED(kernel_destroy);
    NEED(queue_create);
    NEED(queue_destroy);
    NEED(upload);
    NEED(download);
    NEED(copy);
    NEED(fill);
    NEED(dispatch);
    NEED(flush);
    NEED(poll);
    if (table->graph_create || table->graph_launch || table->graph_destroy || table->graph_update) {
        NEED(graph_create);
        NEED(graph_launch);
        NEED(graph_destroy);
    }
    if (table->native_api || table->dlpack_type) {
        NEED(native_api);
        NEED(queue_native);
        NEED(block_native);
        NEED(block_wrap);
    }
#undef NEED
    return nullptr;
}

static hal_status load_table(const char *library, hal_compute_device *table)
{
    void *module = dlopen(library, RTLD_NOW | RTLD_LOCAL | RTLD_NODELETE);
    if (!module)
        return FAIL(HAL_ERROR_UNAVAILABLE, "cannot load %s: %s", library, dlerror());
    const hal_compute_device *exported = dlsym(module, "hal_plugin");
    if (!exported)
        return FAIL(HAL_ERROR_UNAVAILABLE, "%s is not a plugin: it has no symbol hal_plugin",
                    library);
    if (exported->abi_major != HAL_PLUGIN_ABI_MAJOR)
        return FAIL(HAL_ERROR_UNAVAILABLE,
                    "%s has plugin ABI version %u, but this libhal needs version %d: rebuild it",
                    library, exported->abi_major, HAL_PLUGIN_ABI_MAJOR);
    memcpy(table, exported, min_u64(exported->size, sizeof *table));
    const char *missing = missing_entry(table);
    if (missing)
        return FAIL(HAL_ERROR_UNAVAILABLE, "%s lacks the required entry \"%s\"", library, missing);
    return HAL_OK;
}

static size_t count_options(const hal_compute_device *plugin)
{
    size_t count = 0;
    while (plugin->option_keys && plugin->option_keys[count])
        count++;
    return count;
}

static hal_status collect_options(const struct config_section *section, struct backend *backend)
{
    const char *const *keys = backend->plugin.option_keys;
    size_t count = count_options(&backend->plugin);
    backend->options = calloc(count + 1, sizeof *backend->options);
    if (!backend->options)
        return FAIL_NO_MEMORY();

    for (const struct config_option *option = section->options; option; option = option->next) {
        if (strcmp(option->key, "library") == 0)
            continue;
        size_t index = 0;
        while (index < count && strcmp(keys[index], option->key) != 0)
            index++;
        if (index == count) {
            error_set("%s:%u: unknown key \"%s\": [%s] takes library", section->file, option->line,
                      option->key, section->name);
            for (size_t i = 0; i < count; i++)
                error_append(", %s", keys[i]);
            return HAL_ERROR_CONFIG;
        }
        TRY(format_text(&backend->options[index], "%s", option->value));
    }
    return HAL_OK;
}

static bool same_backend(const struct backend *a, const struct backend *b)
{
    if (strcmp(a->library, b->library) != 0 || strcmp(a->name, b->name) != 0)
        return false;
    for (size_t i = 0; i < count_options(&a->plugin); i++) {
        const char *first = a->options[i], *second = b->options[i];
        if (first != second && (!first || !second || strcmp(first, second) != 0))
            return false;
    }
    return true;
}

const char *portable_format(const hal_device_info *device)
{
    for (const char *const *format = device->formats; *format; format++)
        if (!strcmp(*format, HAL_FORMAT_SPIRV) || !strcmp(*format, HAL_FORMAT_CUDA) ||
            !strcmp(*format, HAL_FORMAT_OPENCL))
            return *format;
    return nullptr;
}

/* Fills in what is the core's to say, and what a small plugin may leave at zero. */
static void complete_device(const hal_compute_device *plugin, hal_device_info *device)
{
    static const char *const no_formats[] = {nullptr};
    if (!device->formats)
        device->formats = no_formats;
    device->native_api = plugin->native_api;
    device->name[sizeof device->name - 1] = '\0';
    device->driver[sizeof device->driver - 1] = '\0';
    device->pci_address[sizeof device->pci_address - 1] = '\0';
    device->memory_traits[HAL_MEMORY_DEVICE] = HAL_MEMORY_AVAILABLE;

    hal_limits *limits = &device->limits;
    limits->max_bindings = (uint32_t)min_u64(limits->max_bindings, HAL_MAX_SLOTS);
    limits->max_push_size = (uint32_t)min_u64(limits->max_push_size, HAL_MAX_PUSH_SIZE);
    limits->max_binding_size = min_u64(limits->max_binding_size, UINT32_MAX);
    limits->max_uniform_size = min_u64(limits->max_uniform_size, UINT32_MAX);
    limits->max_buffer_size = min_u64(limits->max_buffer_size, INT64_MAX);
    limits->binding_alignment += !limits->binding_alignment;
    limits->native_binding_alignment += !limits->native_binding_alignment;

    const char *format = portable_format(device);
    /* A feature counts only if the table has its entries, and indirect.comp can run. */
    if (!plugin->timestamp || !plugin->timestamp_read)
        device->features &= ~HAL_FEATURE_TIMESTAMPS;
    if (!plugin->dispatch_indirect || !format)
        device->features &= ~HAL_FEATURE_NATIVE_INDIRECT;
    if (!format)
        return;
    if (strcmp(format, HAL_FORMAT_SPIRV) != 0)
        device->features = translator_features(
            strcmp(format, HAL_FORMAT_CUDA) == 0 ? COMPILER_CUDA : COMPILER_OPENCL, device);
    device->features |= HAL_FEATURE_PORTABLE_KERNELS;
}

static hal_status probe_devices(struct backend *backend)
{
    hal_probe probe = {};
    TRY(backend->plugin.probe(&host, (const char *const *)backend->options, &probe));
    backend->devices = calloc(probe.device_count + 1, sizeof *backend->devices);
    if (!backend->devices)
        return FAIL_NO_MEMORY();
    backend->native = probe.backend;
    backend->device_count = probe.device_count;
    for (uint32_t i = 0; i < probe.device_count; i++) {
        hal_device_info *device = &backend->devices[i];
        *device = probe.devices[i];
        device->index = i;
        snprintf(device->backend, sizeof device->backend, "%s", backend->name);
        complete_device(&backend->plugin, device);
    }
    return HAL_OK;
}

static void backend_free(struct backend *backend)
{
    for (size_t i = 0; backend->options && i < count_options(&backend->plugin); i++)
        free(backend->options[i]);
    free(backend->options);
    free(backend->library);
    free(backend->name);
    free(backend);
}

static hal_status find_or_start(const struct config_section *section, struct backend *fresh,
                                const struct backend **backend)
{
    TRY(format_text(&fresh->name, "%s", section->name));
    TRY(find_library(section, &fresh->library));
    TRY(load_table(fresh->library, &fresh->plugin));
    TRY(collect_options(section, fresh));
    for (*backend = started; *backend; *backend = (*backend)->next)
        if (same_backend(*backend, fresh))
            return HAL_OK;
    TRY(probe_devices(fresh));
    fresh->next = started;
    *backend = started = fresh;
    return HAL_OK;
}

hal_status backend_load(const struct config_section *section, const struct backend **backend)
{
    *backend = nullptr;
    if (forked)
        return FAIL_FORKED();
    fork_watch();
    struct backend *fresh = calloc(1, sizeof *fresh);
    if (!fresh)
        return FAIL_NO_MEMORY();
    pthread_mutex_lock(&lock);
    hal_status status = find_or_start(section, fresh, backend);
    pthread_mutex_unlock(&lock);
    if (*backend != fresh)
        backend_free(fresh);
    return status;
}
