/* Which device hal_device_open() gives. */
#include "fixture.h"

static const char *conf = "";

static void set_up(void)
{
    test_isolate();
    unsetenv("HAL_BACKEND");
    unsetenv("HAL_DEVICE");
}

TestSuite(selection, .init = set_up);

static void add_backend(const char *name, const char *devices, const char *options)
{
    conf = test_format("%s%sdevices = %s\n", conf, plugin_section(name, options), devices);
    setenv("HAL_PLUGINS_CONF", write_text("plugins.conf", conf), 1);
}

static void assert_chosen(hal_device_desc desc, const char *name)
{
    hal_device *device;
    ASSERT_OK(hal_device_open(&desc, &device));
    cr_assert_str_eq(hal_device_get_info(device)->name, name);
    hal_device_close(device);
}

static hal_status open_in_vain(hal_device_desc desc)
{
    hal_device *device;
    hal_status status = hal_device_open(&desc, &device);
    cr_assert_null(device);
    return status;
}

#define DESC(...) ((hal_device_desc){__VA_ARGS__})

Test(selection, a_discrete_gpu_then_an_integrated_one_then_a_cpu)
{
    add_backend("a", "cpu:First CPU", "");
    add_backend("b", "cpu:Second CPU", "");
    assert_chosen(DESC(0), "First CPU");
    add_backend("c", "cpu:Third CPU, integrated:First iGPU, integrated:Second iGPU", "");
    add_backend("d", "integrated:Third iGPU", "");
    assert_chosen(DESC(0), "First iGPU");
    add_backend("e", "integrated:Fourth iGPU, discrete:First GPU, discrete:Second GPU", "");
    assert_chosen(DESC(0), "First GPU");
}

Test(selection, no_more_drivers_start_than_the_choice_needs)
{
    add_backend("a", "cpu:CPU", "");
    add_backend("b", "discrete:First GPU", "");
    add_backend("c", "discrete:Second GPU", "");
    assert_chosen(DESC(.backend = "b"), "First GPU");
    ASSERT_EQ(counters()->probes, 1);
    assert_chosen(DESC(0), "First GPU");
    ASSERT_EQ(counters()->probes, 2);
}

Test(selection, a_broken_driver_does_not_stop_the_others)
{
    add_backend("a", "discrete:Absent GPU", "fail = probe");
    add_backend("b", "discrete:Broken GPU", "fail = open");
    add_backend("c", "", "");
    ASSERT_REFUSED(open_in_vain(DESC(0)), HAL_ERROR_UNAVAILABLE, "libimaginary.so.1");
    ASSERT_ALSO_SAYS("error 42");
    add_backend("d", "cpu:CPU", "");
    assert_chosen(DESC(0), "CPU");
}

Test(selection, what_was_named_has_no_fallback)
{
    add_backend("broken", "discrete:Broken GPU", "fail = open");
    add_backend("empty", "", "");
    add_backend("good", "discrete:Good GPU", "");
    ASSERT_REFUSED(open_in_vain(DESC(.backend = "broken")), HAL_ERROR_UNAVAILABLE, "error 42");
    ASSERT_REFUSED(open_in_vain(DESC(.device = "broken")), HAL_ERROR_UNAVAILABLE, "error 42");
    ASSERT_REFUSED(open_in_vain(DESC(.backend = "empty")), HAL_ERROR_UNAVAILABLE, "no device");
}

Test(selection, a_device_without_a_required_feature_is_passed_over)
{
    add_backend("a", "discrete:Plain GPU", "");
    ASSERT_REFUSED(open_in_vain(DESC(.required_features = HAL_FEATURE_F64)), HAL_ERROR_UNAVAILABLE,
                   "f64");
    add_backend("b", "cpu:Exact CPU",
                test_format("features = %" PRIu64, HAL_FEATURE_PORTABLE_KERNELS | HAL_FEATURE_F64));
    assert_chosen(DESC(.required_features = HAL_FEATURE_F64), "Exact CPU");
    ASSERT_REFUSED(open_in_vain(DESC(.backend = "a", .required_features = HAL_FEATURE_F64)),
                   HAL_ERROR_UNAVAILABLE, "f64");
}

Test(selection, a_device_without_portable_kernels_must_be_named)
{
    add_backend("native", "discrete:Native GPU", "features = 0");
    ASSERT_REFUSED(open_in_vain(DESC(0)), HAL_ERROR_UNAVAILABLE, "portable_kernels");
    add_backend("portable", "cpu:CPU", "");
    assert_chosen(DESC(0), "CPU");
    assert_chosen(DESC(.backend = "native"), "Native GPU");
    assert_chosen(DESC(.device = "native gpu"), "Native GPU");
}

