/* Managed memory, which the host reaches through a pointer. */
#include "tiny.h"
#include "workloads.h"

#define WORDS_PER_PAGE 1024
#define MAPS_PER_RUN 100

typedef struct shared {
    const contender *api;
    buffer memory;
    uint64_t size;
    bool prefetches;
    uint32_t value;
} shared;

static void unmap(const shared *run)
{
    if (run->api->unmap)
        run->api->unmap();
}

static void map_often(void *state)
{
    shared *run = state;
    for (int i = 0; i < MAPS_PER_RUN; i++) {
        uint32_t *word = run->api->map(run->memory);
        if (run->value && *word != run->value)
            FAIL("wrong result: a mapping lost its word");
        *word = ++run->value;
        unmap(run);
    }
}

/* A kernel changes every word. The host then checks and sets one in every page. */
static void take_turns(void *state)
{
    shared *run = state;
    const contender *api = run->api;
    const uint32_t count = (uint32_t)(run->size / sizeof(uint32_t));
    const dispatch command = {
        tiny_kernel(api, 0), {run->memory}, {count / GROUP_SIZE, 1}, .push = {1}};
    if (run->prefetches)
        api->prefetch(run->memory, run->size, false);
    api->dispatch(&command);
    if (run->prefetches)
        api->prefetch(run->memory, run->size, true);

    uint32_t *words = api->map(run->memory);
    for (uint32_t i = 0; i < count; i += WORDS_PER_PAGE) {
        if (run->value)
            check_words(&run->value, &words[i], 1, (effect){command.kernel->constant, 1});
        words[i] = run->value + 1;
    }
    run->value++;
    unmap(run);
}

static figure run_shared(const task *given, void (*step)(void *), uint32_t count, bool prefetches)
{
    const contender *api = given->api;
    if (!api->managed_create)
        return (figure){.state = FIGURE_ABSENT};
    shared run = {api, api->managed_create(given->size), given->size, prefetches, 0};
    const figure result = measure(&(trial){nullptr, step, &run, count}, given->seconds);
    api->managed_release(run.memory);
    return result;
}

figure run_map(const task *given)
{
    return run_shared(given, map_often, MAPS_PER_RUN, false);
}

figure run_managed(const task *given)
{
    return run_shared(given, take_turns, 1, false);
}

figure run_prefetched(const task *given)
{
    return run_shared(given, take_turns, 1, true);
}
