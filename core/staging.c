#include "staging.h"

#include "buffer.h"
#include "copying.h"
#include "indirect.h"
#include "timeline.h"

/* Enough to keep the link busy while every copy thread fills another chunk. */
#define STAGING_LIMIT (48 * MIB)

/* Bounds the search for downloads that overlap some host memory. */
#define MAX_DOWNLOADS 256

/* Up to this size, cutting a range from a block is a large part of a transfer's cost. */
#define SPARE_LIMIT (64 * KIB)

static hal_status wait_for_oldest(hal_device *device, bool *waited)
{
    *waited = true;
    for (unsigned i = 0; i < device->queue_count; i++) {
        hal_queue *queue = device->queues[i];
        const struct staged *upload = queue->staging.uploads.first;
        const struct staged *download = queue->staging.downloads.first;
        if (!upload && !download)
            continue;
        /* Flushing it all keeps the device busy meanwhile, and batches long. */
        uint64_t oldest = min_u64(upload ? upload->command : UINT64_MAX,
                                  download ? download->command : UINT64_MAX);
        TRY(queue_flush(queue, queue->recorded));
        return queue_wait_for_command(queue, oldest);
    }
    *waited = false;
    return HAL_OK;
}

static hal_status allocate(hal_device *device, uint64_t size, struct allocation *allocation)
{
    struct pool *pool = &device->pools[STAGING_POOL];
    struct pool_request request = {.size = size};
    if (pool_take(pool, &request, allocation))
        return HAL_OK;
    TRY(device_poll(device));
    return pool_take(pool, &request, allocation) ? HAL_OK : pool_grow(pool, &request, allocation);
}

static hal_status acquire(hal_device *device, uint32_t lead, uint64_t size, struct staged **staged)
{
    hal_pool_stats *stats = &device->pools[STAGING_POOL].stats;
    for (bool waited = true;
         waited && (stats->used + size > STAGING_LIMIT || device->download_count >= MAX_DOWNLOADS);)
        TRY(wait_for_oldest(device, &waited));

    struct allocation allocation;
    *staged = device->spare_staging;
    if (*staged && (*staged)->allocation.size >= lead + size) {
        allocation = (*staged)->allocation;
        device->spare_staging = nullptr;
    } else {
        TRY(allocate(device, lead + size, &allocation));
        *staged = malloc(sizeof **staged);
        if (!*staged) {
            pool_free(&allocation);
            return FAIL_NO_MEMORY();
        }
    }
    **staged = (struct staged){.allocation = allocation, .lead = lead, .size = size};
    stats->used += size;
    return HAL_OK;
}

hal_status staging_acquire(hal_device *device, uint64_t size, struct staged **staged)
{
    return acquire(device, 0, size, staged);
}

hal_status staging_acquire_for(hal_device *device, const struct touch *touch,
                               struct staged **staged)
{
    struct extent extent = touch->extent;
    return acquire(device, extent.begin % COPY_ALIGNMENT, extent.end - extent.begin, staged);
}

static void discard(struct staged *staged)
{
    if (staged)
        pool_free(&staged->allocation);
    free(staged);
}

void staging_trim(hal_device *device)
{
    discard(device->spare_staging);
    device->spare_staging = nullptr;
}

void staging_release(struct staged *staged)
{
    struct pool *pool = staged->allocation.block->pool;
    pool->stats.used -= staged->size;
    if (staged->allocation.size > SPARE_LIMIT) {
        discard(staged);
    } else {
        discard(pool->device->spare_staging);
        pool->device->spare_staging = staged;
    }
}

static hal_status record(hal_queue *queue, struct staged *staged, const struct touch *touch)
{
    bool upload = touch->writes;
    struct command *command;
    TRY(queue_record(queue, upload ? COMMAND_UPLOAD : COMMAND_DOWNLOAD, touch, 1, 0, &command));
    command->plain.transfer = upload ? (hal_transfer){touch_span(touch), staged_span(staged), 0}
                                     : (hal_transfer){staged_span(staged), touch_span(touch), 0};
    staged->command = queue->recorded;
    return HAL_OK;
}

hal_status staging_upload(hal_queue *queue, struct staged *staged, const struct touch *touch)
{
    hal_status status = record(queue, staged, touch);
    if (status == HAL_OK)
        staging_hand_over(queue, staged, nullptr);
    else
        staging_release(staged);
    return status;
}

hal_status staging_download(hal_queue *queue, struct staged *staged, const struct touch *touch)
{
    return record(queue, staged, touch);
}

void staging_hand_over(hal_queue *queue, struct staged *staged, void *destination)
{
    struct staging_queue *staging = &queue->staging;
    struct staged_fifo *fifo = destination ? &staging->downloads : &staging->uploads;
    if (destination) {
        struct extent extent = host_extent(destination, staged->size);
        if (fifo->first)
            extent = (struct extent){min_u64(extent.begin, staging->destinations.begin),
                                     max_u64(extent.end, staging->destinations.end)};
        staging->destinations = extent;
        queue->device->download_count++;
    }
    staged->destination = destination;
    *(fifo->first ? &fifo->last->next : &fifo->first) = staged;
    fifo->last = staged;
}

hal_status staging_settle(hal_device *device, const void *data, uint64_t size,
                          const hal_queue *except)
{
    struct extent extent = host_extent(data, size);
    for (unsigned i = 0; i < device->queue_count && device->download_count && size; i++) {
        hal_queue *queue = device->queues[i];
        if (queue == except || !extents_overlap(extent, queue->staging.destinations))
            continue;
        uint64_t last = 0;
        for (struct staged *staged = queue->staging.downloads.first; staged; staged = staged->next)
            if (extents_overlap(extent, host_extent(staged->destination, staged->size)))
                last = staged->command;
        TRY(queue_wait_for_command(queue, last));
    }
    return HAL_OK;
}

static void drain(hal_queue *queue, struct staged_fifo *fifo, bool deliver)
{
    hal_device *device = queue->device;
    while (fifo->first && fifo->first->command <= device->finished[queue->index]) {
        struct staged *staged = fifo->first;
        fifo->first = staged->next;
        device->download_count -= staged->destination != nullptr;
        if (staged->destination && deliver)
            copy_bytes(staged->destination, staged_data(staged), staged->size);
        if (staged->holds_groups && deliver)
            indirect_allow(queue, ((struct guarded_groups *)staged_data(staged))->seen);
        staging_release(staged);
    }
}

void staging_retire(hal_queue *queue)
{
    drain(queue, &queue->staging.uploads, true);
    drain(queue, &queue->staging.downloads, true);
}

void staging_abandon(hal_queue *queue)
{
    drain(queue, &queue->staging.uploads, false);
    drain(queue, &queue->staging.downloads, false);
}
