/* Moving bytes between the program's memory and buffers: directly where the host can reach the
 * buffer, else through staging memory, and in chunks on several threads when there are many. */
#include "transfer.h"

#include "buffer.h"
#include "claims.h"
#include "mapping.h"
#include "timeline.h"

/* Up to this size, a download is delivered later, by whichever thread sees it finish. */
#define DEFERRED_DOWNLOAD_LIMIT MIB

/* Beyond this, the copy engine beats the processor's writes across the bus. */
#define DIRECT_WRITE_LIMIT (64 * KIB)

/* A chunk is large enough to hide its submission, and small enough to stay in a core's cache. */
#define MIN_CHUNK (256 * KIB)
#define MAX_CHUNK (2 * MIB)
#define CHUNKS_PER_TRANSFER 32

/* Another thread pays off once it has this much to copy: several times what waking it takes. */
#define BYTES_PER_THREAD (512 * KIB)

struct transfer {
    hal_queue *queue;
    hal_buffer *buffer;
    uint64_t offset;
    char *data;
    uint64_t size;
    bool upload;
    struct touch touch;

    uint64_t chunk_size;
    _Atomic uint64_t claimed;
    hal_status status; /* the first failure of any thread */
    char *message;
};

struct chunk {
    uint64_t start;
    uint64_t size;
    struct staged *staged;
};

static bool claim_chunk(struct transfer *transfer, struct chunk *chunk)
{
    uint64_t start = atomic_fetch_add(&transfer->claimed, transfer->chunk_size);
    *chunk = (struct chunk){.start = start};
    if (start < transfer->size)
        chunk->size = min_u64(transfer->chunk_size, transfer->size - start);
    return chunk->size > 0;
}

/* Stops the other threads, and carries this thread's message to the caller's. Needs the lock. */
static void note_failure(struct transfer *transfer, hal_status status)
{
    transfer->claimed = transfer->size;
    if (transfer->status == HAL_OK) {
        transfer->status = status;
        transfer->message = strdup(error_draft());
    }
}

static void copy_directly(const struct transfer *transfer, uint64_t start, uint64_t size)
{
    char *memory = (char *)buffer_block(transfer->buffer)->host + transfer->buffer->offset +
                   transfer->offset + start;
    char *data = transfer->data + start;
    memmove(transfer->upload ? memory : data, transfer->upload ? data : memory, size);
}

static void direct_job(void *context)
{
    for (struct chunk chunk; claim_chunk(context, &chunk);)
        copy_directly(context, chunk.start, chunk.size);
}

/* Needs the lock, but lets go of it for a copy that other threads would notice. */
static hal_status upload_piece(const struct transfer *transfer, uint64_t start, uint64_t size)
{
    hal_device *device = transfer->queue->device;
    struct staged *staged;
    TRY(staging_acquire(device, size, &staged));
    if (size > 16 * KIB)
        device_unlock(device);
    memcpy(staged_data(staged), transfer->data + start, size);
    if (size > 16 * KIB)
        device_lock(device);
    struct touch part = touch_part(&transfer->touch, start, size);
    return staging_upload(transfer->queue, staged, &part);
}

static void upload_job(void *context)
{
    struct transfer *transfer = context;
    hal_queue *queue = transfer->queue;
    device_lock(queue->device);
    for (struct chunk chunk; claim_chunk(transfer, &chunk);) {
        hal_status status = upload_piece(transfer, chunk.start, chunk.size);
        if (status == HAL_OK)
            status = queue_flush(queue, queue->recorded);
        if (status != HAL_OK)
            note_failure(transfer, status);
    }
    device_unlock(queue->device);
}

static hal_status record_download(const struct transfer *transfer, struct chunk *chunk)
{
    struct staged *staged;
    TRY(staging_acquire(transfer->queue->device, chunk->size, &staged));
    struct touch part = touch_part(&transfer->touch, chunk->start, chunk->size);
    hal_status status = staging_download(transfer->queue, staged, &part);
    if (status == HAL_OK)
        chunk->staged = staged;
    else
        staging_release(staged);
    return status;
}

