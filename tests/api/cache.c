/* The disk cache. */
#include "fixture.h"

#include "affine_comp.h"
#include "configured_comp.h"
#include "reflected_comp.h"
#include "specialized_comp.h"

#include <fcntl.h>
#include <ftw.h>
#include <sys/stat.h>
#include <unistd.h>

TestSuite(cache, .init = test_isolate);

#define FOLDER "cache/hal/kernels" /* below the XDG_CACHE_HOME of test_isolate() */

static bool is_cached(hal_device *device, hal_pipeline_desc desc)
{
    hal_pipeline *pipeline = make_pipeline(device, desc);
    bool cached = hal_pipeline_get_info(pipeline)->cached;
    hal_pipeline_release(pipeline);
    return cached;
}

static void assert_miss_then_hit(hal_device *device, hal_pipeline_desc desc)
{
    cr_assert(!is_cached(device, desc));
    cr_assert(is_cached(device, desc));
}

static const hal_pipeline_desc affine = {.code = affine_comp};

static struct entries {
    const char *paths[256];
    unsigned count;
    uint64_t size;
    mode_t modes; /* of all folders together */
} entries;

static int add_entry(const char *path, const struct stat *status, int type, struct FTW *)
{
    entries.modes |= type == FTW_D ? status->st_mode : 0;
    if (type == FTW_F && entries.count < COUNT_OF(entries.paths)) {
        entries.paths[entries.count++] = test_format("%s", path);
        entries.size += (uint64_t)status->st_size;
    }
    return 0;
}

static const struct entries *find_entries(const char *relative)
{
    entries = (struct entries){};
    nftw(test_scratch_path(relative), add_entry, 8, FTW_PHYS);
    return &entries;
}

PLUGIN_TEST(cache, a_hit_gives_the_binary_and_the_same_reflection, "")
{
    hal_pipeline_desc desc = {.code = reflected_comp};
    hal_pipeline *cold = make_pipeline(device, desc), *warm = make_pipeline(device, desc);
    ASSERT_EQ(counters()->compiles, 1);
    ASSERT_EQ(counters()->binary_loads, 1);
    const hal_pipeline_info *built = hal_pipeline_get_info(cold),
                            *read = hal_pipeline_get_info(warm);
    cr_assert(!built->cached && read->cached);
    cr_assert_arr_eq(built, read, offsetof(hal_pipeline_info, cached));
    cr_assert_arr_eq(built->access, read->access, sizeof read->access);
    hal_pipeline_release(cold);
    hal_pipeline_release(warm);
}

PLUGIN_TEST(cache, native_kernels_are_cached_by_their_code, "")
{
    assert_miss_then_hit(device, native_affine(TEST_PLUGIN_FORMAT, "one"));
    assert_miss_then_hit(device, native_affine(TEST_PLUGIN_FORMAT, "another"));
}

PLUGIN_TEST(cache, every_setting_is_in_the_key, "")
{
    hal_pipeline_desc desc = {.code = specialized_comp};
    assert_miss_then_hit(device, desc);
    desc.code = test_format("%s\n", specialized_comp);
    assert_miss_then_hit(device, desc);

    desc.define_count = 1;
    const hal_define defines[] = {{"AB", "C"}, {"A", "BC"}, {"A", "B"}};
    for (size_t i = 0; i < COUNT_OF(defines); i++) {
        desc.defines = &defines[i];
        assert_miss_then_hit(device, desc);
    }

    desc.constant_count = 1;
    const hal_constant constants[] = {
        {.id = 0, .value.u32 = 4}, {.id = 0, .value.u32 = 5}, {.id = 1, .value.u32 = 5}};
    for (size_t i = 0; i < COUNT_OF(constants); i++) {
        desc.constants = &constants[i];
        assert_miss_then_hit(device, desc);
    }

    desc.flags = HAL_PIPELINE_UNCHECKED;
    assert_miss_then_hit(device, desc);
    desc.subgroup_size = 4;
    assert_miss_then_hit(device, desc);
}

