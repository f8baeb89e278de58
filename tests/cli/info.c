#include "process.h"

#include <jansson.h>
#include <stdlib.h>

TestSuite(info, .init = enter_scratch);

BACKEND_TEST(info, a_gpu_that_cuda_hides_is_not_chosen)
{
    const char *name = hal_device_get_info(device)->name;
    if (!strstr(name, "NVIDIA"))
        cr_skip_test("the device is not NVIDIA's");
    choose_backend_of(device);
    setenv("CUDA_VISIBLE_DEVICES", "0", 1);
    ASSERT_HOLDS(RUN("vector_add", nullptr).out, "on NVIDIA");
    setenv("CUDA_VISIBLE_DEVICES", "", 1);
    cr_assert_null(strstr(RUN("vector_add", nullptr).out.data, "NVIDIA"));
    unsetenv("HAL_BACKEND");
    cr_assert_null(strstr(RUN("vector_add", nullptr).out.data, "NVIDIA"));
}

static json_t *read_inventory(void)
{
    struct bytes text = assert_success(HAL("info", "--json")).out;
    json_error_t error;
    json_t *inventory = json_loadb(text.data, text.size, JSON_REJECT_DUPLICATES, &error);
    cr_assert(inventory, "%s in:\n%s", error.text, text.data);
    return inventory;
}

static const char *string_of(const json_t *object, const char *key)
{
    const char *string = json_string_value(json_object_get(object, key));
    return string ? string : "";
}

static uint64_t number_of(const json_t *object, const char *key)
{
    cr_assert(json_is_integer(json_object_get(object, key)), "%s is not an integer", key);
    return (uint64_t)json_integer_value(json_object_get(object, key));
}

static json_t *find_backend(const json_t *inventory, const char *name)
{
    const json_t *backends = json_object_get(inventory, "backends");
    size_t i = 0;
    while (i < json_array_size(backends) &&
           strcmp(string_of(json_array_get(backends, i), "name"), name) != 0)
        i++;
    cr_assert(i < json_array_size(backends), "%s is not listed", name);
    return json_array_get(backends, i);
}

BACKEND_TEST(info, json_matches_the_api)
{
    const hal_device_info *info = hal_device_get_info(device);
    choose_backend_of(device);
    json_t *inventory = read_inventory();
    const json_t *backend = find_backend(inventory, info->backend);
    const json_t *listed = json_array_get(json_object_get(backend, "devices"), info->index);
    cr_assert(json_is_null(json_object_get(backend, "error")));
    cr_assert(json_is_null(json_object_get(listed, "error")), "%s", string_of(listed, "error"));
    cr_assert_str_eq(string_of(listed, "name"), info->name);
    cr_assert_str_eq(string_of(json_object_get(inventory, "chosen"), "backend"), info->backend);

    const json_t *limits = json_object_get(listed, "limits");
    cr_assert(number_of(limits, "max_binding_size") == info->limits.max_binding_size);
    cr_assert(number_of(limits, "max_push_size") == info->limits.max_push_size);
    cr_assert(json_integer_value(json_array_get(json_object_get(limits, "max_group_count"), 2)) ==
              info->limits.max_group_count[2]);

    const json_t *features = json_object_get(listed, "features");
    cr_assert(json_array_size(features) == (size_t)__builtin_popcountll(info->features));
    cr_assert_str_eq(json_string_value(json_array_get(features, 0)), "portable_kernels");

    const json_t *memory = json_object_get(listed, "memory");
    hal_memory_stats stats;
    ASSERT_OK(hal_device_memory_stats(device, &stats));
    cr_assert(number_of(memory, "size") > 0);
    cr_assert(json_is_null(json_object_get(memory, "driver_total")) == (stats.driver_total == 0));
    cr_assert(json_array_size(json_object_get(memory, "managed")) ==
              (size_t)__builtin_popcount(info->memory_traits[HAL_MEMORY_MANAGED]));
    json_decref(inventory);
}

BACKEND_TEST(info, text_shows_the_device)
{
    struct bytes text = assert_success(HAL("info")).out;
    ASSERT_HOLDS(text, hal_device_get_info(device)->name);
    ASSERT_HOLDS(text, "portable_kernels");
    ASSERT_HOLDS(text, "max_binding_size");
    ASSERT_HOLDS(text, "\nChosen: ");
}

Test(info, a_missing_plugin_is_listed_with_the_reason)
{
    remove_devices();
    struct bytes text = assert_success(HAL("info")).out;
    ASSERT_HOLDS(text, "[absent]");
    ASSERT_HOLDS(text, "unavailable: ");
    ASSERT_HOLDS(text, "No device can be chosen");

    json_t *inventory = read_inventory();
    cr_assert(strstr(string_of(find_backend(inventory, "absent"), "error"), "libhal_absent.so"));
    cr_assert(*string_of(json_object_get(inventory, "chosen"), "error"));
    json_decref(inventory);
}

Test(info, json_keeps_any_path_as_text)
{
    static const char *const names[][2] = {
        {"a \"b\" \\ \t\x01 caf\xc3\xa9.conf", "/a \"b\" \\ \t\x01 caf\xc3\xa9.conf"},
        {"latin-1 caf\xe9.conf", "/latin-1 caf?.conf"}};
    for (size_t i = 0; i < 2; i++) {
        write_text(names[i][0], "[absent]\nlibrary = libhal_absent.so\n");
        cr_assert(setenv("HAL_PLUGINS_CONF", test_scratch_path(names[i][0]), 1) == 0);
        json_t *inventory = read_inventory();
        cr_assert_str_eq(strrchr(string_of(inventory, "plugins_conf"), '/'), names[i][1]);
        json_decref(inventory);
    }
}

Test(info, a_broken_configuration_fails_with_its_line)
{
    write_text("broken.conf", "[cuda]\nlibrary = libhal_cuda.so\nnonsense\n");
    cr_assert(setenv("HAL_PLUGINS_CONF", test_scratch_path("broken.conf"), 1) == 0);
    struct outcome outcome = HAL("info", "--json");
    assert_failure(outcome, 1, "broken.conf:3");
    cr_assert(outcome.out.size == 0);
}
