#include "process.h"

#include <stdlib.h>

TestSuite(examples, .init = enter_scratch);

BACKEND_TEST(examples, vector_add)
{
    choose_backend_of(device);
    struct bytes out = assert_success(RUN("vector_add", nullptr)).out;
    ASSERT_HOLDS(out, "11 22 33 on ");
    ASSERT_HOLDS(out, hal_device_get_info(device)->name);
}

BACKEND_TEST(examples, managed_memory)
{
    if (!(hal_device_get_info(device)->memory_traits[HAL_MEMORY_MANAGED] & HAL_MEMORY_AVAILABLE))
        cr_skip_test("the device has no managed memory");
    choose_backend_of(device);
    struct bytes out = assert_success(RUN("managed_memory", nullptr)).out;
    ASSERT_HOLDS(out, hal_device_get_info(device)->name);
    ASSERT_HOLDS(out, "without prefetch");
    ASSERT_HOLDS(out, "hints and prefetch");
}

BACKEND_TEST(examples, poisson)
{
    choose_backend_of(device);
    struct bytes out = assert_success(RUN("poisson", "45")).out;
    ASSERT_HOLDS(out, "45 x 45 on ");
    ASSERT_HOLDS(out, "from the solution, ");
    double residual = strtod(strrchr(out.data, ',') + 1, nullptr);
    cr_assert(residual > 0 && residual < 1e-3, "%s", out.data);
}

static void examples_cublas(hal_device *device)
{
    choose_backend_of(device);
    ASSERT_HOLDS(assert_success(RUN("with_cublas", nullptr)).out, "The first element is ");
}
BACKEND_TEST_ON(examples, cublas, cuda)

Test(examples, fail_with_the_reason_when_there_is_no_device)
{
    remove_devices();
    assert_failure(RUN("vector_add", nullptr), 1, "libhal_absent.so");
    assert_failure(RUN("managed_memory", nullptr), 1, "libhal_absent.so");
}
