/* Finding and reading plugins.conf, and loading the plugins that it names. */
#include "fixture.h"

#include <unistd.h>

static void set_up(void)
{
    test_isolate();
    unsetenv("HAL_BACKEND");
    unsetenv("HAL_DEVICE");
}

TestSuite(config, .init = set_up);

/* Each backend of a file as "name:device," or "name:!error,". */
static const char *listed(const char *plugins_conf)
{
    hal_backend_list *list;
    ASSERT_OK(hal_backend_list_create(plugins_conf, &list));
    const char *text = "";
    for (uint32_t i = 0; i < list->backend_count; i++) {
        const hal_backend_info *backend = &list->backends[i];
        text = backend->error
                   ? test_format("%s%s:!%s,", text, backend->name, backend->error)
                   : test_format("%s%s:%s,", text, backend->name, backend->devices[0].name);
    }
    hal_backend_list_release(list);
    return text;
}

#define ASSERT_LISTED(plugins_conf, expected)                                                      \
    do {                                                                                           \
        const char *text_ = listed(plugins_conf);                                                  \
        cr_assert(strcmp(text_, expected) == 0, "listed: %s", text_);                              \
    } while (0)

static const char *write_section(const char *relative, const char *name, const char *device)
{
    return write_text(relative, plugin_section(name, test_format("devices = cpu:%s", device)));
}

static void link_plugin(const char *relative)
{
    const char *path = write_text(relative, "");
    cr_assert(unlink(path) == 0 && symlink(plugin_path("test_plugin"), path) == 0);
}

static hal_status open_with(const char *text, const char *backend)
{
    hal_device *device;
    hal_device_desc desc = {.plugins_conf = write_text("plugins.conf", text), .backend = backend};
    hal_status status = hal_device_open(&desc, &device);
    hal_device_close(device);
    return status;
}

Test(config, the_program_then_the_variable_then_the_user_choose_the_file)
{
    setenv("HOME", test_scratch_path("home"), 1);
    write_section("home/.config/hal/plugins.conf", "home", "H");
    write_section("config/hal/plugins.conf", "xdg", "X");
    setenv("HAL_PLUGINS_CONF", write_section("variable.conf", "variable", "V"), 1);
    ASSERT_LISTED(write_section("program.conf", "program", "P"), "program:P,");
    ASSERT_LISTED(nullptr, "variable:V,");
    setenv("HAL_PLUGINS_CONF", "", 1);
    ASSERT_LISTED(nullptr, "xdg:X,");
    unsetenv("XDG_CONFIG_HOME");
    ASSERT_LISTED(nullptr, "home:H,");

    /* The XDG specification has a relative path passed over. */
    cr_assert(chdir(test_scratch_path("")) == 0);
    setenv("XDG_CONFIG_HOME", "config", 1);
    ASSERT_LISTED(nullptr, "home:H,");
}

Test(config, the_installed_file_comes_last_and_the_working_directory_never)
{
    write_section("plugins.conf", "local", "L");
    cr_assert(chdir(test_scratch_path("")) == 0);
    hal_device *device;
    ASSERT_REFUSED(hal_device_open(&(hal_device_desc){.backend = "local"}, &device),
                   HAL_ERROR_UNAVAILABLE, "cuda, vulkan, opencl");
}

Test(config, a_named_file_must_exist)
{
    write_section("config/hal/plugins.conf", "xdg", "X");
    const char *absent = test_scratch_path("absent.conf");
    hal_device *device;
    ASSERT_REFUSED(hal_device_open(&(hal_device_desc){.plugins_conf = absent}, &device),
                   HAL_ERROR_UNAVAILABLE, absent);
    setenv("HAL_PLUGINS_CONF", absent, 1);
    ASSERT_REFUSED(hal_device_open(nullptr, &device), HAL_ERROR_UNAVAILABLE, absent);
    ASSERT_ALSO_SAYS("No such file");
}

Test(config, a_folder_beside_the_file_adds_sections_in_name_order)
{
    write_section("plugins.conf.d/20-second.conf", "second", "2");
    write_section("plugins.conf.d/10-first.conf", "first", "1");
    write_section("plugins.conf.d/30-backup.conf~", "backup", "B");
    write_text("plugins.conf.d/README", "Not INI at all.");
    ASSERT_LISTED(write_section("plugins.conf", "main", "M"), "main:M,first:1,second:2,");
}

