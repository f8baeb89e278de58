#include "entrant.h"

#include <dlfcn.h>
#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

const char *const backend_names[BACKEND_COUNT] = {"cuda", "vulkan", "opencl"};

void *shared_zeros(size_t size)
{
    void *memory = mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (memory == MAP_FAILED)
        err(EXIT_FAILURE, "mmap");
    return memory;
}

static const contender *load(const char *name)
{
    if (strcmp(name, "libhal") == 0)
        return &libhal_contender;
    char file[64];
    snprintf(file, sizeof file, "libbench_%s.so", name);
    void *module = dlopen(file, RTLD_NOW | RTLD_LOCAL);
    const contender *api = module ? dlsym(module, "bench_contender") : nullptr;
    if (!api)
        FAIL("%s", dlerror());
    return api;
}

const char *entrant_role(const entrant *runner)
{
    return strcmp(runner->name, runner->request.backend) == 0 ? "plain" : runner->name;
}

/* Names who is running what. As the program's name, it begins every message of a child. */
static char *describe(const entrant *runner, const char *activity)
{
    static char text[128];
    snprintf(text, sizeof text, "%s on %s, %s", entrant_role(runner), runner->request.backend,
             activity);
    return text;
}

[[noreturn]] static void run_child(entrant *runner, const course *cases)
{
    dup2(STDERR_FILENO, STDOUT_FILENO); /* what a driver prints stays out of the report */
    program_invocation_short_name = describe(runner, "opening");
    alarm(cases->timeout);
    if (cases->before_open)
        cases->before_open(cases->context);
    const contender *api = load(runner->name);
    api->open(&runner->request, &runner->device);
    runner->opened = true;

    for (size_t i = runner->next_case; i < cases->case_count; i = ++runner->next_case) {
        program_invocation_short_name = describe(runner, cases->case_name(i, cases->context));
        alarm(cases->timeout);
        runner->figures[i].state = FIGURE_FAILED;
        runner->figures[i] = cases->run_case(api, i, cases->context);
    }
    _exit(EXIT_SUCCESS);
}

void entrant_run(entrant *runner, const course *cases)
{
    for (runner->next_case = 0;; runner->next_case++) {
        fflush(nullptr);
        const pid_t child = fork();
        if (child == 0)
            run_child(runner, cases);
        int status;
        if (child < 0 || waitpid(child, &status, 0) < 0)
            err(EXIT_FAILURE, "running %s", runner->name);

        const size_t last = runner->next_case;
        const bool in_case =
            last < cases->case_count && runner->figures[last].state == FIGURE_FAILED;
        if (WIFSIGNALED(status))
            warnx("%s: %s",
                  describe(runner, in_case ? cases->case_name(last, cases->context) : "opening"),
                  WTERMSIG(status) == SIGALRM ? "timed out" : strsignal(WTERMSIG(status)));
        if (!in_case || last + 1 == cases->case_count)
            return;
    }
}

static figure sum_up_rounds(const entrant *runner, size_t index)
{
    double medians[MAX_ROUNDS];
    for (uint32_t round = 0; round < runner->round_count; round++) {
        const figure *one = &runner->rounds[round][index];
        if (one->state != FIGURE_MEASURED)
            return *one;
        medians[round] = one->median;
    }
    return summarize(medians, runner->round_count);
}

void entrant_end_round(entrant *runner)
{
    memcpy(runner->rounds[runner->round_count++], runner->figures, sizeof runner->figures);
    for (size_t i = 0; i < MAX_CASES && runner->round_count > 1; i++)
        runner->figures[i] = sum_up_rounds(runner, i);
}

bool same_device(const entrant *one, const entrant *other)
{
    return one->opened && other->opened && device_rank(&one->device, &other->device);
}

bool entrant_failed(const entrant *runner, bool required)
{
    for (size_t i = 0; i < MAX_CASES; i++)
        if (runner->figures[i].state == FIGURE_FAILED)
            return true;
    return required && runner->name && !runner->opened;
}
