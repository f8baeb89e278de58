/* Moving bytes without kernels. */
#include "groups.h"
#include "mirror.h"

#include <inttypes.h>

/* On both sides of the sizes at which a transfer tends to take another path. */
static const uint64_t sizes[] = {0,   1,   2,    3,    4,     5,     7,   8,      255,
                                 256, 257, 4096, 4099, 65536, 65541, MIB, MIB + 1};
static const uint64_t offsets[] = {0, 1, 2, 3, 4, 259};
#define MARGIN 512 /* holds any of those offsets, and some bytes that must stay as they are */

typedef void range_case(struct trial *trial, struct mirror buffer, uint64_t offset, uint64_t size);

static void try_every_range(struct trial *trial, const char *what, range_case *run)
{
    for (size_t s = 0; s < COUNT_OF(sizes); s++) {
        struct mirror buffer = mirror_create(trial, sizes[s] + MARGIN);
        for (size_t o = 0; o < COUNT_OF(offsets); o++) {
            trial_step(trial, "%s of %" PRIu64 " bytes at %" PRIu64, what, sizes[s], offsets[o]);
            run(trial, buffer, offsets[o], sizes[s]);
            mirror_verify(trial, buffer);
        }
    }
}

void check_creation(struct trial *trial)
{
    static const uint32_t flags[] = {0, HAL_BUFFER_ZEROED, HAL_BUFFER_DEDICATED,
                                     HAL_BUFFER_DEDICATED | HAL_BUFFER_ZEROED};
    for (size_t s = 0; s < COUNT_OF(sizes); s++) {
        for (size_t f = 0; f < COUNT_OF(flags); f++) {
            trial_step(trial, "a buffer of %" PRIu64 " bytes with flags %u", sizes[s], flags[f]);
            hal_buffer_desc desc = {.size = sizes[s], .kind = trial->kind, .flags = flags[f]};
            struct mirror buffer = mirror_create_from(trial, desc);
            uint8_t *got = trial_allocate(trial, buffer.size);
            trial_randomize(trial, got, buffer.size);
            trial_ok(trial, hal_download(buffer.buffer, got, buffer.size));
            trial_compare(trial, got, buffer.bytes, buffer.size);
            /* The next buffer is likely to get this memory, with these bytes in it. */
            trial_release(trial, buffer.buffer);
        }
    }
}

void check_transfers(struct trial *trial)
{
    try_every_range(trial, "a download", mirror_download);
    try_every_range(trial, "an upload", mirror_upload);

    trial_step(trial, "many transfers without a wait");
    struct mirror buffer = mirror_create(trial, MIB);
    for (int i = 0; i < 500; i++) {
        uint64_t size = trial_random(trial, 128 * KIB);
        mirror_upload(trial, buffer, trial_random(trial, MIB - size), size);
        mirror_download(trial, buffer, trial_random(trial, MIB - size), size);
    }
    mirror_verify(trial, buffer);
}

void check_large_transfers(struct trial *trial)
{
    static const uint64_t large_sizes[] = {2 * MIB, 4 * MIB + 3, 17 * MIB - 1, 100 * MIB + 5};
    for (size_t s = 0; s < COUNT_OF(large_sizes); s++) {
        uint64_t size = large_sizes[s];
        if (size + MARGIN > trial->info->limits.max_buffer_size)
            trial_skip(trial, "the device has no buffers of %" PRIu64 " bytes", size + MARGIN);
        trial_step(trial, "transfers of %" PRIu64 " bytes", size);
        struct mirror buffer = mirror_create(trial, size + MARGIN);
        mirror_download(trial, buffer, 3, size);
        mirror_settle(trial);
        /* Small commands on each side show a large transfer that leaves the queue's order. */
        mirror_fill(trial, buffer, size - KIB, KIB);
        mirror_upload(trial, buffer, 259, size);
        mirror_fill(trial, buffer, size / 2, KIB);
        mirror_verify(trial, buffer);

        trial_step(trial, "a fill and a copy of %" PRIu64 " bytes", size / 2);
        mirror_fill(trial, buffer, 1, size / 2);
        mirror_copy(trial, buffer, size / 2 + 7, buffer, 2, size / 2);
        mirror_copy(trial, buffer, 3, buffer, (size / 2 + 256) / 256 * 256 + 3, size / 2);
        mirror_verify(trial, buffer);
        trial_release(trial, buffer.buffer);
        trial_release(trial, buffer.bytes);
    }
}