Test(selection, backends_are_named_in_any_case_and_in_lists)
{
    add_backend("first", "discrete:GPU", "");
    add_backend("second", "cpu:CPU", "");
    add_backend("absent", "discrete:Absent GPU", "fail = probe");
    add_backend("last", "discrete:Last GPU", "");
    setenv("HAL_BACKEND", "SeCoNd", 1);
    assert_chosen(DESC(0), "CPU");
    setenv("HAL_BACKEND", "absent, second", 1);
    assert_chosen(DESC(0), "CPU");
    setenv("HAL_BACKEND", "last,first", 1);
    assert_chosen(DESC(0), "Last GPU");
    setenv("HAL_BACKEND", "", 1);
    assert_chosen(DESC(0), "GPU");
}

Test(selection, an_unknown_backend_is_refused_with_the_known_ones)
{
    add_backend("first", "discrete:GPU", "");
    add_backend("second", "cpu:CPU", "");
    setenv("HAL_BACKEND", "fir", 1);
    ASSERT_REFUSED(open_in_vain(DESC(0)), HAL_ERROR_UNAVAILABLE, "\"fir\"");
    ASSERT_ALSO_SAYS("first, second");
    ASSERT_REFUSED(open_in_vain(DESC(.backend = "first,secnod")), HAL_ERROR_UNAVAILABLE, "secnod");
}

Test(selection, a_device_is_named_by_index_uuid_address_or_part_of_its_name)
{
    static const char *const names[] = {"2",
                                        "a2a2a2a2-a2a2-a2a2-a2a2-a2a2a2a2a2a2",
                                        "A2A2A2A2A2A2A2A2A2A2A2A2A2A2A2A2",
                                        "GPU-a2a2a2a2-a2a2-a2a2-a2a2-a2a2a2a2a2a2",
                                        "0000:b2:00.0",
                                        "00000000:B2:00.0",
                                        "b2:00.0",
                                        "slow",
                                        "4090"};
    add_backend("a", "discrete:Fast 2, discrete:Other, cpu:Slow 4090", "");
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        setenv("HAL_DEVICE", names[i], 1);
        assert_chosen(DESC(0), "Slow 4090");
    }
}

Test(selection, a_device_is_looked_for_in_every_backend)
{
    add_backend("a", "discrete:Fast", "");
    add_backend("b", "cpu:Slow", "");
    assert_chosen(DESC(.device = "Slow"), "Slow");
    ASSERT_REFUSED(open_in_vain(DESC(.backend = "a", .device = "Slow")), HAL_ERROR_UNAVAILABLE,
                   "Slow");
    ASSERT_ALSO_SAYS("Fast");
}

Test(selection, an_index_past_the_last_device_is_no_part_of_a_name)
{
    add_backend("a", "discrete:Model H100", "");
    ASSERT_REFUSED(open_in_vain(DESC(.device = "1")), HAL_ERROR_UNAVAILABLE, "Model H100");
}

Test(selection, a_hidden_device_must_be_named)
{
    add_backend("a", "discrete:A hidden GPU, cpu:CPU", "");
    assert_chosen(DESC(0), "CPU");
    assert_chosen(DESC(.backend = "a"), "CPU");
    assert_chosen(DESC(.device = "0"), "A hidden GPU");
}

Test(selection, local_ranks_take_turns_among_the_best_devices)
{
    add_backend("a", "cpu:CPU, discrete:First, discrete:A hidden GPU, discrete:Second", "");
    setenv("HAL_DEVICE", "local-rank", 1);
    ASSERT_REFUSED(open_in_vain(DESC(0)), HAL_ERROR_CONFIG, "OMPI_COMM_WORLD_LOCAL_RANK");
    for (int rank = 0; rank < 4; rank++) {
        setenv("SLURM_LOCALID", test_format("%d", rank), 1);
        assert_chosen(DESC(0), rank % 2 ? "Second" : "First");
    }
    setenv("OMPI_COMM_WORLD_LOCAL_RANK", "0", 1);
    assert_chosen(DESC(0), "First");
    setenv("OMPI_COMM_WORLD_LOCAL_RANK", "-1", 1);
    ASSERT_REFUSED(open_in_vain(DESC(0)), HAL_ERROR_CONFIG, "is no rank");
}

Test(selection, the_program_wins_over_the_environment)
{
    add_backend("a", "discrete:A0, discrete:A1", "");
    add_backend("b", "discrete:B0, discrete:B1", "");
    setenv("HAL_BACKEND", "a", 1);
    setenv("HAL_DEVICE", "1", 1);
    assert_chosen(DESC(0), "A1");
    assert_chosen(DESC(.device = "0"), "A0");
    assert_chosen(DESC(.backend = "b", .device = "0"), "B0");
}
