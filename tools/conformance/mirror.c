#include "mirror.h"

#include <string.h>

/* Bytes on each side of a download's destination, which must stay as they are. The number is odd so
 * that the host pointer is unaligned. */
#define GUARD 13

struct download {
    struct download *next;
    uint64_t size; /* with both guards */
    uint8_t *got;
    uint8_t expected[];
};

static void release_buffer(void *buffer)
{
    hal_buffer_release(buffer);
}

void mirror_own(struct trial *trial, struct mirror mirror)
{
    trial_own(trial, mirror.buffer, release_buffer);
}

struct mirror mirror_create_from(struct trial *trial, hal_buffer_desc desc)
{
    struct mirror mirror = {.bytes = trial_allocate(trial, desc.size), .size = desc.size};
    if (!(desc.flags & HAL_BUFFER_ZEROED)) {
        trial_randomize(trial, mirror.bytes, desc.size);
        desc.data = mirror.bytes;
    }
    trial_ok(trial, hal_buffer_create(trial->device, &desc, &mirror.buffer));
    mirror_own(trial, mirror);
    return mirror;
}

struct mirror mirror_create(struct trial *trial, uint64_t size)
{
    return mirror_create_from(trial, (hal_buffer_desc){.size = size, .kind = trial->kind});
}

struct mirror mirror_view(struct trial *trial, struct mirror parent, uint64_t offset, uint64_t size)
{
    struct mirror view = {.bytes = parent.bytes + offset, .size = size};
    trial_ok(trial, hal_buffer_view(parent.buffer, offset, size, &view.buffer));
    mirror_own(trial, view);
    return view;
}

void mirror_upload(struct trial *trial, struct mirror to, uint64_t offset, uint64_t size)
{
    uint8_t *memory = trial_allocate(trial, GUARD + size), *data = memory + GUARD;
    trial_randomize(trial, data, size);
    trial_ok(trial, hal_queue_upload(trial->queue, to.buffer, offset, data, size));
    memcpy(to.bytes + offset, data, size);
    memset(data, 0xee, size); /* shows an upload that reads its source after it has returned */
    trial_release(trial, memory);
}

void mirror_download(struct trial *trial, struct mirror from, uint64_t offset, uint64_t size)
{
    uint64_t guarded = size + 2 * GUARD;
    struct download *download = trial_allocate(trial, sizeof *download + 2 * guarded);
    *download = (struct download){trial->downloads, guarded, download->expected + guarded};
    trial->downloads = download;
    memset(download->expected, 0xa5, 2 * guarded);
    memcpy(download->expected + GUARD, from.bytes + offset, size);
    trial_ok(trial,
             hal_queue_download(trial->queue, from.buffer, offset, download->got + GUARD, size));
}

void mirror_copy(struct trial *trial, struct mirror to, uint64_t to_offset, struct mirror from,
                 uint64_t from_offset, uint64_t size)
{
    trial_ok(trial,
             hal_queue_copy(trial->queue, to.buffer, to_offset, from.buffer, from_offset, size));
    memcpy(to.bytes + to_offset, from.bytes + from_offset, size);
}

void host_fill(uint8_t *to, uint64_t size, uint32_t pattern)
{
    for (uint64_t i = 0; i < size; i++)
        to[i] = ((const uint8_t *)&pattern)[i % sizeof pattern];
}

struct affine_push random_affine(struct trial *trial, uint64_t size)
{
    struct affine_push push;
    trial_randomize(trial, &push, sizeof push);
    push.count = (uint32_t)(size / 4);
    push.scale |= 1; /* an odd factor loses no bits, so an early mistake stays visible */
    return push;
}

void host_affine(uint32_t *to, const uint32_t *from, struct affine_push push)
{
    for (uint32_t i = 0; i < push.count; i++)
        to[i] = from[i] * push.scale + push.bias;
}

void mirror_fill(struct trial *trial, struct mirror to, uint64_t offset, uint64_t size)
{
    uint32_t pattern;
    trial_randomize(trial, &pattern, sizeof pattern);
    trial_ok(trial, hal_queue_fill(trial->queue, to.buffer, offset, size, pattern));
    host_fill(to.bytes + offset, size, pattern);
}

void mirror_affine(struct trial *trial, hal_pipeline *affine, struct mirror to, uint64_t to_offset,
                   struct mirror from, uint64_t from_offset, uint64_t size)
{
    struct affine_push push = random_affine(trial, size);
    hal_dispatch_desc desc = {.pipeline = affine,
                              .buffers = (hal_buffer *[]){to.buffer, from.buffer},
                              .ranges = (hal_range[]){{to_offset, size}, {from_offset, size}},
                              .buffer_count = 2,
                              .push = &push,
                              .push_size = sizeof push};
    kernel_dispatch(trial, &desc, (push.count + GROUP_SIZE - 1) / GROUP_SIZE, 1, 1);
    host_affine(to.words + to_offset / 4, from.words + from_offset / 4, push);
}

void mirror_settle(struct trial *trial)
{
    trial_ok(trial, hal_device_wait(trial->device));
    while (trial->downloads) {
        struct download *download = trial->downloads;
        trial->downloads = download->next;
        uint64_t end = download->size - GUARD;
        if (memcmp(download->got, download->expected, GUARD) != 0 ||
            memcmp(download->got + end, download->expected + end, GUARD) != 0)
            trial_fail(trial, "a download wrote outside its destination");
        trial_compare(trial, download->got + GUARD, download->expected + GUARD, end - GUARD);
        trial_release(trial, download);
    }
}

void mirror_verify(struct trial *trial, struct mirror mirror)
{
    mirror_download(trial, mirror, 0, mirror.size);
    mirror_settle(trial);
}
