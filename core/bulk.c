/* The calling thread alone speaks to the driver, since locks that a dozen threads contend for cost
 * more than the copies. Its helpers only copy, and take their chunks from a ring of slots. */
#include "bulk.h"

#include "batch.h"
#include "buffer.h"
#include "copying.h"
#include "queue.h"
#include "timeline.h"

#include <sched.h>

#define CHUNKS_PER_TRANSFER 32
#define SLOT_COUNT 22

/* An upload's chunks must leave room in staging memory for those that are on their way. */
#define UPLOAD_SLOT_COUNT 17

/* Another thread pays off once it has this much to copy: several times what waking it takes. */
#define BYTES_PER_THREAD (256 * KIB)

/* With this many helpers, the caller does more good by keeping the device fed than by copying. */
#define ENOUGH_HELPERS 6

/* About what the processor's caches hold. */
#define CACHED_SIZE (32 * MIB)

/* Each submission leaves a gap on the link, so chunks share one while the device has work. */
#define CHUNKS_PER_SUBMISSION 6

/* A helper that finds no chunk for this long is waiting for other work of the device. */
#define PATIENCE_NS 500000

enum slot_state { FREE, ARRIVING, OFFERED, COPYING, COPIED };

struct slot {
    alignas(64) _Atomic enum slot_state state;
    uint64_t start;
    struct staged *staged;
};

struct bulk {
    hal_queue *queue;
    const struct touch *touch;
    char *data;
    uint64_t size;
    uint64_t chunk_size;
    _Atomic uint64_t next; /* the first byte that no chunk has yet */
    atomic_uint helpers;
    atomic_bool over;
    hal_status status;
    bool past_caches;
    struct slot slots[SLOT_COUNT];
};

static struct bulk bulk_of(hal_queue *queue, const struct touch *touch, char *data)
{
    uint64_t size = touch->extent.end - touch->extent.begin;
    uint64_t even_share = round_up(size / CHUNKS_PER_TRANSFER, 64 * KIB);
    return (struct bulk){.queue = queue,
                         .touch = touch,
                         .data = data,
                         .size = size,
                         .chunk_size = min_u64(max_u64(even_share, MIN_CHUNK), MAX_CHUNK)};
}

static void run(hal_device *device, struct bulk *bulk, void (*lead)(void *), void (*help)(void *))
{
    uint64_t threads = min_u64(max_u64(bulk->size / BYTES_PER_THREAD, 1), MAX_WORKERS + 1);
    device_unlock(device);
    workers_run(&device->workers, (unsigned)threads - 1, lead, help, bulk);
    device_lock(device);
}

static void copy_chunk(const struct bulk *bulk, char *memory, uint64_t start, uint64_t size)
{
    char *to = bulk->touch->writes ? memory : bulk->data + start;
    char *from = bulk->touch->writes ? bulk->data + start : memory;
    if (bulk->past_caches)
        copy_past_caches(to, from, size);
    else
        copy_bytes(to, from, size);
}

static char *memory_of(const struct touch *touch)
{
    return (char *)buffer_block(touch->root)->host + touch->extent.begin;
}

static void copy_directly(void *context)
{
    struct bulk *bulk = context;
    for (uint64_t start; (start = atomic_fetch_add(&bulk->next, bulk->chunk_size)) < bulk->size;)
        copy_chunk(bulk, memory_of(bulk->touch) + start, start,
                   min_u64(bulk->chunk_size, bulk->size - start));
}

void bulk_copy(hal_device *device, const struct touch *touch, char *data)
{
    uint64_t size = touch->extent.end - touch->extent.begin;
    char *memory = memory_of(touch);
    /* The program's bytes may lie in a persistent mapping of the same buffer. */
    bool overlap = extents_overlap(host_extent(memory, size), host_extent(data, size));
    if (overlap || size <= MIN_CHUNK) {
        char *to = touch->writes ? memory : data, *from = touch->writes ? data : memory;
        if (overlap)
            memmove(to, from, size);
        else
            copy_bytes(to, from, size);
        return;
    }
    struct bulk bulk = bulk_of(nullptr, touch, data);
    bulk.past_caches = size > CACHED_SIZE;
    run(device, &bulk, copy_directly, copy_directly);
}

static bool copy_a_slot(struct bulk *bulk)
{
    for (struct slot *slot = bulk->slots; slot < bulk->slots + SLOT_COUNT; slot++) {
        enum slot_state offered = OFFERED;
        if (slot->state == OFFERED &&
            atomic_compare_exchange_strong(&slot->state, &offered, COPYING)) {
            copy_chunk(bulk, staged_data(slot->staged), slot->start, slot->staged->size);
            slot->state = COPIED;
            return true;
        }
    }
    return false;
}

