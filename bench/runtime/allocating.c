/* Releasing and creating buffers among many live ones. */
#include "workloads.h"

#include <math.h>

#define MIN_SIZE 256
#define SWAPS_PER_RUN 256
#define CHECKED_BUFFERS 256
#define CHECKED_SIZE 65536

/* The targets: reserved over peak use, one block aside; and what a trim does not give back. */
#define MAX_OVERHEAD 1.25
#define MAX_KEPT_MIB 64

typedef struct churn {
    const contender *api;
    uint64_t random;
    uint32_t live_count, max_size;
    buffer *buffers;
    uint32_t *sizes;
    uint64_t used, peak_used;
    struct {
        uint32_t slot, size;
    } swaps[SWAPS_PER_RUN];
} churn;

/* Draws a log-uniform size for the slot, and keeps the accounts. */
static uint32_t resize(churn *pool, uint32_t slot)
{
    const double share = (double)random_next(&pool->random) / (double)UINT64_MAX;
    const uint32_t size = (uint32_t)(MIN_SIZE * pow((double)pool->max_size / MIN_SIZE, share));
    pool->used = pool->used - pool->sizes[slot] + size;
    if (pool->used > pool->peak_used)
        pool->peak_used = pool->used;
    return pool->sizes[slot] = size;
}

static void draw_swaps(void *state)
{
    churn *pool = state;
    for (size_t i = 0; i < SWAPS_PER_RUN; i++) {
        pool->swaps[i].slot = random_below(&pool->random, pool->live_count);
        pool->swaps[i].size = resize(pool, pool->swaps[i].slot);
    }
}

static void swap_buffers(void *state)
{
    const churn *pool = state;
    for (size_t i = 0; i < SWAPS_PER_RUN; i++) {
        buffer *slot = &pool->buffers[pool->swaps[i].slot];
        pool->api->buffer_release(*slot);
        *slot = pool->api->buffer_create(pool->swaps[i].size);
    }
    pool->api->wait();
}

/* Draws the bytes that one of the checked buffers is to hold, and returns their number. */
static uint32_t draw_contents(const churn *pool, uint32_t slot, uint8_t contents[CHECKED_SIZE])
{
    const uint32_t size = pool->sizes[slot] < CHECKED_SIZE ? pool->sizes[slot] : CHECKED_SIZE;
    random_fill(&(uint64_t){slot}, contents, size);
    return size;
}

/* All are written before any is read, so that buffers which overlap show. */
static void check_buffers(const churn *pool)
{
    static uint8_t expected[CHECKED_SIZE], found[CHECKED_SIZE];
    for (uint32_t slot = 0; slot < CHECKED_BUFFERS && slot < pool->live_count; slot++)
        pool->api->upload(pool->buffers[slot], 0, expected, draw_contents(pool, slot, expected));
    for (uint32_t slot = 0; slot < CHECKED_BUFFERS && slot < pool->live_count; slot++) {
        const uint32_t size = draw_contents(pool, slot, expected);
        pool->api->download(pool->buffers[slot], 0, found, size);
        if (memcmp(found, expected, size) != 0)
            FAIL("wrong result: a buffer of %u bytes lost its contents", pool->sizes[slot]);
    }
}

static memory_usage usage(const contender *api, bool trimmed)
{
    if (!api->memory)
        return (memory_usage){};
    if (trimmed)
        api->trim();
    return api->memory();
}

static double mib(uint64_t bytes)
{
    return (double)bytes / (1 << 20);
}

static void note_memory(fact *facts, uint64_t peak_used, memory_usage before, memory_usage steady,
                        memory_usage after)
{
    const double allowed = MAX_OVERHEAD * mib(peak_used) + mib(steady.block_size);
    *facts++ = (fact){"peak_used_mib", mib(peak_used), 0};
    *facts++ = (fact){"reserved_mib", mib(steady.reserved), steady.block_size ? allowed : 0};
    if (!before.driver_free)
        return;
    *facts++ = (fact){"free_before_mib", mib(before.driver_free), 0};
    *facts++ = (fact){"free_after_trim_mib", mib(after.driver_free), 0};
    *facts = (fact){"kept_mib", mib(before.driver_free) - mib(after.driver_free), MAX_KEPT_MIB};
}

static figure run_churn(const task *given, uint32_t live_count, uint32_t max_size)
{
    const contender *api = given->api;
    fact *facts = given->facts;
    if (api->max_live_buffers && api->max_live_buffers < live_count) {
        live_count = api->max_live_buffers;
        *facts++ = (fact){"live_buffers", live_count, 0};
    }
    churn pool = {
        .api = api,
        .live_count = live_count,
        .max_size = max_size,
        .buffers = allocate(live_count * sizeof *pool.buffers),
        .sizes = allocate(live_count * sizeof *pool.sizes),
    };
    memset(pool.sizes, 0, live_count * sizeof *pool.sizes);

    const memory_usage before = usage(api, true);
    for (uint32_t slot = 0; slot < live_count; slot++)
        pool.buffers[slot] = api->buffer_create(resize(&pool, slot));
    const figure result =
        measure(&(trial){draw_swaps, swap_buffers, &pool, SWAPS_PER_RUN}, given->seconds);
    const memory_usage steady = usage(api, false);

    check_buffers(&pool);
    for (uint32_t slot = 0; slot < live_count; slot++)
        api->buffer_release(pool.buffers[slot]);
    if (api->memory)
        note_memory(facts, pool.peak_used, before, steady, usage(api, true));
    free(pool.buffers);
    free(pool.sizes);
    return result;
}

figure run_alloc(const task *given)
{
    return run_churn(given, 256, 16 << 20);
}

figure run_alloc_many(const task *given)
{
    return run_churn(given, (uint32_t)given->size, 64 << 10);
}