PLUGIN_TEST(cache, a_hit_follows_the_slots_of_its_own_description, "")
{
    cr_assert(!is_cached(device, affine));
    hal_pipeline_desc desc = affine;
    desc.bindings = (hal_binding[]){{0, 1, 0}, {0, 0, 0}};
    desc.binding_count = 2;
    hal_pipeline *swapped = make_pipeline(device, desc);
    ASSERT_EQ(hal_pipeline_get_info(swapped)->access[0], HAL_ACCESS_READ);
    hal_pipeline_release(swapped);
}

Test(cache, the_device_and_its_driver_are_in_the_key)
{
    static const char *const options[] = {"", "driver = 2", "devices = discrete:Another",
                                          "features = 9"};
    for (size_t i = 0; i < COUNT_OF(options); i++) {
        hal_device *device = plugin_open(options[i], (hal_device_desc){});
        assert_miss_then_hit(device, affine);
        plugin_close(device);
    }
}

PLUGIN_TEST(cache, included_files_are_checked_again, "")
{
    const char *folders[] = {test_scratch_path("first"), test_scratch_path("second")};
    hal_pipeline_desc desc = {
        .code = configured_comp, .include_dirs = folders, .include_dir_count = 2};
    write_text("second/scale.h", "#include \"nested.h\"\n");
    const char *nested = write_text("second/nested.h", "#define SCALE 1\n");
    assert_miss_then_hit(device, desc);

    /* Neither its size nor its time gives this change away. */
    struct stat before;
    cr_assert(stat(nested, &before) == 0);
    write_text("second/nested.h", "#define SCALE 2\n");
    cr_assert(utimensat(AT_FDCWD, nested, (struct timespec[]){before.st_atim, before.st_mtim}, 0) ==
              0);
    assert_miss_then_hit(device, desc);

    const char *hiding = write_text("first/scale.h", "#define SCALE 3\n");
    assert_miss_then_hit(device, desc);

    cr_assert(unlink(hiding) == 0 && unlink(nested) == 0);
    hal_pipeline *pipeline;
    ASSERT_REFUSED(hal_pipeline_create(device, &desc, &pipeline), HAL_ERROR_COMPILE, "nested.h");
}

PLUGIN_TEST(cache, the_same_text_in_another_folder_has_other_includes, "")
{
    write_text("one/scale.h", "#define SCALE 1\n");
    write_text("two/scale.h", "#define SCALE 2\n");
    write_text("one/kernel.comp", configured_comp);
    write_text("two/kernel.comp", configured_comp);
    static const char *const folders[] = {"one", "two"};
    for (size_t i = 0; i < COUNT_OF(folders); i++) {
        cr_assert(chdir(test_scratch_path(folders[i])) == 0);
        assert_miss_then_hit(device, (hal_pipeline_desc){.path = "kernel.comp"});
    }
}

/* Flips a bit at `tenths` of a file's length, or cuts it off there. */
static void damage(const char *path, off_t tenths, bool cut)
{
    int file = open(path, O_RDWR);
    cr_assert(file >= 0);
    off_t at = (lseek(file, 0, SEEK_END) - 1) * tenths / 10;
    uint8_t byte = 0;
    cr_assert(pread(file, &byte, 1, at) == 1);
    byte ^= 0x10;
    cr_assert(cut ? ftruncate(file, at) == 0 : pwrite(file, &byte, 1, at) == 1);
    close(file);
}

PLUGIN_TEST(cache, a_damaged_entry_is_rebuilt, "")
{
    assert_miss_then_hit(device, affine);
    for (int way = 0; way < 6; way++) {
        const struct entries *found = find_entries(FOLDER);
        cr_assert(found->count > 0);
        for (unsigned i = 0; i < found->count; i++)
            damage(found->paths[i], way % 3 * 5, way >= 3);
        assert_miss_then_hit(device, affine);
    }
}

/* Nobody can make a folder below a file, not even root. */
Test(cache, an_unwritable_folder_costs_only_time)
{
    setenv("HAL_CACHE_DIR", test_format("%s/cache", write_text("file", "")), 1);
    hal_device *device = plugin_open("", (hal_device_desc){});
    cr_assert(!is_cached(device, affine) && !is_cached(device, affine));
    plugin_close(device);
}

