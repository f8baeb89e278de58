/* What the API tests share: the test plugin, and short forms of calls that must succeed. */
#ifndef HAL_TESTS_API_FIXTURE_H
#define HAL_TESTS_API_FIXTURE_H

#include "plugin/test_plugin.h"
#include "support/support.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/types.h>

#define ASSERT_EQ(got, expected) assert_equal(got, expected, #got, __FILE__, __LINE__)
#define ASSERT_LACKS(text, part) cr_assert(!strstr(text, part), "\"%s\" in: %s", part, text)
#define ASSERT_ALSO_SAYS(part) ASSERT_HAS(hal_last_error(), part)
void assert_equal(uint64_t got, uint64_t expected, const char *what, const char *file, int line);

/* Opening a real device is slow, so a suite's cases share one: RUN_CASES_ON_BACKENDS makes a test
 * for each backend that runs them all. A DEVICE_CASE is also a test of its own on the test plugin.
 * A BACKEND_CASE is for what that plugin cannot do, such as running GLSL. */
#define BACKEND_CASE(suite, name)                                                                  \
    static void suite##_##name(hal_device *device);                                                \
    [[gnu::constructor]] static void add_##suite##_##name(void)                                    \
    {                                                                                              \
        static struct device_case entry = {#suite, #name, suite##_##name, nullptr};                \
        device_case_add(&entry);                                                                   \
    }                                                                                              \
    static void suite##_##name(hal_device *device)

#define DEVICE_CASE(suite, name)                                                                   \
    PLUGIN_TEST(suite, name, "");                                                                  \
    BACKEND_CASE(suite, name)

#define RUN_CASES_ON_BACKENDS(suite)                                                               \
    BACKEND_TEST(suite, cases)                                                                     \
    {                                                                                              \
        device_cases_run(#suite, device);                                                          \
    }

/* A test whose body gets a `device` of the test plugin, with these lines in its section. */
#define PLUGIN_TEST(suite, name, options)                                                          \
    static void suite##_##name(hal_device *device);                                                \
    Test(suite, name)                                                                              \
    {                                                                                              \
        hal_device *device = plugin_open(options, (hal_device_desc){});                            \
        suite##_##name(device);                                                                    \
        plugin_close(device);                                                                      \
    }                                                                                              \
    static void suite##_##name(hal_device *device)

struct device_case {
    const char *suite;
    const char *name;
    void (*run)(hal_device *device);
    struct device_case *next;
};

void device_case_add(struct device_case *entry);
void device_cases_run(const char *suite, hal_device *device);

/* The file of the test plugin ("test_plugin"), or of one of its broken variants. */
const char *plugin_path(const char *name);
/* Has all that follows use another variant. It must come first in a test. */
void plugin_choose(const char *name);

/* A section of plugins.conf for the test plugin. */
const char *plugin_section(const char *name, const char *options);
hal_device *plugin_open(const char *options, hal_device_desc desc);
/* Also fails unless the plugin has got everything back. */
void plugin_close(hal_device *device);
void assert_plugin_holds_nothing(void);
struct test_plugin_counters *counters(void);

/* Keeps libhal's messages up to `level`, one a line, in place of printing them. */
const char *capture_log(hal_log_level level);

hal_buffer *make_buffer(hal_device *device, hal_buffer_desc desc);
hal_buffer *make_filled(hal_device *device, hal_memory_kind kind, uint64_t size, uint32_t word);
hal_buffer *make_view(hal_buffer *parent, uint64_t offset, uint64_t size);
hal_pipeline *make_pipeline(hal_device *device, hal_pipeline_desc desc);
hal_queue *make_queue(hal_device *device);
hal_buffer_info buffer_info(const hal_buffer *buffer);
hal_memory_stats memory_stats(hal_device *device);
hal_pool_stats pool_stats(hal_device *device, hal_memory_kind kind);
uint32_t read_word(hal_buffer *buffer, uint64_t index);

#define RELEASE(...)                                                                               \
    release_buffers((hal_buffer *[]){__VA_ARGS__}, COUNT_OF(((hal_buffer *[]){__VA_ARGS__})))
void release_buffers(hal_buffer *const *buffers, size_t count);

/* The conformance kernel `to[i] = from[i] * scale + bias`, in a format that the device can run. */
struct affine_push {
    uint32_t count, scale, bias;
};
hal_pipeline_desc native_affine(const char *format, const char *code);
hal_pipeline *make_affine(hal_device *device);
/* The last arguments are those of an affine_push. It points into the enclosing block. */
#define AFFINE_DISPATCH(affine, to, from, ...)                                                     \
    ((hal_dispatch_desc){.pipeline = (affine),                                                     \
                         .buffers = (hal_buffer *[]){to, from},                                    \
                         .buffer_count = 2,                                                        \
                         .push = &(struct affine_push){__VA_ARGS__},                               \
                         .push_size = sizeof(struct affine_push)})
/* These two queue it over all of `to`. */
hal_status queue_affine(hal_device *device, hal_pipeline *affine, hal_buffer *to, hal_buffer *from,
                        uint32_t scale, uint32_t bias);
hal_status affine_on(hal_queue *queue, hal_pipeline *affine, hal_buffer *to, hal_buffer *from,
                     uint32_t scale, uint32_t bias);

/* As a shell gives it. */
int exit_status(pid_t child);
/* Runs guest.c on a backend, and returns its exit status. */
int run_guest(const char *backend, const char *ending);

/* Runs a small job, and checks its result. */
void assert_usable(hal_device *device);

#endif
