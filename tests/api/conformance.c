#include "fixture.h"

#include "conformance_cl.h"
#include "conformance_cu.h"

#include <conformance.h>
#include <hal/plugin.h>
#include <unistd.h>

TestSuite(conformance, .init = test_isolate);

/* Without a device, the environment chooses one. */
static const char *run_expecting(bool verdict, hal_device *device, const char *kernels_dir)
{
    static char report[1 << 17];
    FILE *file = fmemopen(report, sizeof report, "w");
    bool passed =
        device ? conformance_run_on(device, kernels_dir, file) : conformance_run(kernels_dir, file);
    fclose(file);
    cr_assert(passed == verdict, "\n%s", report);
    return report;
}

/* A group may be skipped only for a reason that the device's description bears out. */
static void assert_conforms(hal_device *device, const char *kernels_dir)
{
    const hal_device_info *info = hal_device_get_info(device);
    unsigned skipped = info->features & HAL_FEATURE_PORTABLE_KERNELS ? 0 : 4;
    skipped += !(info->memory_traits[HAL_MEMORY_HOST] & HAL_MEMORY_PERSISTENT);
    skipped += !(info->memory_traits[HAL_MEMORY_MANAGED] & HAL_MEMORY_PERSISTENT);
    const char *report = run_expecting(true, device, kernels_dir);
    ASSERT_HAS(report, test_format(" 0 failed, %u skipped", skipped));
}

static const char *write_kernels(const char *format, const char *code)
{
    write_text(test_format("kernels/conformance.%s", format), code);
    return test_scratch_path("kernels");
}

BACKEND_TEST(conformance, portable_kernels)
{
    assert_conforms(device, nullptr);
}

static void conformance_cuda_c(hal_device *device)
{
    assert_conforms(device, write_kernels(HAL_FORMAT_CUDA, conformance_cu));
}
BACKEND_TEST_ON(conformance, cuda_c, cuda)

static void conformance_opencl_c(hal_device *device)
{
    assert_conforms(device, write_kernels(HAL_FORMAT_OPENCL, conformance_cl));
}
BACKEND_TEST_ON(conformance, opencl_c, opencl)

