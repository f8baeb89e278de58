/* Host and managed memory, as the host sees it. */
#include "groups.h"
#include "kernels.h"
#include "mirror.h"

#include <inttypes.h>
#include <string.h>

#define SIZE (64 * KIB)

static const hal_range ranges[] = {{0, SIZE}, {0, 1},        {3, 250},
                                   {255, 2},  {4099, 30001}, {SIZE - 1, 1}};

static void unmap(void *mapping)
{
    hal_buffer_unmap(mapping);
}

/* Checks what a mapping shows, and gives it new bytes if it is for writing. */
static hal_mapping *map_and_use(struct trial *trial, struct mirror buffer, hal_range range,
                                hal_access access)
{
    hal_mapping *mapping;
    trial_ok(trial, hal_buffer_map(buffer.buffer, range.offset, range.size, access, &mapping));
    trial_own(trial, mapping, unmap);
    uint8_t *expected = buffer.bytes + range.offset;
    trial_compare(trial, mapping->data, expected, range.size);
    if (access & HAL_ACCESS_WRITE) {
        /* The first half is left alone, and must survive. */
        uint64_t kept = range.size / 2;
        trial_randomize(trial, expected + kept, range.size - kept);
        memcpy((uint8_t *)mapping->data + kept, expected + kept, range.size - kept);
    }
    return mapping;
}

void check_mappings(struct trial *trial)
{
    hal_pipeline *affine = kernel_create(trial, KERNEL_AFFINE);
    struct mirror buffer = mirror_create(trial, SIZE), other = mirror_create(trial, SIZE);
    for (size_t r = 0; r < COUNT_OF(ranges); r++) {
        for (hal_access access = HAL_ACCESS_READ; access <= HAL_ACCESS_READ_WRITE; access++) {
            trial_step(trial, "mapping %" PRIu64 " bytes at %" PRIu64 " with access %u",
                       ranges[r].size, ranges[r].offset, access);
            /* The mapping must wait for the writer, and for the reader if it writes. */
            mirror_affine(trial, affine, buffer, 0, buffer, 0, SIZE);
            mirror_affine(trial, affine, other, 0, buffer, 0, SIZE);
            trial_release(trial, map_and_use(trial, buffer, ranges[r], access));
            mirror_download(trial, other, 0, SIZE);
            mirror_affine(trial, affine, other, 0, buffer, 0, SIZE);
            mirror_verify(trial, other);
        }
    }

    trial_step(trial, "work on another buffer while a view is mapped");
    struct mirror view = mirror_view(trial, buffer, 1001, 500);
    hal_mapping *mapping = map_and_use(trial, view, (hal_range){7, 400}, HAL_ACCESS_WRITE);
    mirror_affine(trial, affine, other, 0, other, 0, SIZE);
    mirror_verify(trial, other);
    if (hal_queue_fill(trial->queue, buffer.buffer, 0, SIZE, 0) != HAL_ERROR_MAPPED)
        trial_fail(trial, "a fill of the mapped range was not refused");
    trial_release(trial, mapping);
    mirror_verify(trial, buffer);
}

void check_persistent_mappings(struct trial *trial)
{
    if (!(trial->info->memory_traits[trial->kind] & HAL_MEMORY_PERSISTENT))
        trial_skip(trial, "the device allows none");
    hal_pipeline *affine = kernel_create(trial, KERNEL_AFFINE);
    struct mirror buffer = mirror_create(trial, SIZE);
    void *data;
    trial_ok(trial, hal_buffer_map_persistent(buffer.buffer, &data));
    for (size_t r = 0; r < COUNT_OF(ranges); r++) {
        uint64_t offset = ranges[r].offset, size = ranges[r].size;
        uint8_t *mapped = (uint8_t *)data + offset;
        trial_step(trial, "invalidating %" PRIu64 " bytes at %" PRIu64, size, offset);
        mirror_affine(trial, affine, buffer, 0, buffer, 0, SIZE);
        mirror_settle(trial);
        trial_ok(trial, hal_buffer_invalidate(buffer.buffer, offset, size));
        trial_compare(trial, mapped, buffer.bytes + offset, size);

        trial_step(trial, "flushing %" PRIu64 " bytes at %" PRIu64, size, offset);
        trial_randomize(trial, buffer.bytes + offset, size);
        memcpy(mapped, buffer.bytes + offset, size);
        trial_ok(trial, hal_buffer_flush(buffer.buffer, offset, size));
        mirror_affine(trial, affine, buffer, 0, buffer, 0, SIZE);
        mirror_verify(trial, buffer);
    }
}

void check_hints(struct trial *trial)
{
    hal_pipeline *affine = kernel_create(trial, KERNEL_AFFINE);
    hal_device *const locations[] = {trial->device, HAL_HOST};
    for (int attached = 0; attached < 2; attached++) {
        hal_buffer_desc desc = {
            .size = SIZE, .kind = trial->kind, .flags = attached ? HAL_BUFFER_ATTACH_HOST : 0};
        struct mirror buffer = mirror_create_from(trial, desc);
        for (size_t l = 0; l < COUNT_OF(locations); l++) {
            for (hal_advice advice = HAL_ADVICE_SET_READ_MOSTLY;
                 advice <= HAL_ADVICE_UNSET_ACCESSED_BY; advice++) {
                trial_step(trial, "advice %u and prefetch for the %s%s", advice,
                           locations[l] ? "device" : "host",
                           attached ? ", attached to the host" : "");
                hal_range range = ranges[trial_random(trial, COUNT_OF(ranges))];
                trial_ok(trial, hal_buffer_advise(buffer.buffer, range.offset, range.size, advice,
                                                  locations[l]));
                trial_ok(trial, hal_queue_prefetch(trial->queue, buffer.buffer, range.offset,
                                                   range.size, locations[l]));
                mirror_affine(trial, affine, buffer, 0, buffer, 0, SIZE);
                trial_ok(trial, hal_queue_prefetch(trial->queue, buffer.buffer, 0, SIZE,
                                                   locations[1 - l]));
                trial_release(trial, map_and_use(trial, buffer, ranges[0], HAL_ACCESS_READ_WRITE));
            }
        }
        mirror_verify(trial, buffer);
    }
}
