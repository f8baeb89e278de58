#include "process.h"

TestSuite(check, .init = enter_scratch);

BACKEND_TEST(check, passes)
{
    choose_backend_of(device);
    struct bytes report = assert_success(HAL("check")).out;
    ASSERT_HOLDS(report, hal_device_get_info(device)->name);
}

Test(check, fails_without_a_device)
{
    remove_devices();
    struct outcome outcome = HAL("check");
    cr_assert(outcome.status == 1);
    ASSERT_HOLDS(outcome.out, "libhal_absent.so");
}
