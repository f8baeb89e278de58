#include "fixture.h"

#include "affine_comp.h"

#include <dlfcn.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

static struct device_case *device_cases;
static const char *variant = "test_plugin";

void assert_equal(uint64_t got, uint64_t expected, const char *what, const char *file, int line)
{
    /* Criterion's assertions are too slow to pass a million times. */
    if (got != expected)
        cr_assert_fail("%s:%d: %s is %" PRIu64 ", not %" PRIu64, file, line, what, got, expected);
}

void device_case_add(struct device_case *entry)
{
    entry->next = device_cases;
    device_cases = entry;
}

void device_cases_run(const char *suite, hal_device *device)
{
    unsigned count = 0;
    for (const struct device_case *entry = device_cases; entry; entry = entry->next) {
        if (strcmp(entry->suite, suite) == 0) {
            ASSERT_OK(hal_device_trim(device)); /* each case starts with empty pools */
            cr_log_info("case %s", entry->name);
            entry->run(device);
            count++;
        }
    }
    cr_assert(count > 0);
}

const char *plugin_path(const char *name)
{
    return test_path(test_format("share/hal-tests/plugins/lib%s.so", name));
}

void plugin_choose(const char *name)
{
    variant = name;
}

const char *plugin_section(const char *name, const char *options)
{
    return test_format("[%s]\nlibrary = %s\n%s\n", name, plugin_path(variant), options);
}

hal_device *plugin_open(const char *options, hal_device_desc desc)
{
    test_watch_log();
    desc.plugins_conf = write_text("test-plugin.conf", plugin_section("test", options));
    desc.backend = "test";
    desc.device = desc.device ? desc.device : "0";
    hal_device *device;
    ASSERT_OK(hal_device_open(&desc, &device));
    return device;
}

void plugin_close(hal_device *device)
{
    test_device_close(device);
    assert_plugin_holds_nothing();
}

void assert_plugin_holds_nothing(void)
{
    ASSERT_EQ(counters()->graphs, 0);
    ASSERT_EQ(counters()->kernels, 0);
    ASSERT_EQ(counters()->blocks, 0);
    ASSERT_EQ(counters()->staging_blocks, 0);
    ASSERT_EQ(counters()->queues, 0);
    ASSERT_EQ(counters()->devices, 0);
}

struct test_plugin_counters *counters(void)
{
    static struct test_plugin_counters *found;
    if (!found) {
        void *library = dlopen(plugin_path(variant), RTLD_NOW | RTLD_LOCAL);
        cr_assert(library, "%s", dlerror());
        found = dlsym(library, "test_plugin_counters");
    }
    return found;
}

static char captured[1 << 16];

static void append_message(void *, hal_log_level, const char *message)
{
    size_t used = strlen(captured);
    snprintf(captured + used, sizeof captured - used, "%s\n", message);
}

const char *capture_log(hal_log_level level)
{
    captured[0] = '\0';
    hal_log_set_callback(append_message, nullptr, level);
    return captured;
}

hal_buffer *make_buffer(hal_device *device, hal_buffer_desc desc)
{
    hal_buffer *buffer;
    ASSERT_OK(hal_buffer_create(device, &desc, &buffer));
    return buffer;
}

hal_buffer *make_filled(hal_device *device, hal_memory_kind kind, uint64_t size, uint32_t word)
{
    hal_buffer *buffer = make_buffer(device, (hal_buffer_desc){.size = size, .kind = kind});
    ASSERT_OK(hal_queue_fill(hal_device_queue(device), buffer, 0, size, word));
    ASSERT_OK(hal_device_wait(device));
    return buffer;
}

hal_buffer *make_view(hal_buffer *parent, uint64_t offset, uint64_t size)
{
    hal_buffer *view;
    ASSERT_OK(hal_buffer_view(parent, offset, size, &view));
    return view;
}

hal_pipeline *make_pipeline(hal_device *device, hal_pipeline_desc desc)
{
    hal_pipeline *pipeline;
    ASSERT_OK(hal_pipeline_create(device, &desc, &pipeline));
    return pipeline;
}

