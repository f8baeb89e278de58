/* What a kernel is given, and what it can reach. */
#include "groups.h"
#include "kernels.h"
#include "mirror.h"

#include <inttypes.h>
#include <string.h>

/* The cells of KERNEL_LOCATE for a grid, as they will be once it has run. */
static struct mirror locate_cells(struct trial *trial, const uint32_t grid[3])
{
    trial_step(trial, "a grid of %u x %u x %u groups", grid[0], grid[1], grid[2]);
    uint32_t width = 4 * grid[0], height = 3 * grid[1], depth = 2 * grid[2];
    struct mirror cells = mirror_create(trial, UINT64_C(4) * width * height * depth + KIB);
    uint32_t *cell = cells.words;
    for (uint32_t z = 0; z < depth; z++)
        for (uint32_t y = 0; y < height; y++)
            for (uint32_t x = 0; x < width; x++)
                *cell++ += 1 + x + 1000 * y + 1000000 * z;
    return cells;
}

static const uint32_t grids[][3] = {{1, 1, 1}, {7, 1, 1}, {1, 5, 1}, {1, 1, 9},    {3, 4, 5},
                                    {0, 1, 1}, {1, 0, 1}, {1, 1, 0}, {65535, 1, 1}};

void check_grids(struct trial *trial)
{
    hal_pipeline *locate = kernel_create(trial, KERNEL_LOCATE);
    for (size_t g = 0; g < COUNT_OF(grids); g++) {
        const uint32_t *grid = grids[g];
        if (grid[0] > trial->info->limits.max_group_count[0])
            trial_skip(trial, "the device has no grids of %u groups", grid[0]);
        struct mirror cells = locate_cells(trial, grid);
        hal_dispatch_desc desc = {.pipeline = locate, .buffers = &cells.buffer, .buffer_count = 1};
        kernel_dispatch(trial, &desc, grid[0], grid[1], grid[2]);
        mirror_verify(trial, cells);
    }
}

/* The counts come from a command that has not run yet, and are overwritten at once. */
static void dispatch_indirectly(struct trial *trial, hal_pipeline *locate, struct mirror cells,
                                const uint32_t grid[3])
{
    struct mirror counts = mirror_create(trial, KIB);
    uint64_t offset = 4 * trial_random(trial, 100), size = 3 * sizeof *grid;
    hal_dispatch_desc desc = {.pipeline = locate, .buffers = &cells.buffer, .buffer_count = 1};
    trial_ok(trial, hal_queue_upload(trial->queue, counts.buffer, 512, grid, size));
    mirror_copy(trial, counts, offset, counts, 512, size);
    trial_ok(trial, hal_queue_dispatch_indirect(trial->queue, &desc, counts.buffer, offset));
    trial_ok(trial, hal_queue_fill(trial->queue, counts.buffer, 0, KIB, 0));
}

void check_indirect_grids(struct trial *trial)
{
    hal_pipeline *locate = kernel_create(trial, KERNEL_LOCATE);
    for (size_t g = 0; g + 1 < COUNT_OF(grids); g++) {
        struct mirror cells = locate_cells(trial, grids[g]);
        dispatch_indirectly(trial, locate, cells, grids[g]);
        mirror_verify(trial, cells);
    }

    trial_step(trial, "counts past the device's limit");
    uint32_t most = trial->info->limits.max_group_count[1];
    if (most == UINT32_MAX)
        return;
    struct mirror cells = mirror_create(trial, KIB);
    dispatch_indirectly(trial, locate, cells, (uint32_t[]){1, most + 1, 1});
    if (hal_queue_wait(trial->queue) != HAL_ERROR_LIMIT)
        trial_fail(trial, "the next wait did not report them");
    mirror_verify(trial, cells);
}

void check_push_constants(struct trial *trial)
{
    enum { DISPATCHES = 40 };
    hal_pipeline *echo = kernel_create(trial, KERNEL_ECHO);
    uint32_t push[ECHO_WORDS + 1]; /* the last word is more than the kernel takes */
    struct mirror results[DISPATCHES];
    for (int i = 0; i < DISPATCHES; i++)
        results[i] = mirror_create(trial, 4 * ECHO_WORDS);

    trial_step(trial, "push bytes that change as soon as each call returns");
    for (int i = 0; i < DISPATCHES; i++) {
        trial_randomize(trial, push, sizeof push);
        hal_dispatch_desc desc = {.pipeline = echo,
                                  .buffers = &results[i].buffer,
                                  .buffer_count = 1,
                                  .push = push,
                                  .push_size = i % 2 ? sizeof push : results[i].size};
        kernel_dispatch(trial, &desc, 1, 1, 1);
        memcpy(results[i].bytes, push, results[i].size);
    }
    for (int i = 0; i < DISPATCHES; i++)
        mirror_verify(trial, results[i]);
}

void check_ranges(struct trial *trial)
{
    hal_pipeline *affine = kernel_create(trial, KERNEL_AFFINE);
    uint64_t step = kernel_alignment(trial), half = 8 * step + 4 * KIB;
    mirror_create(trial, 4); /* moves the others off the start of their block */
    struct mirror to = mirror_create(trial, 2 * half), from = mirror_create(trial, 2 * half);

    for (uint64_t i = 0; i < 4; i++) {
        uint64_t size = 4 + i * 1000;
        trial_step(trial, "%" PRIu64 " bytes bound at %" PRIu64, size, i * step);
        mirror_affine(trial, affine, to, i * step, from, (3 - i) * step, size);
        mirror_verify(trial, to);
    }

    trial_step(trial, "one buffer in two slots");
    mirror_affine(trial, affine, to, half, to, 0, half);
    mirror_affine(trial, affine, to, step, to, step, half);
    mirror_verify(trial, to);

    trial_step(trial, "a range of a nested view");
    struct mirror nested =
        mirror_view(trial, mirror_view(trial, to, step, half), 2 * step, half / 2);
    mirror_affine(trial, affine, nested, step, mirror_view(trial, from, 3 * step, KIB), 0, KIB);
    mirror_verify(trial, to);
    mirror_verify(trial, from);
}

