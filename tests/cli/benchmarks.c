/* The programs of bench/ must work. How fast anything is does not matter here. */
#include "process.h"

#include <jansson.h>
#include <stdlib.h>

TestSuite(benchmarks, .init = enter_scratch);

static void assert_measured(struct outcome outcome, const char *table, size_t rows,
                            const char *contender)
{
    json_t *report = json_loads(assert_success(outcome).out.data, 0, nullptr);
    for (size_t i = 0; i < rows; i++) {
        double median = 0;
        json_unpack(json_array_get(json_object_get(report, table), i), "{s:{s:F}}", contender,
                    "median", &median);
        cr_assert(median > 0, "row %zu has no figure for %s:\n%.600s", i, contender,
                  outcome.out.data);
    }
    json_decref(report);
}

static void benchmarks_time_each_contender(hal_device *device)
{
    const char *backend = hal_device_get_info(device)->backend;
    struct outcome outcome = RUN("bench_runtime", "--json", "-b", backend, "-c", "libhal,plain",
                                 "-w", "fan,job,alloc", "-s", "0.02", "-r", "2", "-t", "300");
    assert_measured(outcome, "workloads", 3, "libhal");
    assert_measured(outcome, "workloads", 3, "plain");
    outcome = RUN("bench_kernels", "--json", "--small", "-b", backend, "-c", "libhal", "-w",
                  "stream", "-r", "1", "-t", "300");
    assert_measured(outcome, "kernels", 1, "libhal");
}
BACKEND_TEST_ON(benchmarks, time_each_contender, opencl)
BACKEND_TEST_ON(benchmarks, time_each_contender, vulkan)

/* The budget refuses the large transfer. */
static void benchmarks_go_on_after_a_failure(hal_device *device)
{
    cr_assert(setenv("HAL_MEMORY_BUDGET", "128MiB", 1) == 0);
    struct outcome outcome = RUN("bench_runtime", "-b", hal_device_get_info(device)->backend, "-c",
                                 "libhal", "-w", "upload,download", "-r", "1", "-t", "300");
    assert_failure(outcome, 1, ", upload: ");
    assert_failure(outcome, 1, ", download: ");
    ASSERT_HOLDS(outcome.out, "FAILED");
}
BACKEND_TEST_ON(benchmarks, go_on_after_a_failure, opencl)