Test(config, a_folder_with_wildcards_in_its_name_is_only_a_name)
{
    write_section("a [b]*/plugins.conf.d/more.conf", "more", "1");
    ASSERT_LISTED(write_section("a [b]*/plugins.conf", "main", "M"), "main:M,more:1,");
}

Test(config, a_relative_library_is_beside_its_own_file)
{
    link_plugin("etc/libmain.so");
    link_plugin("etc/plugins.conf.d/vendor/libvendor.so");
    write_text("etc/plugins.conf.d/vendor.conf", "[vendor]\nlibrary = vendor/libvendor.so\n");
    const char *path = write_text("etc/plugins.conf", "[main]\nlibrary = libmain.so\n");
    ASSERT_LISTED(path, "main:Test device,vendor:Test device,");
    cr_assert(chdir(test_scratch_path("etc")) == 0);
    ASSERT_LISTED("plugins.conf", "main:Test device,vendor:Test device,");
}

Test(config, a_relative_library_is_then_in_the_installed_folder)
{
    ASSERT_OK(open_with("[cpu]\nlibrary = ../hal-cpu/libhal_cpu.so\n", "cpu"));
}

Test(config, a_missing_library_is_not_taken_from_the_working_directory)
{
    link_plugin("elsewhere/libmine.so");
    cr_assert(chdir(test_scratch_path("elsewhere")) == 0);
    ASSERT_REFUSED(open_with("[mine]\nlibrary = libmine.so\n", "mine"), HAL_ERROR_UNAVAILABLE,
                   "libmine.so");
    ASSERT_ALSO_SAYS(test_scratch_path("libmine.so"));
    ASSERT_ALSO_SAYS("lib/hal");
}

Test(config, files_as_people_save_them)
{
    static const char *const files[] = {
        "[one]\r\nlibrary = lib.so\r\ndevices = cpu:Mine\r\n",
        "\xef\xbb\xbf[one]\nlibrary = lib.so\ndevices = cpu:Mine\n",
        "\xef\xbb\xbf# first\r\n\r\n[one]\r\nlibrary = lib.so\r\ndevices = cpu:Mine",
        "  [one]\n    library = lib.so\n\t\tdevices\t=\tcpu:Mine  \n",
        "; a comment\n[one] ; too\n  # more\nlibrary=lib.so ; and here\ndevices=cpu:Mine\n\n\n",
        "[one]\rlibrary =\u00a0lib.so\u00a0\r\u00a0devices = cpu:Mine\r",
        "[One]\nLibrary = lib.so\nDEVICES = cpu:Mine\n",
        "[ one ]\ndevices = cpu:Mine\nlibrary = lib.so",
    };
    link_plugin("lib.so");
    for (size_t i = 0; i < COUNT_OF(files); i++)
        ASSERT_LISTED(write_text("plugins.conf", files[i]), "one:Mine,");
}

Test(config, long_paths_with_spaces_and_accents)
{
    const char *folder = test_format("mes données/%0200d/%0200d/C# et 100%%s", 1, 2);
    const char *library = test_format("%s/lib é.so", folder);
    link_plugin(library);
    const char *text = test_format("[far]\nlibrary = %s\n", test_scratch_path(library));
    ASSERT_LISTED(write_text(test_format("%s/plugins.conf", folder), text), "far:Test device,");
}

Test(config, a_broken_line_is_named_by_file_and_number)
{
    static const struct {
        const char *text, *place, *cause;
    } files[] = {
        {"[one]\r\n\r\nlibrary lib.so\r\n", "plugins.conf:3", "="},
        {"# fine\n[one\nlibrary = lib.so\n", "plugins.conf:2", "["},
        {"library = lib.so\n[one]\n", "plugins.conf:1", "section"},
        {"[one]\nlibrary = a.so\n[ONE]\nlibrary = b.so\n", "plugins.conf:3", "one"},
        {"[one]\nlibrary = a.so\nLibrary = b.so\n", "plugins.conf:3", "repeated"},
        {"[one]\n[two]\nlibrary = b.so\n", "plugins.conf:1", "library"},
    };
    for (size_t i = 0; i < COUNT_OF(files); i++) {
        ASSERT_REFUSED(open_with(files[i].text, nullptr), HAL_ERROR_CONFIG, files[i].place);
        ASSERT_ALSO_SAYS(files[i].cause);
    }
}

