/* The allocator and the budgets against a simple model, over seeded random operations. */
#include "fixture.h"

#include <math.h>

TestSuite(model, .init = test_isolate);

enum { SLOTS = 256, BUDGETS = 3, OPERATIONS = 1000000 };

static unsigned short seed[3] = {1, 2, 3};

static uint64_t draw(uint64_t bound)
{
    return (uint64_t)nrand48(seed) % bound;
}

static uint64_t draw_size(double least, double most)
{
    return (uint64_t)(least * pow(most / least, erand48(seed)));
}

struct slot {
    hal_buffer *buffer; /* or a view of it, which stands in for it; NULL when the slot is free */
    hal_buffer_info info;
    unsigned budget; /* BUDGETS for none */
};

/* Pending frees are not in it: a request that fits without them must succeed. */
struct model {
    hal_device *device;
    hal_budget *budgets[BUDGETS + 1];
    uint64_t limits[BUDGETS + 1];
    uint64_t charged[BUDGETS + 1];
    uint64_t device_limit;
    uint64_t used[HAL_MEMORY_KIND_COUNT];
    uint64_t counts[HAL_MEMORY_KIND_COUNT];
    uint64_t total;
    uint64_t refusals;
    struct slot slots[SLOTS];
};

static void assert_placed_apart(const struct model *model, const hal_buffer_info *new)
{
    ASSERT_EQ(new->block_offset + new->size <= new->block_size, true);
    for (const struct slot *slot = model->slots; slot < model->slots + SLOTS; slot++) {
        const hal_buffer_info *old = &slot->info;
        if (slot->buffer && old->block == new->block)
            ASSERT_EQ(old->block_offset + old->size <= new->block_offset ||
                          new->block_offset + new->size <= old->block_offset,
                      true);
    }
}

static void create(struct model *model, struct slot *slot)
{
    unsigned budget = (unsigned)draw(BUDGETS + 1);
    hal_buffer_desc desc = {
        .size = draw(100) ? draw_size(1, 16 * MIB) : draw(2) * draw_size(16 * MIB, 400 * MIB),
        .kind = draw(4) ? HAL_MEMORY_DEVICE : (draw(16) ? HAL_MEMORY_HOST : HAL_MEMORY_MANAGED),
        .flags = draw(64) ? 0 : HAL_BUFFER_DEDICATED,
        .alignment = draw(8) ? 256 : UINT64_C(256) << draw(14),
        .budget = model->budgets[budget]};
    bool fits = model->total + desc.size <= model->device_limit &&
                model->charged[budget] + desc.size <= model->limits[budget];
    hal_buffer *buffer;
    ASSERT_EQ(hal_buffer_create(model->device, &desc, &buffer),
              fits ? HAL_OK : HAL_ERROR_OVER_BUDGET);
    model->refusals += !fits;
    if (!fits)
        return;

    ASSERT_EQ(hal_buffer_query(buffer, &slot->info), HAL_OK);
    ASSERT_EQ(slot->info.address % desc.alignment, 0);
    assert_placed_apart(model, &slot->info);
    slot->buffer = buffer;
    slot->budget = budget;
    model->total += desc.size;
    model->charged[budget] += desc.size;
    model->used[desc.kind] += desc.size;
    model->counts[desc.kind]++;
}

static void release(struct model *model, struct slot *slot)
{
    hal_buffer_release(slot->buffer);
    slot->buffer = nullptr;
    model->total -= slot->info.size;
    model->charged[slot->budget] -= slot->info.size;
    model->used[slot->info.kind] -= slot->info.size;
    model->counts[slot->info.kind]--;
}

static void replace_with_view(struct slot *slot)
{
    hal_buffer *view;
    ASSERT_EQ(hal_buffer_view(slot->buffer, 0, hal_buffer_size(slot->buffer) / 2, &view), HAL_OK);
    hal_buffer_release(slot->buffer);
    slot->buffer = view;
}

