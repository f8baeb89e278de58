/* The hal command, from its start to its exit. Native APIs have nothing like it. */
#include "tiny.h"
#include "workloads.h"

#include <libgen.h>
#include <spawn.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

static void write_file(const char *path, const void *data, size_t size)
{
    FILE *file = fopen(path, "wb");
    if (!file || fwrite(data, 1, size, file) != size || fclose(file) != 0)
        err(EXIT_FAILURE, "%s", path);
}

static void remove_result(void *)
{
    unlink("result");
}

static void run_hal(void *state)
{
    char **arguments = state;
    pid_t child;
    int status;
    if (posix_spawn(&child, arguments[0], nullptr, nullptr, arguments, environ) != 0 ||
        waitpid(child, &status, 0) < 0 || status != 0)
        FAIL("%s failed", arguments[0]);
}

figure run_command(const task *given)
{
    if (given->api != &libhal_contender)
        return (figure){.state = FIGURE_ABSENT};
    char *self = realpath("/proc/self/exe", nullptr), *program, groups[24];
    char folder[] = P_tmpdir "/hal-bench-XXXXXX";
    if (!self || asprintf(&program, "%s/hal", dirname(self)) < 0 || !mkdtemp(folder) ||
        chdir(folder) != 0 || setenv("HAL_BACKEND", given->backend, 1) != 0)
        err(EXIT_FAILURE, "preparing to run hal");

    const size_t count = given->size / sizeof(uint32_t);
    uint32_t *before = allocate(given->size), *after = allocate(given->size);
    random_fill(&(uint64_t){1}, before, given->size);
    write_file("input", before, given->size);
    const char *glsl = tiny_kernel(given->api, 0)->code->glsl;
    write_file("tiny.comp", glsl, strlen(glsl));
    snprintf(groups, sizeof groups, "%zu", (count + GROUP_SIZE - 1) / GROUP_SIZE);
    char *arguments[] = {program,  "run",   "tiny.comp", "--groups",     groups,
                         "--push", "u32:7", "--inout",   "input=result", nullptr};
    const figure result = measure(&(trial){remove_result, run_hal, arguments, 1}, given->seconds);

    FILE *file = fopen("result", "rb");
    if (!file || fread(after, sizeof *after, count, file) != count || fclose(file) != 0)
        FAIL("wrong result: its file is missing or short");
    check_words(before, after, count, (effect){1, 7});
    if (unlink("input") || unlink("tiny.comp") || unlink("result") || chdir("/") || rmdir(folder))
        warn("removing %s", folder);
    free(before);
    free(after);
    free(program);
    free(self);
    return result;
}