static void copy_from_each_kind(struct trial *trial, struct mirror to, uint64_t offset,
                                uint64_t size)
{
    for (hal_memory_kind kind = 0; kind < HAL_MEMORY_KIND_COUNT; kind++) {
        if (!(trial->info->memory_traits[kind] & HAL_MEMORY_AVAILABLE))
            continue;
        struct mirror from =
            mirror_create_from(trial, (hal_buffer_desc){.size = to.size, .kind = kind});
        mirror_copy(trial, to, offset, from, offsets[trial_random(trial, COUNT_OF(offsets))], size);
        mirror_download(trial, to, 0, to.size);
        trial_release(trial, from.buffer);
        trial_release(trial, from.bytes);
    }
}

void check_copies(struct trial *trial)
{
    try_every_range(trial, "a copy", copy_from_each_kind);

    trial_step(trial, "copies between adjacent ranges of one buffer");
    struct mirror buffer = mirror_create(trial, 4 * KIB);
    mirror_copy(trial, buffer, 1001, buffer, 0, 1001);
    mirror_copy(trial, buffer, 2002, buffer, 3049, 1047);
    mirror_verify(trial, buffer);
}

void check_fills(struct trial *trial)
{
    try_every_range(trial, "a fill", mirror_fill);

    trial_step(trial, "fills that share words, up to a buffer's odd end");
    struct mirror buffer = mirror_create(trial, 15 * 7);
    for (uint64_t offset = 0; offset < buffer.size; offset += 7)
        mirror_fill(trial, buffer, offset, 7);
    mirror_verify(trial, buffer);
}

void check_views(struct trial *trial)
{
    struct mirror parent = mirror_create(trial, 8 * KIB);
    struct mirror left = mirror_view(trial, parent, 3, 5000);
    struct mirror right = mirror_view(trial, parent, 4001, 4191);
    struct mirror nested = mirror_view(trial, left, 3900, 777);

    trial_step(trial, "commands on overlapping and nested views");
    mirror_fill(trial, left, 0, left.size);
    mirror_upload(trial, nested, 5, 700);
    mirror_download(trial, right, 0, right.size);
    mirror_copy(trial, right, 3000, nested, 0, nested.size);
    mirror_fill(trial, nested, 90, 33);
    mirror_verify(trial, parent);

    trial_step(trial, "an empty view at the end");
    mirror_verify(trial, mirror_view(trial, parent, parent.size, 0));

    trial_step(trial, "a view whose parents were released");
    trial_release(trial, parent.buffer);
    trial_release(trial, left.buffer);
    trial_release(trial, right.buffer);
    struct mirror successor = mirror_create(trial, parent.size);
    mirror_verify(trial, nested);
    mirror_verify(trial, successor);
}

void check_memory_figures(struct trial *trial)
{
    trial_step(trial, "a buffer that outlives a trim");
    struct mirror buffer = mirror_create(trial, MIB);
    hal_memory_stats stats;
    trial_ok(trial, hal_device_trim(trial->device));
    trial_ok(trial, hal_device_memory_stats(trial->device, &stats));
    if (stats.driver_free > stats.driver_total)
        trial_fail(trial, "the driver has %" PRIu64 " of %" PRIu64 " bytes free", stats.driver_free,
                   stats.driver_total);
    mirror_verify(trial, buffer);
}