void check_many_bindings(struct trial *trial)
{
    if (trial->info->limits.max_bindings < WEIGH_SLOTS)
        trial_skip(trial, "the device binds only %u buffers", trial->info->limits.max_bindings);
    hal_pipeline *weigh = kernel_create(trial, KERNEL_WEIGH);
    struct mirror slots[WEIGH_SLOTS];
    hal_buffer *buffers[WEIGH_SLOTS];
    for (int slot = 0; slot < WEIGH_SLOTS; slot++) {
        slots[slot] = mirror_create(trial, 3 * GROUP_SIZE * 4);
        buffers[slot] = slots[slot].buffer;
    }
    hal_dispatch_desc desc = {.pipeline = weigh, .buffers = buffers, .buffer_count = WEIGH_SLOTS};
    kernel_dispatch(trial, &desc, 3, 1, 1);

    memset(slots[0].bytes, 0, slots[0].size);
    for (uint32_t slot = 1; slot < WEIGH_SLOTS; slot++)
        for (int i = 0; i < 3 * GROUP_SIZE; i++)
            slots[0].words[i] += slot * slots[slot].words[i];
    mirror_verify(trial, slots[0]);
}

void check_cached_kernels(struct trial *trial)
{
    struct mirror buffer = mirror_create(trial, KIB);
    for (int round = 0; round < 2; round++) {
        trial_step(trial, round ? "a kernel that is made from its binary" : "a new kernel");
        hal_pipeline *affine = kernel_create(trial, KERNEL_AFFINE);
        mirror_affine(trial, affine, buffer, 0, buffer, 0, KIB);
        trial_release(trial, affine);
        mirror_verify(trial, buffer);
    }
}

void check_binding_gaps(struct trial *trial)
{
    hal_pipeline *gaps = kernel_create(trial, KERNEL_GAPS);
    struct mirror left = mirror_create(trial, 4 * GROUP_SIZE);
    struct mirror right = mirror_create(trial, left.size), to = mirror_create(trial, left.size);
    struct mirror idle = mirror_create(trial, left.size);
    hal_buffer *buffers[9] = {
        [1] = left.buffer, [3] = idle.buffer, [4] = to.buffer, [7] = right.buffer};
    hal_dispatch_desc desc = {
        .pipeline = gaps, .buffers = buffers, .buffer_count = COUNT_OF(buffers)};
    kernel_dispatch(trial, &desc, 1, 1, 1);

    for (int i = 0; i < GROUP_SIZE; i++)
        to.words[i] = left.words[i] - right.words[i];
    mirror_verify(trial, to);
    mirror_verify(trial, idle);
}

#define STRAY_REACH (16 * KIB)

/* The kernel reads `source` and writes `target` for STRAY_REACH bytes, whatever their size. */
static void stray_past(struct trial *trial, hal_pipeline *stray, struct mirror source,
                       struct mirror target)
{
    struct mirror seen = mirror_create(trial, STRAY_REACH);
    hal_dispatch_desc desc = {.pipeline = stray,
                              .buffers =
                                  (hal_buffer *[]){source.buffer, target.buffer, seen.buffer},
                              .buffer_count = 3};
    kernel_dispatch(trial, &desc, STRAY_REACH / 4 / GROUP_SIZE, 1, 1);
    if (!(trial->info->features & HAL_FEATURE_EXACT_BOUNDS))
        return;

    memset(seen.bytes, 0, seen.size);
    memcpy(seen.bytes, source.bytes, source.size);
    for (uint32_t i = 0; i < target.size / 4; i++)
        target.words[i] = i;
    mirror_verify(trial, seen);
    mirror_verify(trial, target);
}

void check_bounds(struct trial *trial)
{
    static const uint64_t sizes[] = {0, 4, 100, 256, 1028};
    hal_pipeline *stray = kernel_create(trial, KERNEL_STRAY);
    for (size_t s = 0; s < COUNT_OF(sizes); s++) {
        trial_step(trial, "straying past buffers of %" PRIu64 " bytes", sizes[s]);
        struct mirror buffers[8];
        for (size_t i = 0; i < COUNT_OF(buffers); i++)
            buffers[i] = mirror_create(trial, sizes[s]);
        stray_past(trial, stray, buffers[1], buffers[3]);
        for (size_t i = 0; i < COUNT_OF(buffers); i++)
            if (i != 3)
                mirror_verify(trial, buffers[i]);

        if (!(trial->info->features & HAL_FEATURE_EXACT_BOUNDS))
            continue;
        trial_step(trial, "straying past views of %" PRIu64 " bytes", sizes[s]);
        struct mirror parent = mirror_create(trial, 2 * STRAY_REACH);
        stray_past(trial, stray, mirror_view(trial, parent, 256, sizes[s]),
                   mirror_view(trial, parent, 2 * KIB, sizes[s]));
        mirror_verify(trial, parent);
    }
}
