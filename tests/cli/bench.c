#include "process.h"

#include <jansson.h>
#include <stdlib.h>

TestSuite(bench, .init = enter_scratch);

BACKEND_TEST(bench, gives_every_figure_within_a_budget)
{
    choose_backend_of(device);
    setenv("HAL_MEMORY_BUDGET", "16MiB", 1);
    json_t *all = json_loads(assert_success(HAL("bench", "--json")).out.data, 0, nullptr);
    const char *name;
    json_int_t size;
    double figures[5];
    cr_assert(json_unpack(all, "{s:s, s:I, s:F, s:F, s:F, s:F, s:F}", "device", &name, "size",
                          &size, "dispatch", &figures[0], "round_trip", &figures[1], "upload",
                          &figures[2], "download", &figures[3], "bandwidth", &figures[4]) == 0);
    cr_assert_str_eq(name, hal_device_get_info(device)->name);
    cr_assert(size == 4 << 20);
    for (int i = 0; i < 5; i++)
        cr_assert(figures[i] > 0);
    json_decref(all);
}

Test(bench, a_device_without_portable_kernels_gives_its_rates)
{
    setenv("HAL_PLUGINS_CONF", test_path("lib/hal-cpu/plugins.conf"), 1);
    setenv("HAL_BACKEND", "cpu", 1);
    setenv("HAL_MEMORY_BUDGET", "16MiB", 1);
    unsetenv("HAL_DEVICE");
    struct bytes out = assert_success(HAL("bench")).out;
    ASSERT_HOLDS(out, "needs portable kernels");
    ASSERT_HOLDS(out, " GB/s");
}
