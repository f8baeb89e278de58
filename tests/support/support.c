#include "support.h"

#include <ftw.h>
#include <libgen.h>
#include <limits.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

struct kept_path {
    struct kept_path *next;
    char text[PATH_MAX];
};

static struct kept_path *kept_paths;
static char scratch[] = "/tmp/hal-test-XXXXXX";
static pid_t scratch_owner;
static atomic_uint logged_errors;
static hal_device *volatile left_open; /* by a test that is skipped, which is no leak */

const char *test_format(const char *format, ...)
{
    struct kept_path *path = malloc(sizeof *path);
    cr_assert(path);
    path->next = kept_paths;
    kept_paths = path;
    va_list arguments;
    va_start(arguments, format);
    int length = vsnprintf(path->text, PATH_MAX, format, arguments);
    va_end(arguments);
    cr_assert(length < PATH_MAX);
    return path->text;
}

const char *test_path(const char *relative)
{
    char program[PATH_MAX];
    cr_assert(realpath("/proc/self/exe", program));
    return test_format("%s/%s", dirname(dirname(program)), relative);
}

static int remove_entry(const char *path, const struct stat *, int, struct FTW *)
{
    return remove(path);
}

static void remove_scratch(void)
{
    if (scratch_owner == getpid())
        nftw(scratch, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
}

const char *test_scratch_path(const char *relative)
{
    if (!scratch_owner) {
        cr_assert(mkdtemp(scratch));
        scratch_owner = getpid();
        cr_assert(atexit(remove_scratch) == 0);
    }
    return test_format("%s/%s", scratch, relative);
}

const char *test_write_file(const char *relative, const void *data, size_t size)
{
    char *path = (char *)test_scratch_path(relative);
    for (char *slash = strchr(path + sizeof scratch, '/'); slash; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        mkdir(path, 0700);
        *slash = '/';
    }
    FILE *file = fopen(path, "wb");
    cr_assert(file, "cannot write %s", path);
    cr_assert(fwrite(data, 1, size, file) == size && fclose(file) == 0);
    return path;
}

const char *write_text(const char *relative, const char *text)
{
    return test_write_file(relative, text, strlen(text));
}

static void count_errors(void *, hal_log_level level, const char *message)
{
    logged_errors += level == HAL_LOG_ERROR;
    (void)fprintf(stderr, "hal: %s\n", message);
}

void test_watch_log(void)
{
    hal_log_set_callback(count_errors, nullptr, 0);
}

void test_isolate(void)
{
    static const char *const cleared[] = {"HAL_PLUGINS_CONF",  "HAL_CACHE_DIR", "HAL_CACHE_SIZE",
                                          "HAL_MEMORY_BUDGET", "HAL_LOG",       "HAL_TRACE"};
    for (size_t i = 0; i < COUNT_OF(cleared); i++)
        unsetenv(cleared[i]);
    setenv("XDG_CONFIG_HOME", test_scratch_path("config"), 1);
    setenv("XDG_CACHE_HOME", test_scratch_path("cache"), 1);
    setenv("CUDA_CACHE_PATH", test_scratch_path("cuda-cache"), 1);
}

hal_device *test_device_open(hal_device_desc desc, const char *backend)
{
    const char *chosen = getenv("HAL_BACKEND");
    bool named = chosen && *chosen;
    if (named && !strcasestr(chosen, backend))
        cr_skip_test("HAL_BACKEND leaves out %s", backend);

    test_watch_log();
    desc.backend = backend;
    desc.required_features |= HAL_FEATURE_PORTABLE_KERNELS;
    hal_device *device = nullptr;
    hal_status status = hal_device_open(&desc, &device);
    if (status == HAL_ERROR_UNAVAILABLE && !named)
        cr_skip_test("%s", hal_last_error());
    ASSERT_OK(status);
    return left_open = device;
}

void test_device_close(hal_device *device)
{
    cr_expect(hal_device_report_leaks(device) == 0, "the test leaked");
    left_open = nullptr;
    hal_device_close(device);
    test_expect_no_errors();
}

void test_expect_no_errors(void)
{
    cr_expect(logged_errors == 0, "%u errors were logged", logged_errors);
}