static void idle(uint64_t since)
{
    uint64_t waited = now_ns() - since;
    if (waited > PATIENCE_NS)
        nap(waited / 8);
    for (int i = 0; i < 32; i++)
        relax();
}

static void help(void *context)
{
    struct bulk *bulk = context;
    bulk->helpers++;
    for (uint64_t since = now_ns(); !bulk->over;) {
        if (copy_a_slot(bulk))
            since = now_ns();
        else
            idle(since);
    }
}

static hal_status fill_slot(struct bulk *bulk, struct slot *slot)
{
    /* A shorter first chunk lets the others start aligned. */
    uint64_t lead = (bulk->touch->extent.begin + bulk->next) % COPY_ALIGNMENT;
    uint64_t size = min_u64(bulk->chunk_size - lead, bulk->size - bulk->next);
    struct touch part = touch_part(bulk->touch, bulk->next, size);
    TRY(staging_acquire_for(bulk->queue->device, &part, &slot->staged));
    slot->start = atomic_fetch_add(&bulk->next, size);
    hal_status status = part.writes ? HAL_OK : staging_download(bulk->queue, slot->staged, &part);
    if (status == HAL_OK)
        slot->state = part.writes ? OFFERED : ARRIVING;
    else
        staging_release(slot->staged);
    return status;
}

static hal_status empty_slot(struct bulk *bulk, struct slot *slot)
{
    struct touch part = touch_part(bulk->touch, slot->start, slot->staged->size);
    slot->state = FREE;
    if (part.writes)
        return staging_upload(bulk->queue, slot->staged, &part);
    staging_release(slot->staged);
    return HAL_OK;
}

/* What one look at every slot found. */
struct survey {
    unsigned busy;
    unsigned arriving;
    uint64_t first_arrival; /* the command */
};

static hal_status advance(struct bulk *bulk, struct survey *survey)
{
    hal_queue *queue = bulk->queue;
    hal_device *device = queue->device;
    TRY(device_poll(device));
    for (struct slot *slot = bulk->slots; slot < bulk->slots + SLOT_COUNT; slot++) {
        if (slot->state == COPIED)
            TRY(empty_slot(bulk, slot));
        if (slot->state == ARRIVING && slot->staged->command <= device->finished[queue->index])
            slot->state = OFFERED;
    }
    for (struct slot *slot = bulk->slots;; slot++) {
        uint64_t in_flight = queue->flushed_value - queue->finished_value;
        if (queue->recorded - queue->flushed >= (in_flight < 2 ? 1 : CHUNKS_PER_SUBMISSION))
            TRY(queue_flush(queue, queue->recorded));
        if (slot == bulk->slots + SLOT_COUNT)
            return HAL_OK;
        bool wanted = !bulk->touch->writes || slot < bulk->slots + UPLOAD_SLOT_COUNT;
        if (slot->state == FREE && bulk->next < bulk->size && wanted)
            TRY(fill_slot(bulk, slot));
        survey->busy += slot->state != FREE;
        if (slot->state == ARRIVING) {
            survey->arriving++;
            survey->first_arrival = min_u64(survey->first_arrival, slot->staged->command);
        }
    }
}

static hal_status drive(struct bulk *bulk)
{
    hal_device *device = bulk->queue->device;
    for (uint64_t since = now_ns(), next = 0;;) {
        struct survey survey = {.first_arrival = UINT64_MAX};
        TRY(advance(bulk, &survey));
        if (survey.busy == 0)
            return queue_flush(bulk->queue, bulk->queue->recorded);
        if (survey.arriving == survey.busy) {
            TRY(queue_wait_for_command(bulk->queue, survey.first_arrival));
            continue;
        }
        device_unlock(device);
        if ((bulk->helpers < ENOUGH_HELPERS && copy_a_slot(bulk)) || next != bulk->next)
            since = now_ns();
        else
            idle(since);
        next = bulk->next;
        device_lock(device);
    }
}

static void lead(void *context)
{
    struct bulk *bulk = context;
    bulk->status = LOCKED(bulk->queue->device, drive(bulk));
    bulk->over = true;
}

hal_status bulk_stage(hal_queue *queue, const struct touch *touch, char *data)
{
    struct bulk bulk = bulk_of(queue, touch, data);
    bulk.past_caches = touch->writes; /* a device is slow to read what is still in a cache */
    run(queue->device, &bulk, lead, help);
    /* After a failure, the device may still be writing some. */
    for (struct slot *slot = bulk.slots; slot < bulk.slots + SLOT_COUNT; slot++) {
        if (slot->state == ARRIVING)
            staging_hand_over(queue, slot->staged, nullptr);
        else if (slot->state != FREE)
            staging_release(slot->staged);
    }
    return bulk.status;
}
