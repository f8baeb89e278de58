/* A chain of dispatches with many bindings, among many views, and on many threads. */
#include "tiny.h"
#include "workloads.h"

#include <pthread.h>

#define LENGTH 500
#define MAX_THREADS 16
#define SIZE (GROUP_SIZE * sizeof(uint32_t))

extern const kernel_code wide_code;

typedef struct chain {
    const contender *api;
    dispatch command;
    uint32_t extra; /* that each dispatch adds beside its push value */
    effect applied;
    struct crew *crew;
} chain;

static void write_ones(const contender *api, buffer to)
{
    uint32_t ones[GROUP_SIZE];
    for (size_t i = 0; i < GROUP_SIZE; i++)
        ones[i] = 1;
    api->upload(to, 0, ones, SIZE);
}

static chain chain_on(const contender *api, const kernel *launched, buffer data)
{
    write_ones(api, data);
    return (chain){.api = api,
                   .command = {launched, {data}, {1, 1}, .needs_barrier = true},
                   .applied = {.factor = 1}};
}

static void run_links(void *state)
{
    chain *run = state;
    const uint32_t factor = run->command.kernel->constant;
    for (int i = 0; i < LENGTH; i++) {
        const uint32_t addend = ++run->command.push[0] + run->extra;
        run->api->dispatch(&run->command);
        run->applied =
            (effect){run->applied.factor * factor, run->applied.addend * factor + addend};
    }
    run->api->wait();
}

static void end_chain(const chain *run)
{
    uint32_t last, one = 1;
    run->api->download(run->command.buffers[0], SIZE - sizeof last, &last, sizeof last);
    check_words(&one, &last, 1, run->applied);
    for (uint32_t i = 0; i < run->command.kernel->buffer_count; i++)
        run->api->buffer_release(run->command.buffers[i]);
}

static figure time_chain(const task *given, chain *run)
{
    const figure result = measure(&(trial){nullptr, run_links, run, LENGTH}, given->seconds);
    end_chain(run);
    return result;
}

figure run_bindings(const task *given)
{
    const contender *api = given->api;
    static kernel wide = {&wide_code, "wide", 3, {GROUP_SIZE, 1}, MAX_BINDINGS, .push_size = 4};
    api->kernel_create(&wide);
    chain run = chain_on(api, &wide, api->buffer_create(SIZE));
    for (; run.extra + 1 < MAX_BINDINGS; run.extra++)
        write_ones(api, run.command.buffers[run.extra + 1] = api->buffer_create(SIZE));
    return time_chain(given, &run);
}

/* The chain runs on one more view of the same buffer. */
figure run_views(const task *given)
{
    const contender *api = given->api;
    if (!api->view_create)
        return (figure){.state = FIGURE_ABSENT};
    const buffer whole = api->buffer_create(given->size * SIZE);
    buffer *views = allocate(given->size * sizeof *views);
    for (uint64_t i = 0; i < given->size; i++)
        views[i] = api->view_create(whole, i * SIZE, SIZE);
    chain run = chain_on(api, tiny_kernel(api, 0), api->view_create(whole, SIZE, SIZE));
    const figure result = time_chain(given, &run);
    for (uint64_t i = 0; i < given->size; i++)
        api->buffer_release(views[i]);
    api->buffer_release(whole);
    free(views);
    return result;
}

typedef struct crew {
    pthread_barrier_t barrier;
    bool dismissed;
} crew;

static void *serve(void *state)
{
    chain *run = state;
    run->api->use_own_queue();
    for (;;) {
        pthread_barrier_wait(&run->crew->barrier);
        if (run->crew->dismissed)
            return nullptr;
        run_links(run);
        pthread_barrier_wait(&run->crew->barrier);
    }
}

static void run_crew(void *state)
{
    crew *all = state;
    pthread_barrier_wait(&all->barrier);
    pthread_barrier_wait(&all->barrier);
}

/* Each thread has its own queue, kernel and buffer. The figure is for all of them together. */
figure run_threads(const task *given)
{
    const contender *api = given->api;
    const uint32_t count = (uint32_t)given->size;
    if (!api->use_own_queue)
        return (figure){.state = FIGURE_ABSENT};
    crew all = {.dismissed = false};
    chain runs[MAX_THREADS];
    pthread_t threads[MAX_THREADS];
    pthread_barrier_init(&all.barrier, nullptr, count + 1);
    for (uint32_t i = 0; i < count; i++) {
        runs[i] = chain_on(api, tiny_kernel(api, i), api->buffer_create(SIZE));
        runs[i].crew = &all;
        if (pthread_create(&threads[i], nullptr, serve, &runs[i]) != 0)
            FAIL("cannot start a thread");
    }
    const figure result =
        measure(&(trial){nullptr, run_crew, &all, count * LENGTH}, given->seconds);
    all.dismissed = true;
    pthread_barrier_wait(&all.barrier);
    for (uint32_t i = 0; i < count; i++) {
        pthread_join(threads[i], nullptr);
        end_chain(&runs[i]);
    }
    pthread_barrier_destroy(&all.barrier);
    return result;
}