/* The test devices are too new to take these paths unless they are made to. */
#define FALLBACK_TEST(backend, name, options)                                                      \
    Test(conformance, name##_on_##backend)                                                         \
    {                                                                                              \
        check_fallback(#backend, options);                                                         \
    }

static void check_fallback(const char *backend, const char *options)
{
    const char *conf = test_format("[%s]\nlibrary = libhal_%s.so\n%s\n", backend, backend, options);
    hal_device *device =
        test_device_open((hal_device_desc){.plugins_conf = write_text("old.conf", conf)}, backend);
    assert_conforms(device, nullptr);
    test_device_close(device);
}

FALLBACK_TEST(vulkan, bare_1_1,
              "version = 1.1\nwithout = VK_KHR_push_descriptor VK_KHR_timeline_semaphore "
              "VK_EXT_robustness2 VK_EXT_pipeline_robustness VK_EXT_memory_budget")
FALLBACK_TEST(vulkan, extended_1_1, "version = 1.1")
FALLBACK_TEST(opencl, version_1_2, "version = 1.2")
FALLBACK_TEST(opencl, coarse_svm, "without = fine_grained_svm")

/* A driver of 12.0 would pass over the NVRTC of CUDA 13, which may be the only one. */
static const char *naming_newer_nvrtc(void)
{
    const char *toolkit = getenv("CUDA_HOME");
    const char *path =
        test_format("%s/lib64/libnvrtc.so.13", toolkit ? toolkit : "/usr/local/cuda");
    return access(path, R_OK) == 0 ? test_format("nvrtc = %s", path) : "";
}

FALLBACK_TEST(cuda, version_12_0, test_format("version = 12.0\n%s", naming_newer_nvrtc()))
FALLBACK_TEST(cuda, exclusive_managed_memory, "without = concurrent_managed_access")

static void choose_cpu_plugin(void)
{
    setenv("HAL_PLUGINS_CONF", test_path("lib/hal-cpu/plugins.conf"), 1);
    setenv("HAL_BACKEND", "cpu", 1);
    unsetenv("HAL_DEVICE");
}

Test(conformance, cpu_plugin)
{
    choose_cpu_plugin();
    const char *report = run_expecting(true, nullptr, test_path("lib/hal-cpu"));
    ASSERT_HAS(report, "skipped  bounds (device memory): the device runs no portable kernels");
    ASSERT_HAS(report, " 0 failed, 6 skipped");
}

/* Each way in which a plugin can offer memory takes the core down another path. */
static void assert_plugin_conforms(const char *options)
{
    hal_device *device =
        plugin_open(test_format("features = 0\npatience = 40\n%s", options), (hal_device_desc){});
    assert_conforms(device, write_kernels(TEST_PLUGIN_FORMAT, "built in"));
    plugin_close(device);
}

Test(conformance, staged_memory)
{
    assert_plugin_conforms("");
}

Test(conformance, direct_memory)
{
    assert_plugin_conforms(test_format("block_flags = %d", HAL_BLOCK_DIRECT));
}

Test(conformance, write_combined_memory)
{
    assert_plugin_conforms(test_format("block_flags = %d", HAL_BLOCK_DIRECT_WRITE));
}

Test(conformance, non_coherent_memory)
{
    assert_plugin_conforms("atom = 64");
}

Test(conformance, memory_that_must_be_unmapped)
{
    assert_plugin_conforms(test_format("atom = 256\ntraits = %d", HAL_MEMORY_AVAILABLE));
    ASSERT_EQ(counters()->open_maps, 0);
}

Test(conformance, graphs_that_can_be_updated)
{
    plugin_choose("with_graphs");
    assert_plugin_conforms("");
    cr_assert(counters()->graph_launches > 1000);
}

Test(conformance, graphs_that_cannot_be_updated)
{
    plugin_choose("with_fixed_graphs");
    assert_plugin_conforms("");
    cr_assert(counters()->graph_launches > 10);
}

static const char *run_variant_expecting(bool verdict, const char *variant, const char *flaw)
{
    setenv("HAL_BACKEND", "test", 1);
    unsetenv("HAL_DEVICE");
    const char *conf = test_format("[test]\nlibrary = %s\nfeatures = 0\npatience = 40\nflaw = %s\n",
                                   plugin_path(variant), flaw);
    setenv("HAL_PLUGINS_CONF", write_text("plugins.conf", conf), 1);
    return run_expecting(verdict, nullptr, write_kernels(TEST_PLUGIN_FORMAT, "built in"));
}

Test(conformance, plugin_with_an_older_table)
{
    const char *report = run_variant_expecting(true, "older_table", "");
    ASSERT_HAS(report, " 0 failed, 6 skipped");
}

Test(conformance, catches_a_plugin_that_reorders_commands)
{
    const char *report = run_variant_expecting(false, "no_barriers", "");
    ASSERT_HAS(report, "FAILED   hazards (device memory): an upload, then an upload: byte ");
    ASSERT_HAS(report, "FAILED   chains");
}

#define FLAW_TEST(flaw, group)                                                                     \
    Test(conformance, catches_##flaw)                                                              \
    {                                                                                              \
        const char *report = run_variant_expecting(false, "with_graphs", #flaw);                   \
        ASSERT_HAS(report, "FAILED   " group);                                                     \
    }

FLAW_TEST(short_copy, "copies (device memory)")
FLAW_TEST(wrong_offset, "transfers (device memory)")
FLAW_TEST(early_wait, "transfers (device memory)")
FLAW_TEST(no_queue_wait, "hazards between queues")
FLAW_TEST(stale_graph, "graphs")
FLAW_TEST(wrong_wrap, "native objects")
FLAW_TEST(stopped_clock, "timestamps")

Test(conformance, fails_when_no_dispatch_was_checked)
{
    choose_cpu_plugin();
    const char *report = run_expecting(false, nullptr, nullptr);
    ASSERT_HAS(report, " 0 failed");
    ASSERT_HAS(report, "no dispatch was checked");
}

Test(conformance, names_a_missing_kernel_file)
{
    choose_cpu_plugin();
    const char *report = run_expecting(false, nullptr, test_scratch_path("nowhere"));
    ASSERT_HAS(report, "nowhere has no conformance.cpu");
}

Test(conformance, fails_without_a_device)
{
    setenv("HAL_BACKEND", "abacus", 1);
    const char *report = run_expecting(false, nullptr, nullptr);
    ASSERT_HAS(report, "abacus");
}
