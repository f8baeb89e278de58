/* libhal as a guest in someone else's process. */
#include "fixture.h"

#include <dirent.h>
#include <sched.h>
#include <signal.h>
#include <sys/resource.h>
#include <unistd.h>

TestSuite(process, .init = test_isolate);

BACKEND_TEST(process, may_end_or_unload_libhal_with_work_in_flight)
{
    static const char *const endings[] = {"return", "exit", "dlclose"};
    unsetenv("HAL_VULKAN_VALIDATION");
    for (size_t i = 0; i < COUNT_OF(endings); i++) {
        /* With nothing cached, CPU drivers compile in the background. */
        if (hal_device_get_info(device)->type == HAL_DEVICE_CPU)
            setenv("XDG_CACHE_HOME", test_scratch_path(endings[i]), 1);
        int status = run_guest(hal_device_get_info(device)->backend, endings[i]);
        cr_assert(status == 0, "%s gave status %d", endings[i], status);
    }
}

static uint64_t count_entries(const char *path)
{
    DIR *folder = opendir(path);
    cr_assert(folder);
    uint64_t count = 0;
    while (readdir(folder))
        count++;
    closedir(folder);
    return count;
}

BACKEND_TEST(process, a_device_may_be_opened_200_times)
{
    hal_device_desc desc = {.backend = hal_device_get_info(device)->backend};
    uint64_t files = 0, threads = 0;
    for (int i = 0; i < 200; i++) {
        hal_device *again;
        ASSERT_OK(hal_device_open(&desc, &again));
        hal_buffer *buffer = make_filled(again, HAL_MEMORY_DEVICE, 2 * MIB, 7);
        ASSERT_EQ(read_word(buffer, 0), 7);
        hal_buffer_release(buffer);
        hal_device_close(again);
        if (i == 10) {
            files = count_entries("/proc/self/fd");
            threads = count_entries("/proc/self/task");
        }
    }
    cr_assert(count_entries("/proc/self/fd") <= files + 8);
    cr_assert(count_entries("/proc/self/task") <= threads + 8);
}

static bool is_refused(hal_status status)
{
    return status == HAL_ERROR_DEVICE_LOST && strstr(hal_last_error(), "forked");
}

DEVICE_CASE(process, a_forked_child_is_refused_at_once)
{
    hal_queue *queue = hal_device_queue(device);
    hal_buffer *buffer = make_filled(device, HAL_MEMORY_DEVICE, 4, 3);
    ASSERT_OK(hal_queue_fill(queue, buffer, 0, 4, 4));
    pid_t child = fork();
    if (child == 0) {
        alarm(20);
        hal_device *another;
        hal_buffer *more = buffer;
        uint32_t word;
        bool refused = is_refused(hal_download(buffer, &word, sizeof word)) &&
                       is_refused(hal_queue_wait(queue)) &&
                       is_refused(hal_device_buffer(device, 4, &more)) && !more &&
                       is_refused(hal_device_open(nullptr, &another));
        hal_buffer_release(buffer);
        hal_device_close(device);
        _exit(!refused);
    }
    ASSERT_EQ((uint64_t)exit_status(child), 0);
    ASSERT_EQ(read_word(buffer, 0), 4);
    hal_buffer_release(buffer);
}
RUN_CASES_ON_BACKENDS(process)

/* Makes a large transfer, and counts libhal's threads. Each must block the signals. */
static uint64_t count_copy_threads(void)
{
    hal_device *device = plugin_open("", (hal_device_desc){});
    void *bytes = calloc(32, MIB);
    hal_buffer *buffer;
    ASSERT_OK(hal_upload(device, bytes, 32 * MIB, &buffer));

    uint64_t count = 0;
    DIR *tasks = opendir("/proc/self/task");
    cr_assert(tasks);
    for (const struct dirent *task; (task = readdir(tasks));) {
        char text[8192] = "";
        FILE *file = fopen(test_format("/proc/self/task/%s/status", task->d_name), "r");
        if (file && fread(text, 1, sizeof text - 1, file) && strstr(text, "hal-copy")) {
            const char *line = strstr(text, "SigBlk:");
            uint64_t blocked = line ? strtoull(line + strlen("SigBlk:"), nullptr, 16) : UINT64_MAX;
            cr_assert(blocked >> (SIGINT - 1) & blocked >> (SIGALRM - 1) & 1);
            count++;
        }
        if (file)
            fclose(file);
    }
    closedir(tasks);
    free(bytes);
    hal_buffer_release(buffer);
    plugin_close(device);
    return count;
}

Test(process, threads_follow_the_cpus_and_take_no_signals)
{
    cpu_set_t cpus;
    cr_assert(sched_getaffinity(0, sizeof cpus, &cpus) == 0);
    uint64_t count = count_copy_threads(), others = (uint64_t)CPU_COUNT(&cpus) - 1;
    cr_assert(count <= others && (count > 0 || others == 0));

    for (size_t cpu = 0; CPU_COUNT(&cpus) > 1; cpu++)
        CPU_CLR(cpu, &cpus);
    cr_assert(sched_setaffinity(0, sizeof cpus, &cpus) == 0);
    ASSERT_EQ(count_copy_threads(), 0);
}

/* The plugin logs an error if it is given the binary of other code. */
static bool make_kernels(uint32_t first, uint32_t count)
{
    const char *log = capture_log(HAL_LOG_ERROR);
    hal_device *device;
    bool right =
        hal_device_open(&(hal_device_desc){.backend = "test", .device = "0"}, &device) == HAL_OK;
    for (uint32_t i = 0; right && i < count; i++) {
        char code[32];
        snprintf(code, sizeof code, "kernel %u", (first + i) % 60);
        hal_pipeline_desc desc = native_affine(TEST_PLUGIN_FORMAT, code);
        hal_pipeline *pipeline;
        right = hal_pipeline_create(device, &desc, &pipeline) == HAL_OK;
        hal_pipeline_release(pipeline);
    }
    hal_device_close(device);
    return right && !*log;
}

Test(process, sixteen_share_a_cache_while_some_are_killed_and_disks_fill)
{
    enum { PROCESSES = 16 };
    setenv("HAL_PLUGINS_CONF", write_text("plugins.conf", plugin_section("test", "")), 1);
    setenv("HAL_CACHE_SIZE", "2MiB", 1); /* half of the kernels, so that writing never stops */
    pid_t children[PROCESSES];
    for (uint32_t i = 0; i < PROCESSES; i++) {
        children[i] = fork();
        if (children[i] != 0)
            continue;
        if (i % 4 == 1) {
            signal(SIGXFSZ, SIG_IGN);
            setrlimit(RLIMIT_FSIZE, &(struct rlimit){10000, 10000});
        }
        _exit(!make_kernels(7 * i, i % 4 == 0 ? UINT32_MAX : 300));
    }
    for (uint32_t i = 0; i < PROCESSES; i += 4) {
        usleep(20000);
        kill(children[i], SIGKILL);
    }
    for (uint32_t i = 0; i < PROCESSES; i++)
        ASSERT_EQ((uint64_t)exit_status(children[i]), i % 4 == 0 ? 128 + SIGKILL : 0);
    cr_assert(make_kernels(0, 60) && make_kernels(50, 10));
    cr_assert(counters()->binary_loads > 0);
}
