#include "affine_comp.h"
#include "fixture.h"

#include <jansson.h>
#include <unistd.h>

#define LABEL "a \"b\"\\\n\t\xc3\xa9 \xff%s"
#define LABEL_AS_TEXT "a \"b\"\\\n\t\xc3\xa9 \xef\xbf\xbd%s"

static void trace_to_scratch(void)
{
    test_isolate();
    setenv("HAL_TRACE", test_scratch_path("trace-%p.json"), 1);
}

TestSuite(trace, .init = trace_to_scratch);

static size_t count_entries(json_t *trace, const char *name, const char *category)
{
    size_t count = 0;
    for (size_t i = 0; i < json_array_size(trace); i++) {
        const char *found_name, *found_category = "";
        double duration = 0;
        cr_assert(json_unpack(json_array_get(trace, i), "{s:s, s?s, s?F}", "name", &found_name,
                              "cat", &found_category, "dur", &duration) == 0);
        cr_assert(duration >= 0 && duration < 600e6);
        count += strcmp(found_name, name) == 0 && strcmp(found_category, category) == 0;
    }
    return count;
}

static void check_trace(hal_device *device, hal_pipeline_desc desc)
{
    desc.label = LABEL;
    hal_pipeline *affine = make_pipeline(device, desc);
    hal_buffer *buffer = make_filled(device, HAL_MEMORY_DEVICE, KIB, 0);
    for (int i = 0; i < 3000; i++)
        ASSERT_EQ(queue_affine(device, affine, buffer, buffer, 1, 1), HAL_OK);
    ASSERT_EQ(read_word(buffer, 0), 3000);
    hal_buffer_release(buffer);
    hal_pipeline_release(affine);
    test_device_close(device);

    json_error_t error;
    json_t *trace =
        json_load_file(test_scratch_path(test_format("trace-%d.json", getpid())), 0, &error);
    cr_assert(trace, "line %d: %s", error.line, error.text);
    ASSERT_EQ(count_entries(trace, "hal_queue_dispatch", "call"), 3000);
    ASSERT_EQ(count_entries(trace, LABEL_AS_TEXT, "device"), 3000);
    ASSERT_EQ(count_entries(trace, LABEL_AS_TEXT, "compile"), 1);
    ASSERT_EQ(count_entries(trace, "fill", "device"), 1);
    ASSERT_EQ(count_entries(trace, "download", "device"), 1);
    ASSERT_EQ(count_entries(trace, "memory", ""), 2);
    json_decref(trace);
}

Test(trace, shows_calls_work_compiles_and_memory)
{
    check_trace(plugin_open("", (hal_device_desc){}),
                native_affine(TEST_PLUGIN_FORMAT, "built in"));
}

#define TRACE_TEST_ON(backend)                                                                     \
    Test(trace, on_##backend)                                                                      \
    {                                                                                              \
        check_trace(test_device_open((hal_device_desc){}, #backend),                               \
                    (hal_pipeline_desc){.code = affine_comp});                                     \
    }

TRACE_TEST_ON(cuda)
TRACE_TEST_ON(vulkan)
TRACE_TEST_ON(opencl)

Test(trace, a_file_that_cannot_be_written_is_an_error)
{
    setenv("HAL_TRACE", test_scratch_path("nowhere/trace.json"), 1);
    hal_device *device;
    ASSERT_REFUSED(hal_device_open(nullptr, &device), HAL_ERROR_CONFIG, "nowhere/trace.json");
}
