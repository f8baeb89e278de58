/* A libFuzzer target for plugins.conf and the variables. The input is a file, whose libraries are
 * never loaded, and each of its lines that sets a variable does that for a device of the test
 * plugin. */
#include "core/config.h"
#include "libfuzzer.h"

#include <hal/hal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

static void keep_quiet(void *, hal_log_level, const char *)
{
}

static int memory_file(const void *data, size_t size, char path[32])
{
    int file = memfd_create("plugins.conf", 0);
    if (file < 0 || write(file, data, size) != (ssize_t)size)
        abort();
    snprintf(path, 32, "/proc/self/fd/%d", file);
    return file;
}

static void read_as_file(const uint8_t *data, size_t size)
{
    char path[32];
    int file = memory_file(data, size, path);
    struct config config;
    if (config_read(path, &config) == HAL_OK)
        for (const struct config_section *section = config.sections; section;
             section = section->next)
            if (!config_value(section, "library") ||
                config_section(&config, section->name) != section)
                abort();
    config_free(&config);
    close(file);
}

static void read_as_variables(const char *text)
{
    static const char *const names[] = {
        "HAL_BACKEND=", "HAL_DEVICE=", "HAL_MEMORY_BUDGET=", "HAL_LOG=", "LOCAL_RANK="};
    static const char conf[] = "[test]\nlibrary = " TEST_PLUGIN "\ndevices = cpu:A, discrete:B\n";
    static char path[32];
    if (!*path)
        memory_file(conf, strlen(conf), path);

    /* Not setenv(), which keeps every value for good. */
    static char settings[sizeof names / sizeof *names][256];
    for (size_t i = 0; i < sizeof names / sizeof *names; i++) {
        const char *line = strstr(text, names[i]);
        line = line ? line : names[i];
        snprintf(settings[i], sizeof *settings, "%.*s", (int)strcspn(line, "\n"), line);
        putenv(settings[i]);
    }
    hal_device *device;
    hal_log_set_callback(keep_quiet, nullptr, 0);
    hal_status status = hal_device_open(&(hal_device_desc){.plugins_conf = path}, &device);
    if (status != HAL_OK && status != HAL_ERROR_CONFIG && status != HAL_ERROR_UNAVAILABLE)
        abort();
    hal_device_close(device);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    read_as_file(data, size);
    char *text = strndup((const char *)data, size);
    read_as_variables(text);
    free(text);
    return 0;
}
