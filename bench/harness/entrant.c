#include "entrant.h"

#include <dlfcn.h>
#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

const char *const backend_names[BACKEND_COUNT] = {"cuda", "vulkan", "opencl"};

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

[[noreturn]] static void run_child(entrant *runner)
{
    const course *cases = &runner->cases;
    dup2(STDERR_FILENO, STDOUT_FILENO); /* what a driver prints stays out of the report */
    program_invocation_short_name = describe(runner, "opening");
    if (cases->before_open)
        cases->before_open(cases->context);
    const contender *api = load(runner->name);
    api->open(&runner->request, &runner->device);
    runner->opened = true;

    for (size_t i = runner->next_case; i < cases->case_count; i = ++runner->next_case) {
        turn_end();
        program_invocation_short_name = describe(runner, cases->case_name(i, cases->context));
        runner->figures[i].state = FIGURE_FAILED;
        runner->figures[i] = cases->run_case(api, i, cases->context);
    }
    _exit(EXIT_SUCCESS);
}

static void note_end(entrant *runner, int status, const char *activity)
{
    runner->child = 0;
    if (WIFSIGNALED(status))
        warnx("%s: %s", describe(runner, activity),
              WTERMSIG(status) == SIGALRM ? "timed out" : strsignal(WTERMSIG(status)));
}

static void start_at(entrant *runner, size_t first_case)
{
    runner->next_case = first_case;
    const pid_t child = turns_fork(runner->cases.timeout);
    if (child == 0)
        run_child(runner);
    runner->child = child;
    const int status = turn_await(child);
    if (!WIFSTOPPED(status))
        note_end(runner, status, "opening");
}

void entrant_start(entrant *runner)
{
    start_at(runner, 0);
}

static void give_turn(entrant *runner)
{
    const int status = turn_give(runner->child);
    if (WIFSTOPPED(status))
        return;
    const course *cases = &runner->cases;
    const size_t last = runner->next_case;
    note_end(runner, status,
             last < cases->case_count ? cases->case_name(last, cases->context) : "ending");
    if (last + 1 < cases->case_count)
        start_at(runner, last + 1);
}

void entrants_run(entrant *runners, size_t count)
{
    for (size_t index = 0; index < MAX_CASES;) {
        bool in_case = false;
        for (entrant *runner = runners; runner < runners + count; runner++) {
            if (runner->child && runner->next_case == index) {
                in_case = true;
                give_turn(runner);
            }
        }
        if (in_case)
            turns_move_on();
        else
            index++;
    }
}

static figure sum_up_rounds(const entrant *runner, size_t index)
{
    double ranks[MAX_ROUNDS * RANKS];
    uint32_t sample_count = 0;
    for (uint32_t round = 0; round < runner->round_count; round++) {
        const figure *one = &runner->rounds[round][index];
        if (one->state != FIGURE_MEASURED)
            return *one;
        memcpy(&ranks[(size_t)round * RANKS], one->ranks, sizeof one->ranks);
        sample_count += one->sample_count;
    }
    figure pooled = summarize(ranks, runner->round_count * RANKS);
    pooled.sample_count = sample_count;
    return pooled;
}

void entrants_end_round(entrant *runners, size_t count)
{
    for (entrant *runner = runners; runner < runners + count; runner++) {
        memcpy(runner->rounds[runner->round_count++], runner->figures, sizeof runner->figures);
        for (size_t i = 0; i < MAX_CASES && runner->round_count > 1; i++)
            runner->figures[i] = sum_up_rounds(runner, i);
    }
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