hal_buffer_info buffer_info(const hal_buffer *buffer)
{
    hal_buffer_info info;
    ASSERT_OK(hal_buffer_query(buffer, &info));
    return info;
}

hal_memory_stats memory_stats(hal_device *device)
{
    hal_memory_stats stats;
    ASSERT_OK(hal_device_memory_stats(device, &stats));
    return stats;
}

hal_pool_stats pool_stats(hal_device *device, hal_memory_kind kind)
{
    return memory_stats(device).kinds[kind];
}

uint32_t read_word(hal_buffer *buffer, uint64_t index)
{
    uint32_t word = 0;
    hal_queue *queue = hal_device_queue(buffer_info(buffer).device);
    ASSERT_OK(hal_queue_download(queue, buffer, index * sizeof word, &word, sizeof word));
    ASSERT_OK(hal_queue_wait(queue));
    return word;
}

void release_buffers(hal_buffer *const *buffers, size_t count)
{
    for (size_t i = 0; i < count; i++)
        hal_buffer_release(buffers[i]);
}

hal_pipeline_desc native_affine(const char *format, const char *code)
{
    static const hal_argument arguments[] = {{.kind = HAL_ARGUMENT_BUFFER},
                                             {.kind = HAL_ARGUMENT_BUFFER_READ_ONLY},
                                             {.kind = HAL_ARGUMENT_SCALAR, .size = 4},
                                             {.kind = HAL_ARGUMENT_SCALAR, .size = 4},
                                             {.kind = HAL_ARGUMENT_SCALAR, .size = 4}};
    return (hal_pipeline_desc){.code = code,
                               .code_size = strlen(code),
                               .format = format,
                               .entry = "affine",
                               .label = "affine",
                               .arguments = arguments,
                               .argument_count = COUNT_OF(arguments),
                               .group_size = {64}};
}

hal_pipeline *make_affine(hal_device *device)
{
    if (strcmp(hal_device_get_info(device)->backend, "test") == 0)
        return make_pipeline(device, native_affine(TEST_PLUGIN_FORMAT, "built in"));
    return make_pipeline(device, (hal_pipeline_desc){.code = affine_comp, .label = "affine"});
}

hal_queue *make_queue(hal_device *device)
{
    hal_queue *queue;
    ASSERT_OK(hal_queue_create(device, &queue));
    return queue;
}

hal_status queue_affine(hal_device *device, hal_pipeline *affine, hal_buffer *to, hal_buffer *from,
                        uint32_t scale, uint32_t bias)
{
    return affine_on(hal_device_queue(device), affine, to, from, scale, bias);
}

hal_status affine_on(hal_queue *queue, hal_pipeline *affine, hal_buffer *to, hal_buffer *from,
                     uint32_t scale, uint32_t bias)
{
    uint32_t count = (uint32_t)HAL_COUNT_OF(to, uint32_t);
    hal_dispatch_desc desc = AFFINE_DISPATCH(affine, to, from, count, scale, bias);
    return hal_queue_dispatch(queue, &desc, (count + 63) / 64, 1, 1);
}

int exit_status(pid_t child)
{
    int status;
    cr_assert(waitpid(child, &status, 0) == child);
    return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}

int run_guest(const char *backend, const char *ending)
{
    const char *arguments[] = {"env",
                               test_format("HAL_BACKEND=%s", backend),
                               test_path("share/hal-tests/guest"),
                               test_path("lib/libhal.so"),
                               ending,
                               nullptr};
    pid_t child;
    cr_assert(posix_spawnp(&child, "env", nullptr, nullptr, (char **)arguments, environ) == 0);
    return exit_status(child);
}

void assert_usable(hal_device *device)
{
    hal_pipeline *affine = make_affine(device);
    hal_buffer *buffer = make_filled(device, HAL_MEMORY_DEVICE, 400, 7);
    ASSERT_OK(queue_affine(device, affine, buffer, buffer, 3, 1));
    ASSERT_EQ(read_word(buffer, 99), 22);
    hal_buffer_release(buffer);
    hal_pipeline_release(affine);
}