static hal_status deliver_chunk(const struct transfer *transfer, const struct chunk *chunk)
{
    hal_queue *queue = transfer->queue;
    hal_status status = queue_wait_for_command(queue, chunk->staged->command);
    if (status != HAL_OK) {
        staging_hand_over(queue, chunk->staged, NULL);
        return status;
    }
    device_unlock(queue->device);
    memcpy(transfer->data + chunk->start, staged_data(chunk->staged), chunk->size);
    device_lock(queue->device);
    staging_release(chunk->staged);
    return HAL_OK;
}

/* Each thread keeps its next chunk on the way while it copies out the one that has arrived. */
static void download_job(void *context)
{
    struct transfer *transfer = context;
    hal_queue *queue = transfer->queue;
    struct chunk current = {0}, next;
    device_lock(queue->device);
    do {
        hal_status status =
            claim_chunk(transfer, &next) ? record_download(transfer, &next) : HAL_OK;
        if (next.staged)
            status = queue_flush(queue, next.staged->command);
        if (status != HAL_OK)
            note_failure(transfer, status);
        status = current.staged ? deliver_chunk(transfer, &current) : HAL_OK;
        if (status != HAL_OK)
            note_failure(transfer, status);
        current = next;
    } while (current.staged);
    device_unlock(queue->device);
}

/* Needs the lock, and lets go of it meanwhile. */
static hal_status run_in_chunks(struct transfer *transfer, void (*job)(void *))
{
    hal_device *device = transfer->queue->device;
    uint64_t even_share = round_up(transfer->size / CHUNKS_PER_TRANSFER, 64 * KIB);
    transfer->chunk_size = min_u64(max_u64(even_share, MIN_CHUNK), MAX_CHUNK);
    uint64_t threads = min_u64(max_u64(transfer->size / BYTES_PER_THREAD, 1), MAX_WORKERS + 1);

    device_unlock(device);
    workers_run(&device->workers, (unsigned)threads - 1, job, transfer);
    device_lock(device);
    if (transfer->status != HAL_OK)
        error_set("%s", transfer->message ? transfer->message : "a copy thread failed");
    free(transfer->message);
    return transfer->status;
}

static hal_status transfer_directly(struct transfer *transfer)
{
    const struct touch *touch = &transfer->touch;
    hal_device *device = transfer->queue->device;
    TRY(device_wait_for_hazards(device, &touch->root->uses, touch->extent, touch->writes));
    if (transfer->size > MIN_CHUNK)
        return run_in_chunks(transfer, direct_job);
    copy_directly(transfer, 0, transfer->size);
    return HAL_OK;
}

static hal_status transfer_staged(struct transfer *transfer)
{
    return run_in_chunks(transfer, transfer->upload ? upload_job : download_job);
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
    TRY(staging_settle(device, transfer->data, transfer->size, NULL));

    uint32_t flags = buffer_block(transfer->buffer)->flags;
    bool direct = (flags & HAL_BLOCK_DIRECT) ||
                  ((flags & HAL_BLOCK_DIRECT_WRITE) && transfer->size <= DIRECT_WRITE_LIMIT);
    /* Staging spares a wait, as long as the bytes fit there. */
    if (direct && (transfer->size > MAX_CHUNK || !has_hazards(device, &transfer->touch)))
        return claim_and(transfer_directly, transfer);
    if (transfer->size > MIN_CHUNK)
        return claim_and(transfer_staged, transfer);
    return upload_piece(transfer, 0, transfer->size);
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
        struct chunk whole = {.size = transfer->size};
        TRY(record_download(transfer, &whole));
        staging_hand_over(queue, whole.staged, transfer->data);
        return HAL_OK;
    }

    TRY(staging_settle(device, transfer->data, transfer->size, NULL));
    if (direct || transfer->size > MIN_CHUNK)
        return claim_and(direct ? transfer_directly : transfer_staged, transfer);
    struct chunk whole = {.size = transfer->size};
    TRY(record_download(transfer, &whole));
    return deliver_chunk(transfer, &whole);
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