Test(config, a_section_that_two_files_have_is_refused)
{
    write_section("plugins.conf.d/again.conf", "main", "A");
    ASSERT_REFUSED(open_with(plugin_section("main", ""), nullptr), HAL_ERROR_CONFIG,
                   "again.conf:1");
}

Test(config, a_file_in_utf_16_is_refused_as_such)
{
    static const char text[] = "\xff\xfe[\0a\0]\0\n\0";
    hal_backend_list *list;
    ASSERT_REFUSED(
        hal_backend_list_create(test_write_file("plugins.conf", text, sizeof text - 1), &list),
        HAL_ERROR_CONFIG, "UTF-16");
}

Test(config, a_file_without_sections_says_so)
{
    ASSERT_REFUSED(open_with("# nothing yet\n", nullptr), HAL_ERROR_UNAVAILABLE, "plugins.conf");
}

Test(config, a_key_that_the_plugin_does_not_know_is_named)
{
    ASSERT_REFUSED(open_with(plugin_section("one", "memroy = 1"), "one"), HAL_ERROR_CONFIG,
                   "memroy");
    ASSERT_ALSO_SAYS("plugins.conf:3");
}

Test(config, a_plugin_may_refuse_the_value_of_an_option)
{
    const char *cpu = test_format("[cpu]\nlibrary = %s\n", test_path("lib/hal-cpu/libhal_cpu.so"));
    ASSERT_REFUSED(open_with(test_format("%smemory_mib = lots\n", cpu), "cpu"), HAL_ERROR_CONFIG,
                   "memory_mib is \"lots\"");
    ASSERT_OK(open_with(test_format("%smemory_mib = 64\n", cpu), "cpu"));
}

/* A good plugin follows the bad one, and must not be harmed by it. */
static void assert_plugin_refused(const char *library, const char *options, const char *cause)
{
    const char *text =
        test_format("[bad]\nlibrary = %s\n%s\n%s", library, options, plugin_section("good", ""));
    ASSERT_REFUSED(open_with(text, "bad"), HAL_ERROR_UNAVAILABLE, cause);
    ASSERT_ALSO_SAYS("bad");
    ASSERT_OK(open_with(text, nullptr));
    const char *list = listed(test_scratch_path("plugins.conf"));
    ASSERT_HAS(list, cause);
    ASSERT_HAS(list, ",good:Test device,");
}

Test(config, missing_plugin)
{
    assert_plugin_refused(plugin_path("absent"), "", "libabsent.so");
}

Test(config, plugin_that_is_no_library)
{
    assert_plugin_refused(write_text("text.so", test_format("%0999d", 0)), "", "ELF");
}

Test(config, plugin_without_the_symbol)
{
    assert_plugin_refused(plugin_path("no_symbol"), "", "hal_plugin");
}

Test(config, plugin_of_another_abi_version)
{
    assert_plugin_refused(plugin_path("wrong_abi"), "", "99");
}

Test(config, plugin_without_a_required_entry)
{
    assert_plugin_refused(plugin_path("no_fill"), "", "entry \"fill\"");
}

Test(config, missing_driver)
{
    assert_plugin_refused(plugin_path("test_plugin"), "fail = probe",
                          "libimaginary.so.1 was not found");
}

Test(config, the_list_describes_every_device)
{
    const char *path = write_text("plugins.conf", plugin_section("Two", "devices = cpu:A, cpu:B"));
    hal_backend_list *list;
    ASSERT_OK(hal_backend_list_create(path, &list));
    cr_assert_str_eq(list->plugins_conf, path);
    cr_assert_str_eq(list->backends->library, plugin_path("test_plugin"));
    ASSERT_EQ(list->backends->device_count, 2);
    cr_assert_str_eq(list->backends->devices[1].name, "B");
    cr_assert_str_eq(list->backends->devices[1].backend, "two");
    ASSERT_EQ(list->backends->devices[1].index, 1);
    hal_backend_list_release(list);
    assert_plugin_holds_nothing();
}
