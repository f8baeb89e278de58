/* Moving bytes between the program's memory and buffers: directly where the host can reach the
 * buffer, else through staging memory, and in chunks on several threads when there are many. */
#include "transfer.h"

#include "buffer.h"
#include "bulk.h"
#include "claims.h"
#include "copying.h"
#include "mapping.h"
#include "timeline.h"

/* Up to this size, a download is delivered later, by whichever thread sees it finish. */
#define DEFERRED_DOWNLOAD_LIMIT MIB

/* Beyond this, the copy engine beats the processor's writes across the bus. */
#define DIRECT_WRITE_LIMIT (8 * MIB)
/* A device is slow to read what is still in a cache. But a driver reads less than this itself. */
#define SHORTEST_DEVICE_READ (32 * KIB)

struct transfer {
    hal_queue *queue;
    hal_buffer *buffer;
    uint64_t offset;
    char *data;
    uint64_t size;
    bool upload;
    struct touch touch;
};

/* Needs the lock, but lets go of it for a copy that other threads would notice. */
static hal_status upload_whole(const struct transfer *transfer)
{
    hal_device *device = transfer->queue->device;
    struct staged *staged;
    TRY(staging_acquire_for(device, &transfer->touch, &staged));
    if (transfer->size < SHORTEST_DEVICE_READ) {
        copy_bytes(staged_data(staged), transfer->data, transfer->size);
    } else {
        device_unlock(device);
        copy_past_caches(staged_data(staged), transfer->data, transfer->size);
        device_lock(device);
    }
    return staging_upload(transfer->queue, staged, &transfer->touch);
}

static hal_status record_download(const struct transfer *transfer, struct staged **staged)
{
    TRY(staging_acquire_for(transfer->queue->device, &transfer->touch, staged));
    hal_status status = staging_download(transfer->queue, *staged, &transfer->touch);
    if (status != HAL_OK)
        staging_release(*staged);
    return status;
}

static hal_status download_whole(const struct transfer *transfer)
{
    hal_queue *queue = transfer->queue;
    struct staged *staged;
    TRY(record_download(transfer, &staged));
    hal_status status = queue_wait_for_command(queue, staged->command);
    if (status != HAL_OK) {
        staging_hand_over(queue, staged, nullptr);
        return status;
    }
    device_unlock(queue->device);
    copy_bytes(transfer->data, staged_data(staged), transfer->size);
    device_lock(queue->device);
    staging_release(staged);
    return HAL_OK;
}

static hal_status transfer_directly(struct transfer *transfer)
{
    const struct touch *touch = &transfer->touch;
    hal_device *device = transfer->queue->device;
    TRY(device_wait_for_hazards(device, &touch->root->uses, touch->extent, touch->writes));
    bulk_copy(device, touch, transfer->data);
    return HAL_OK;
}

static hal_status transfer_staged(struct transfer *transfer)
{
    return bulk_stage(transfer->queue, &transfer->touch, transfer->data);
}

static hal_status claim_and(hal_status (*move)(struct transfer *), struct transfer *transfer)
{
    hal_device *device = transfer->queue->device;
    struct claim claim;
    TRY(claim_begin(device, &claim, &transfer->touch));
    return claim_end(device, &claim, move(transfer));
}

static bool has_hazards(const hal_device *device, const struct touch *touch)
{
    return uses_conflict(&touch->root->uses, device->finished, touch->extent, touch->writes);
}

static hal_status check_transfer(struct transfer *transfer)
{
    hal_device *device = transfer->queue->device;
    TRY(buffer_check(device, transfer->buffer, transfer->offset, transfer->size));
    REQUIRE(transfer->data || !transfer->size, "data is NULL");
    transfer->touch =
        buffer_touch(transfer->buffer, transfer->offset, transfer->size, transfer->upload);
    TRY(mappings_allow(&transfer->touch));
    return device_usable(device);
}

static hal_status upload(struct transfer *transfer)
{
    hal_device *device = transfer->queue->device;
    TRY(check_transfer(transfer));
    if (transfer->size == 0)
        return HAL_OK;
    TRY(staging_settle(device, transfer->data, transfer->size, nullptr));

    uint32_t flags = buffer_block(transfer->buffer)->flags;
    bool direct = (flags & HAL_BLOCK_DIRECT) ||
                  ((flags & HAL_BLOCK_DIRECT_WRITE) && transfer->size <= DIRECT_WRITE_LIMIT);
    /* Staging spares a wait. But a device that shares the host's memory would copy it all again. */
    bool waits = (flags & HAL_BLOCK_DIRECT) && transfer->size > MAX_CHUNK;
    if (waits || (direct && !has_hazards(device, &transfer->touch)))
        return claim_and(transfer_directly, transfer);
    if (transfer->size > MIN_CHUNK)
        return claim_and(transfer_staged, transfer);
    return upload_whole(transfer);
}

static hal_status download(struct transfer *transfer, bool blocking)
{
    hal_queue *queue = transfer->queue;
    hal_device *device = queue->device;
    TRY(check_transfer(transfer));
    if (transfer->size == 0)
        return HAL_OK;

    bool direct = buffer_block(transfer->buffer)->flags & HAL_BLOCK_DIRECT;
    if (!blocking && transfer->size <= DEFERRED_DOWNLOAD_LIMIT &&
        (!direct || has_hazards(device, &transfer->touch))) {
        /* One queue delivers its downloads in order, so only the others can overtake this one. */
        TRY(staging_settle(device, transfer->data, transfer->size, queue));
        struct staged *staged;
        TRY(record_download(transfer, &staged));
        staging_hand_over(queue, staged, transfer->data);
        return HAL_OK;
    }

    TRY(staging_settle(device, transfer->data, transfer->size, nullptr));
    if (direct || transfer->size > MIN_CHUNK)
        return claim_and(direct ? transfer_directly : transfer_staged, transfer);
    return download_whole(transfer);
}

hal_status transfer_upload(hal_queue *queue, hal_buffer *buffer, uint64_t offset, const void *data,
                           uint64_t size)
{
    REQUIRE_POINTER(queue);
    struct transfer transfer = {.queue = queue,
                                .buffer = buffer,
                                .offset = offset,
                                .data = (char *)data,
                                .size = size,
                                .upload = true};
    return LOCKED(queue->device, upload(&transfer));
}

hal_status hal_queue_upload(hal_queue *queue, hal_buffer *buffer, uint64_t offset, const void *data,
                            uint64_t size)
{
    return REPORT(transfer_upload(queue, buffer, offset, data, size));
}

hal_status hal_queue_download(hal_queue *queue, hal_buffer *buffer, uint64_t offset, void *data,
                              uint64_t size)
{
    if (!queue)
        return REPORT(FAIL_NULL(queue));
    struct transfer transfer = {
        .queue = queue, .buffer = buffer, .offset = offset, .data = data, .size = size};
    return REPORT(LOCKED(queue->device, download(&transfer, false)));
}

hal_status transfer_read(hal_queue *queue, hal_buffer *buffer, uint64_t offset, void *data,
                         uint64_t size)
{
    struct transfer transfer = {
        .queue = queue, .buffer = buffer, .offset = offset, .data = data, .size = size};
    return download(&transfer, true);
}

hal_status hal_download(hal_buffer *buffer, void *data, uint64_t size)
{
    if (!buffer)
        return REPORT(FAIL_NULL(buffer));
    hal_queue *queue = buffer->device->queues[0];
    size = min_u64(size, buffer->size);
    return REPORT(
        LOCKED(queue->device, queue_end_wait(queue, transfer_read(queue, buffer, 0, data, size))));
}
