#include "process.h"

#include <fcntl.h>
#include <glob.h>
#include <spawn.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

struct kept_bytes {
    struct kept_bytes *next;
    char data[];
};

static struct kept_bytes *kept;

void enter_scratch(void)
{
    cr_assert(chdir(test_scratch_path(".")) == 0);
}

static struct bytes read_and_close(int descriptor)
{
    struct stat status;
    cr_assert(fstat(descriptor, &status) == 0);
    size_t size = (size_t)status.st_size;
    struct kept_bytes *bytes = calloc(1, sizeof *bytes + size + 1);
    cr_assert(bytes);
    bytes->next = kept;
    kept = bytes;
    cr_assert(pread(descriptor, bytes->data, size, 0) == status.st_size);
    close(descriptor);
    return (struct bytes){bytes->data, size};
}

static int pipe_holding(const char *input)
{
    int ends[2];
    cr_assert(pipe2(ends, O_CLOEXEC) == 0);
    cr_assert(write(ends[1], input, strlen(input)) == (ssize_t)strlen(input));
    close(ends[1]);
    return ends[0];
}

struct outcome run_program(const char *name, const char *input, const char *const *arguments)
{
    const char *path = test_path(test_format("bin/%s", name));
    const char *argv[256] = {path};
    for (size_t i = 0; arguments[i]; i++)
        argv[i + 1] = arguments[i];

    int streams[] = {pipe_holding(input), memfd_create("out", MFD_CLOEXEC),
                     memfd_create("err", MFD_CLOEXEC)};
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    for (int i = 0; i < 3; i++)
        cr_assert(posix_spawn_file_actions_adddup2(&actions, streams[i], i) == 0);
    pid_t child;
    int error = posix_spawn(&child, path, &actions, nullptr, (char *const *)argv, environ);
    posix_spawn_file_actions_destroy(&actions);
    close(streams[0]);
    cr_assert(error == 0, "cannot run %s: %s", path, strerror(error));

    int status;
    cr_assert(waitpid(child, &status, 0) == child);
    struct outcome outcome = {WEXITSTATUS(status), read_and_close(streams[1]),
                              read_and_close(streams[2])};
    cr_assert(WIFEXITED(status), "%s died of signal %d:\n%s", name, WTERMSIG(status),
              outcome.err.data);
    return outcome;
}

/* Drivers print notes of their own, but only ours begin with "hal". */
static bool has_message(const char *text)
{
    return strncmp(text, "hal", 3) == 0 || strstr(text, "\nhal");
}

struct outcome assert_success(struct outcome outcome)
{
    cr_assert(outcome.status == 0 && !has_message(outcome.err.data), "status %d:\n%s\n%s",
              outcome.status, outcome.err.data, outcome.out.data);
    return outcome;
}

void assert_failure(struct outcome outcome, int status, const char *text)
{
    cr_assert(outcome.status == status && strstr(outcome.err.data, text),
              "expected status %d with \"%s\", got %d:\n%s", status, text, outcome.status,
              outcome.err.data);
}

void choose_backend_of(hal_device *device)
{
    cr_assert(setenv("HAL_BACKEND", hal_device_get_info(device)->backend, 1) == 0);
}

void require_device(void)
{
    const char *named = getenv("HAL_BACKEND");
    hal_device *device;
    hal_status status = hal_device_open(nullptr, &device);
    if (status == HAL_ERROR_UNAVAILABLE && !(named && *named))
        cr_skip_test("%s", hal_last_error());
    ASSERT_OK(status);
    choose_backend_of(device);
    hal_device_close(device);
}

void remove_devices(void)
{
    write_text("empty.conf", "[absent]\nlibrary = libhal_absent.so\n");
    cr_assert(setenv("HAL_PLUGINS_CONF", test_scratch_path("empty.conf"), 1) == 0);
    cr_assert(unsetenv("HAL_BACKEND") == 0);
}

struct bytes read_file(const char *path)
{
    int descriptor = open(path, O_RDONLY);
    cr_assert(descriptor >= 0, "cannot read %s", path);
    return read_and_close(descriptor);
}

void assert_file_is(const char *path, const void *data, size_t size)
{
    struct bytes file = read_file(path);
    cr_assert(file.size == size, "%s has %zu bytes, not %zu", path, file.size, size);
    for (size_t i = 0; i < size; i++) {
        if (file.data[i] != ((const char *)data)[i])
            cr_assert_fail("%s differs at byte %zu", path, i);
    }
}

size_t count_files(void)
{
    glob_t found;
    cr_assert(glob("*", GLOB_PERIOD, nullptr, &found) == 0);
    size_t count = found.gl_pathc - 2; /* "." and ".." */
    globfree(&found);
    return count;
}