Test(cache, it_can_be_turned_off)
{
    setenv("HAL_CACHE_DIR", "off", 1);
    cr_assert(chdir(test_scratch_path("")) == 0);
    hal_device *device = plugin_open("", (hal_device_desc){});
    cr_assert(!is_cached(device, affine) && !is_cached(device, affine));
    ASSERT_EQ(find_entries("off")->count + find_entries(FOLDER)->count, 0);
    plugin_close(device);
}

static void assert_cached_in(const char *relative)
{
    umask(0);
    hal_device *device = plugin_open("", (hal_device_desc){});
    assert_miss_then_hit(device, affine);
    cr_assert(find_entries(relative)->count > 0);
    ASSERT_EQ(entries.modes & (S_IRWXG | S_IRWXO), 0);
    plugin_close(device);
}

Test(cache, its_folder_is_private_and_in_the_xdg_one)
{
    assert_cached_in(FOLDER);
}

Test(cache, without_xdg_its_folder_is_in_the_home)
{
    unsetenv("XDG_CACHE_HOME");
    setenv("HOME", test_scratch_path(""), 1);
    assert_cached_in(".cache/hal");
}

Test(cache, a_variable_names_another_folder)
{
    setenv("HAL_CACHE_DIR", test_scratch_path("not yet/là"), 1);
    assert_cached_in("not yet/là");
    ASSERT_EQ(find_entries(FOLDER)->count, 0);
}

/* Entries hold code that runs in the user's process. */
PLUGIN_TEST(cache, a_folder_that_others_can_write_is_not_used, "")
{
    assert_miss_then_hit(device, affine);
    cr_assert(chmod(test_scratch_path(FOLDER), 0777) == 0);
    const char *log = capture_log(HAL_LOG_WARNING);
    cr_assert(!is_cached(device, affine));
    ASSERT_HAS(log, "other users can write");
}

Test(cache, its_size_is_capped_and_other_files_are_spared)
{
    setenv("HAL_CACHE_SIZE", "1MiB", 1);
    const char *notes = write_text(FOLDER "/notes.txt", "mine");
    cr_assert(utimensat(AT_FDCWD, notes, (struct timespec[2]){{1, 0}, {1, 0}}, 0) == 0);
    hal_device *device = plugin_open("", (hal_device_desc){});
    for (int i = 0; i < 64; i++) /* 4 MiB of binaries */
        assert_miss_then_hit(device, native_affine(TEST_PLUGIN_FORMAT, test_format("%d", i)));
    uint64_t size = find_entries(FOLDER)->size;
    cr_assert(size > MIB / 4 && size <= MIB, "%" PRIu64 " bytes", size);
    cr_assert(!is_cached(device, native_affine(TEST_PLUGIN_FORMAT, "0")));
    cr_assert(access(notes, F_OK) == 0);
    plugin_close(device);
}

static bool is_mapped(const char *library)
{
    FILE *maps = fopen("/proc/self/maps", "r");
    cr_assert(maps);
    char line[4096];
    bool found = false;
    while (!found && fgets(line, sizeof line, maps))
        found = strstr(line, library);
    fclose(maps);
    return found;
}

/* Another process fills the cache, before this one has loaded anything. */
static void check_warm_start(const char *backend)
{
    int status = run_guest(backend, "return");
    hal_device *device = test_device_open((hal_device_desc){}, backend);
    cr_assert(status == 0, "the cold start failed");

    cr_assert(is_cached(device, affine));
    assert_usable(device);
    cr_assert(!is_mapped("libhal_compiler.so"));
    cr_assert(!is_mapped("libnvrtc"));
    cr_assert(!is_cached(device, (hal_pipeline_desc){.code = specialized_comp}));
    cr_assert(is_mapped("libhal_compiler.so"));
    test_device_close(device);
}

Test(cache, a_warm_start_loads_no_compiler_on_cuda)
{
    check_warm_start("cuda");
}

Test(cache, a_warm_start_loads_no_compiler_on_vulkan)
{
    check_warm_start("vulkan");
}

Test(cache, a_warm_start_loads_no_compiler_on_opencl)
{
    check_warm_start("opencl");
}
