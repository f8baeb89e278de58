#include "command.h"
#include "inventory.h"

#include <stdio.h>
#include <string.h>

static const char help[] =
    "Usage: hal info [--json]\n"
    "Lists every plugin, loaded or why not; every device, with its features, limits and memory;\n"
    "and the device that a program would get.\n\n"
    "  --json  print JSON\n";

enum { VALUE_COLUMN = 32, LINE_WIDTH = 100 };

static const char *string_of(const json_t *object, const char *key)
{
    const char *string = json_string_value(json_object_get(object, key));
    return string ? string : "";
}

/* Only sizes in bytes grow past a KiB, apart from the counts in arrays and of invocations. */
static void print_integer(const char *key, json_int_t value)
{
    static const char *const units[] = {"KiB", "MiB", "GiB", "TiB", "PiB", "EiB"};
    if (value < 1024 || !(strstr(key, "size") || strstr(key, "driver_"))) {
        printf("%" JSON_INTEGER_FORMAT, value);
        return;
    }
    double scaled = (double)value / 1024;
    size_t unit = 0;
    for (; scaled >= 1024; unit++)
        scaled /= 1024;
    printf("%.4g %s", scaled, units[unit]);
}

static void print_array(const json_t *array)
{
    int column = VALUE_COLUMN;
    if (json_array_size(array) == 0)
        fputs("none", stdout);
    for (size_t i = 0; i < json_array_size(array); i++) {
        const json_t *item = json_array_get(array, i);
        if (json_is_integer(item)) {
            printf("%s%" JSON_INTEGER_FORMAT, i ? " x " : "", json_integer_value(item));
        } else if (i > 0 && column + 1 + (int)json_string_length(item) > LINE_WIDTH) {
            column = printf("\n%*s%s", VALUE_COLUMN, "", json_string_value(item)) - 1;
        } else {
            column += printf("%s%s", i ? " " : "", json_string_value(item));
        }
    }
}

static void print_fields(json_t *object, int indent)
{
    const char *key;
    json_t *value;
    json_object_foreach(object, key, value)
    {
        if (json_is_null(value) || strcmp(key, "name") == 0 || strcmp(key, "index") == 0)
            continue;
        if (json_is_object(value)) {
            printf("%*s%s\n", indent, "", key);
            print_fields(value, indent + 2);
            continue;
        }
        printf("%*s%-*s", indent, "", VALUE_COLUMN - indent, key);
        if (json_is_array(value))
            print_array(value);
        else if (json_is_integer(value))
            print_integer(key, json_integer_value(value));
        else
            fputs(json_string_value(value), stdout);
        putchar('\n');
    }
}

static void print_device_name(const json_t *device)
{
    printf("device %" JSON_INTEGER_FORMAT ": %s\n",
           json_integer_value(json_object_get(device, "index")), string_of(device, "name"));
}

static void print_backend(const json_t *backend)
{
    printf("\n[%s] %s\n", string_of(backend, "name"), string_of(backend, "library"));
    if (*string_of(backend, "error"))
        printf("  unavailable: %s\n", string_of(backend, "error"));
    const json_t *devices = json_object_get(backend, "devices");
    for (size_t i = 0; i < json_array_size(devices); i++) {
        fputs("  ", stdout);
        print_device_name(json_array_get(devices, i));
        print_fields(json_array_get(devices, i), 4);
    }
}

static void print_text(const json_t *inventory)
{
    printf("libhal %s, with %s\n", string_of(inventory, "version"),
           string_of(inventory, "plugins_conf"));
    const json_t *backends = json_object_get(inventory, "backends");
    for (size_t i = 0; i < json_array_size(backends); i++)
        print_backend(json_array_get(backends, i));

    const json_t *chosen = json_object_get(inventory, "chosen");
    if (*string_of(chosen, "error")) {
        printf("\nNo device can be chosen: %s\n", string_of(chosen, "error"));
    } else {
        printf("\nChosen: %s ", string_of(chosen, "backend"));
        print_device_name(chosen);
    }
}

static bool info(int argc, char **argv)
{
    static const struct option options[] = {
        {"help", no_argument, nullptr, 'h'}, {"json", no_argument, nullptr, 'j'}, {}};
    bool as_json = false;
    while (next_option(argc, argv, "h", options) > 0)
        as_json = true;
    expect_no_operands(argc, argv);

    hal_backend_list *list;
    if (!succeeded(hal_backend_list_create(nullptr, &list)))
        return false;
    json_t *inventory = inventory_create(list);
    hal_backend_list_release(list);
    if (!inventory)
        return FAILURE("out of memory");

    if (as_json) {
        json_dumpf(inventory, stdout, JSON_INDENT(2));
        putchar('\n');
    } else {
        print_text(inventory);
    }
    json_decref(inventory);
    return true;
}

const struct command info_command = {"info", "list plugins and devices", help, info};
