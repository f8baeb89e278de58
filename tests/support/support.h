/* What every Criterion program shares. */
#ifndef HAL_TESTS_SUPPORT_H
#define HAL_TESTS_SUPPORT_H

#include "basics.h"

#include <criterion/criterion.h>
#include <hal/hal.h>
#include <string.h>

#define ASSERT_OK(call)                                                                            \
    do {                                                                                           \
        hal_status status_ = (call);                                                               \
        cr_assert(status_ == HAL_OK, "%s: %s", hal_status_name(status_), hal_last_error());        \
    } while (0)

/* The message must hold `text`, which shows that the intended rule fired. */
#define ASSERT_REFUSED(call, expected, text)                                                       \
    do {                                                                                           \
        hal_status status_ = (call);                                                               \
        cr_assert(status_ == (expected) && strstr(hal_last_error(), text),                         \
                  "expected %s with \"%s\", got %s: %s", hal_status_name(expected), text,          \
                  hal_status_name(status_), status_ ? hal_last_error() : "");                      \
    } while (0)

#define ASSERT_HAS(text, part) cr_assert(strstr(text, part), "no \"%s\" in: %s", part, text)

/* Defines one test for each backend. The body gets an open `device`, and fails if it leaks or if
 * anything, such as a validation layer, logs an error. */
#define BACKEND_TEST(suite, name)                                                                  \
    static void suite##_##name(hal_device *device);                                                \
    BACKEND_TEST_ON(suite, name, cuda)                                                             \
    BACKEND_TEST_ON(suite, name, vulkan)                                                           \
    BACKEND_TEST_ON(suite, name, opencl)                                                           \
    static void suite##_##name(hal_device *device)

#define BACKEND_TEST_ON(suite, name, backend)                                                      \
    Test(suite, name##_on_##backend)                                                               \
    {                                                                                              \
        hal_device *device = test_device_open((hal_device_desc){}, #backend);                      \
        suite##_##name(device);                                                                    \
        test_device_close(device);                                                                 \
    }

/* Skips the test if the backend has no device, or if HAL_BACKEND names other backends. A backend
 * that HAL_BACKEND does name must open. */
hal_device *test_device_open(hal_device_desc desc, const char *backend);
void test_device_close(hal_device *device);

/* Prints libhal's messages, and counts its errors for test_device_close(). Only for a device that
 * test_device_open() did not open. */
void test_watch_log(void);
void test_expect_no_errors(void);

/* For a suite's .init: points libhal's and the drivers' caches and the user's configuration at the
 * scratch folder, and clears the HAL_ variables that do not choose a device. */
void test_isolate(void);

/* printf() into a string of up to PATH_MAX bytes that lasts as long as the test. */
[[gnu::format(printf, 1, 2)]] const char *test_format(const char *format, ...);

/* A path below the build tree or bundle that this program runs from, such as "bin/hal". It lasts
 * as long as the test. */
const char *test_path(const char *relative);

/* A path in an empty folder of this test's own, which is removed afterwards. */
const char *test_scratch_path(const char *relative);

/* Writes a file there, with the folders that lead to it, and returns its path. */
const char *test_write_file(const char *relative, const void *data, size_t size);
const char *write_text(const char *relative, const char *text);

#endif
