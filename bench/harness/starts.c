#include "starts.h"

#include <errno.h>
#include <ftw.h>
#include <limits.h>
#include <stdio.h>
#include <sys/stat.h>

#define WARM_STARTS 3 /* each has to open the device, which takes far longer than what is timed */
#define OPEN_FOLDERS 8

/* libhal's cache, then those of the drivers: CUDA and NVIDIA's OpenCL, NVIDIA's Vulkan, Mesa and
 * PoCL. */
static const char *const cache_variables[] = {"HAL_CACHE_DIR", "CUDA_CACHE_PATH",
                                              "__GL_SHADER_DISK_CACHE_PATH",
                                              "MESA_SHADER_CACHE_DIR", "POCL_CACHE_DIR"};

typedef struct start {
    const timed_start *timed;
    double began;
    char folder[PATH_MAX - 64];
} start;

static void use_private_caches(void *context)
{
    start *run = context;
    for (size_t i = 0; i < COUNT_OF(cache_variables); i++) {
        char path[PATH_MAX];
        snprintf(path, sizeof path, "%s/%zu", run->folder, i);
        if ((mkdir(path, S_IRWXU) != 0 && errno != EEXIST) || setenv(cache_variables[i], path, 1))
            err(EXIT_FAILURE, "%s", path);
    }
    run->began = seconds_now();
}

static const char *start_name(size_t, void *)
{
    return "start";
}

static figure time_start(const contender *api, size_t, void *context)
{
    const start *run = context;
    const double before = run->timed->with_opening ? run->began : seconds_now();
    run->timed->run(api, run->timed->context);
    return summarize(&(double){seconds_now() - before}, 1);
}

static int remove_entry(const char *path, const struct stat *, int, struct FTW *)
{
    return remove(path);
}

static figure start_once(entrant *runner)
{
    runner->figures[0] = (figure){};
    entrant_start(runner);
    entrants_run(runner, 1);
    return runner->figures[0];
}

static figure start_warm(entrant *runner)
{
    double samples[WARM_STARTS];
    for (size_t i = 0; i < WARM_STARTS; i++) {
        const figure one = start_once(runner);
        if (one.state != FIGURE_MEASURED)
            return one;
        samples[i] = one.median;
    }
    return summarize(samples, WARM_STARTS);
}

starts time_starts(entrant *runner, const timed_start *timed, unsigned timeout)
{
    start run = {.timed = timed};
    const char *temporary = getenv("TMPDIR");
    snprintf(run.folder, sizeof run.folder, "%s/hal-bench-XXXXXX",
             temporary ? temporary : P_tmpdir);
    if (!mkdtemp(run.folder))
        err(EXIT_FAILURE, "%s", run.folder);

    runner->cases = (course){1, start_name, time_start, &run, timeout, use_private_caches};
    starts result = {.cold = start_once(runner)};
    if (result.cold.state == FIGURE_MEASURED)
        result.warm = start_warm(runner);
    if (nftw(run.folder, remove_entry, OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS) != 0)
        warn("removing %s", run.folder);
    return result;
}