static void compare(const struct model *model, bool idle)
{
    hal_memory_stats stats = memory_stats(model->device);
    uint64_t reserved = 0, blocks = 0, pending = 0;
    for (int kind = 0; kind < HAL_MEMORY_KIND_COUNT; kind++) {
        const hal_pool_stats *pool = &stats.kinds[kind];
        ASSERT_EQ(pool->used - pool->pending, model->used[kind]);
        ASSERT_EQ(pool->used + pool->largest_free_range <= pool->reserved, true);
        if (idle)
            ASSERT_EQ(pool->buffer_count, model->counts[kind]);
        reserved += pool->reserved;
        blocks += pool->block_count;
        pending += pool->pending;
    }
    ASSERT_EQ(reserved, counters()->block_bytes);
    ASSERT_EQ(blocks, counters()->blocks);
    ASSERT_EQ(stats.budget.used, model->total + pending);
    ASSERT_EQ(stats.budget.peak <= model->device_limit, true);
    for (int i = 0; idle && i < BUDGETS; i++) {
        hal_budget_info info;
        ASSERT_OK(hal_budget_query(model->budgets[i], &info));
        ASSERT_EQ(info.used, model->charged[i]);
        ASSERT_EQ(info.peak <= model->limits[i], true);
    }
}

static void step(struct model *model)
{
    struct slot *slot = &model->slots[draw(SLOTS)];
    uint64_t choice = draw(10000);
    if (choice < 10) {
        ASSERT_OK(choice ? hal_device_wait(model->device) : hal_device_trim(model->device));
        compare(model, true);
    } else if (choice < 100) {
        compare(model, false);
    } else if (!slot->buffer) {
        create(model, slot);
    } else if (choice < 300) {
        /* So that its release has to be put off. */
        uint64_t size = hal_buffer_size(slot->buffer) < 4 ? 0 : 4;
        ASSERT_EQ(hal_queue_fill(hal_device_queue(model->device), slot->buffer, 0, size, 0),
                  HAL_OK);
    } else if (choice < 1000) {
        replace_with_view(slot);
    } else {
        release(model, slot);
    }
}

Test(model, a_million_random_operations)
{
    static struct model model = {.limits = {2 * MIB, 40 * MIB, 300 * MIB, UINT64_MAX},
                                 .device_limit = 320 * MIB};
    model.device =
        plugin_open("memory = 0x400000000", (hal_device_desc){.memory_budget = model.device_limit});
    for (int i = 0; i < BUDGETS; i++)
        ASSERT_OK(hal_budget_create(model.device, "part", model.limits[i], &model.budgets[i]));

    for (int i = 0; i < OPERATIONS; i++)
        step(&model);
    cr_assert(model.refusals > OPERATIONS / 100 && model.refusals < OPERATIONS / 4);

    for (struct slot *slot = model.slots; slot < model.slots + SLOTS; slot++)
        if (slot->buffer)
            release(&model, slot);
    ASSERT_OK(hal_device_trim(model.device));
    compare(&model, true);
    ASSERT_EQ(counters()->blocks, 0);
    for (int i = 0; i < BUDGETS; i++)
        hal_budget_release(model.budgets[i]);
    plugin_close(model.device);
}

/* Replaces buffers at random, with sizes that are log-uniform from 256 bytes. */
static void check_steady_state(hal_device *device, size_t live, double most)
{
    hal_buffer **buffers = calloc(live, sizeof *buffers);
    for (size_t i = 0; i < OPERATIONS; i++) {
        hal_buffer **buffer = &buffers[i < live ? i : draw(live)];
        hal_buffer_release(*buffer);
        ASSERT_EQ(hal_device_buffer(device, draw_size(256, most), buffer), HAL_OK);
    }
    hal_memory_stats stats = memory_stats(device);
    const hal_pool_stats *pool = &stats.kinds[HAL_MEMORY_DEVICE];
    cr_assert(pool->peak_reserved <= pool->peak_used + pool->peak_used / 4 + stats.block_size,
              "%" PRIu64 " bytes were reserved for %" PRIu64, pool->peak_reserved, pool->peak_used);
    cr_assert(counters()->allocations < OPERATIONS / 1000, "%" PRIu64 " blocks were allocated",
              counters()->allocations);
    release_buffers(buffers, live);
    free(buffers);
}

PLUGIN_TEST(model, little_is_wasted_among_large_buffers, "memory = 0x400000000")
{
    check_steady_state(device, 256, 16 * MIB);
}

PLUGIN_TEST(model, little_is_wasted_among_many_buffers, "memory = 0x400000000")
{
    check_steady_state(device, 100000, 64 * KIB);
}
