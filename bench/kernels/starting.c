#include "starting.h"

#include <errno.h>
#include <ftw.h>
#include <limits.h>
#include <stdio.h>
#include <sys/stat.h>

#define WARM_STARTS 3 /* each has to open the device, which takes far longer than what is timed */
#define TARGET 30
#define OPEN_FOLDERS 8

/* libhal's cache, then those of the drivers: CUDA and NVIDIA's OpenCL, NVIDIA's Vulkan, Mesa and
 * PoCL. */
static const char *const cache_variables[] = {"HAL_CACHE_DIR", "CUDA_CACHE_PATH",
                                              "__GL_SHADER_DISK_CACHE_PATH",
                                              "MESA_SHADER_CACHE_DIR", "POCL_CACHE_DIR"};

typedef struct start {
    kernel created;
    char folder[PATH_MAX - 64];
} start;

static void use_private_caches(void *context)
{
    const start *timed = context;
    for (size_t i = 0; i < COUNT_OF(cache_variables); i++) {
        char path[PATH_MAX];
        snprintf(path, sizeof path, "%s/%zu", timed->folder, i);
        if ((mkdir(path, S_IRWXU) != 0 && errno != EEXIST) || setenv(cache_variables[i], path, 1))
            err(EXIT_FAILURE, "%s", path);
    }
}

static const char *start_name(size_t index, void *context)
{
    (void)index, (void)context;
    return "start";
}

static figure create_pipeline(const contender *api, size_t index, void *context)
{
    (void)index;
    start *timed = context;
    const double before = seconds_now();
    api->kernel_create(&timed->created);
    return summarize(&(double){seconds_now() - before}, 1);
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *walk)
{
    (void)status, (void)type, (void)walk;
    return remove(path);
}

static figure start_once(entrant *runner, const course *once)
{
    runner->figures[0] = (figure){0};
    entrant_run(runner, once);
    return runner->figures[0];
}

static figure start_warm(entrant *runner, const course *once)
{
    double samples[WARM_STARTS];
    for (size_t i = 0; i < WARM_STARTS; i++) {
        const figure one = start_once(runner, once);
        if (one.state != FIGURE_MEASURED)
            return one;
        samples[i] = one.median;
    }
    return summarize(samples, WARM_STARTS);
}

void time_starts(table *to, entrant *runner, backend on, kernel created, unsigned timeout)
{
    start timed = {.created = created};
    const char *temporary = getenv("TMPDIR");
    snprintf(timed.folder, sizeof timed.folder, "%s/hal-bench-XXXXXX",
             temporary ? temporary : P_tmpdir);
    if (!mkdtemp(timed.folder))
        err(EXIT_FAILURE, "%s", timed.folder);

    runner->name = "libhal";
    runner->request.backend = backend_names[on];
    const course once = {1, start_name, create_pipeline, &timed, timeout, use_private_caches};
    const figure cold = start_once(runner, &once);
    if (runner->opened) {
        row *line = table_add(to, backend_names[on], created.name, (unit){"ms", 1e3, false});
        line->figures[0] = cold;
        if (cold.state == FIGURE_MEASURED)
            line->figures[1] = start_warm(runner, &once);
        line->goals[0] = (goal){"cold", TARGET, speed_ratio(&line->figures[1], &cold)};
    }
    if (nftw(timed.folder, remove_entry, OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS) != 0)
        warn("removing %s", timed.folder);
}
