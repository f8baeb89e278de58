/* Releasing and creating buffers among many live ones. */
#include "workloads.h"

#include <math.h>

#define MIN_SIZE 256
#define SWAPS_PER_RUN 256
#define UNTIMED_RUNS 100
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

static void create_all(churn *pool)
{
    for (uint32_t slot = 0; slot < pool->live_count; slot++)
        pool->buffers[slot] = pool->api->buffer_create(resize(pool, slot));
}

static void check_and_release_all(const churn *pool)
{
    check_buffers(pool);
    for (uint32_t slot = 0; slot < pool->live_count; slot++)
        pool->api->buffer_release(pool->buffers[slot]);
}

static double mib(uint64_t bytes)
{
    return (double)bytes / (1 << 20);
}

static double free_mib_after_trim(const contender *api)
{
    api->trim();
    return mib(api->memory().driver_free);
}

/* The driver's figure counts other processes too, so this is done within one turn. */
static fact *note_kept(fact *facts, churn *pool)
{
    const double before = free_mib_after_trim(pool->api);
    if (before == 0)
        return facts;
    create_all(pool);
    for (int i = 0; i < UNTIMED_RUNS; i++) {
        draw_swaps(pool);
        swap_buffers(pool);
    }
    check_and_release_all(pool);
    *facts = (fact){"kept_mib", before - free_mib_after_trim(pool->api), MAX_KEPT_MIB};
    return facts + 1;
}

static void note_reserved(fact *facts, const churn *pool)
{
    const memory_usage steady = pool->api->memory();
    const double allowed = MAX_OVERHEAD * mib(pool->peak_used) + mib(steady.block_size);
    facts[0] = (fact){"peak_used_mib", mib(pool->peak_used), 0};
    facts[1] = (fact){"reserved_mib", mib(steady.reserved), steady.block_size ? allowed : 0};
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
    if (api->memory)
        facts = note_kept(facts, &pool);

    create_all(&pool);
    const figure result =
        measure(&(trial){draw_swaps, swap_buffers, &pool, SWAPS_PER_RUN}, given->seconds);
    if (api->memory)
        note_reserved(facts, &pool);
    check_and_release_all(&pool);
    if (api->trim)
        api->trim();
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
