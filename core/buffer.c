/* Making, viewing and releasing buffers. */
#include "buffer.h"

#include "files.h"
#include "log.h"
#include "moves.h"
#include "names.h"
#include "timeline.h"
#include "transfer.h"

#define KNOWN_FLAGS (HAL_BUFFER_ZEROED | HAL_BUFFER_DEDICATED | HAL_BUFFER_ATTACH_HOST)

/* With more released memory than this still in use, waiting for it beats taking yet more. */
#define PENDING_LIMIT (256 * MIB)

static_assert(sizeof(hal_buffer) == 128, "a release should miss the cache only once");

hal_status buffer_check(const hal_device *device, const hal_buffer *buffer, uint64_t offset,
                        uint64_t size)
{
    REQUIRE_POINTER(buffer);
    REQUIRE(buffer->references || buffer->holds, "the buffer was already released");
    REQUIRE(buffer->device == device, "buffer \"%s\" belongs to another device (%s on %s)",
            buffer_label(buffer), buffer->device->info.name, buffer->device->info.backend);
    if (offset > buffer->size || size > buffer->size - offset)
        return FAIL(HAL_ERROR_OUT_OF_RANGE,
                    "%" PRIu64 " bytes at offset %" PRIu64 " %s buffer \"%s\", which has %" PRIu64
                    " bytes",
                    size, offset, offset + size < offset ? "wrap around, and leave" : "leave",
                    buffer_label(buffer), buffer->size);
    return HAL_OK;
}

static hal_status check_description(const hal_device *device, const hal_buffer_desc *desc)
{
    REQUIRE_ZERO_TAIL(desc);
    REQUIRE((unsigned)desc->kind < HAL_MEMORY_KIND_COUNT, "unknown memory kind %d", desc->kind);
    REQUIRE(!(desc->flags & ~(uint32_t)KNOWN_FLAGS), "unknown flags 0x%x", desc->flags);
    REQUIRE(!(desc->flags & HAL_BUFFER_ATTACH_HOST) || desc->kind == HAL_MEMORY_MANAGED,
            "HAL_BUFFER_ATTACH_HOST is for managed memory");
    REQUIRE(!(desc->flags & HAL_BUFFER_ZEROED) || !desc->data,
            "a buffer cannot be zeroed and have initial data too");
    REQUIRE(!desc->alignment ||
                (is_power_of_two(desc->alignment) && desc->alignment <= HAL_MAX_ALIGNMENT),
            "alignment %" PRIu64 " is not a power of two up to %" PRIu64, desc->alignment,
            HAL_MAX_ALIGNMENT);
    REQUIRE(!desc->budget || desc->budget->device == device,
            "budget \"%s\" belongs to another device", desc->budget->name);
    if (!(device->info.memory_traits[desc->kind] & HAL_MEMORY_AVAILABLE))
        return FAIL(HAL_ERROR_UNSUPPORTED, "%s has no %s memory", device->info.name,
                    memory_kind_name(desc->kind));
    if (desc->size > device->info.limits.max_buffer_size)
        return FAIL(HAL_ERROR_OUT_OF_MEMORY,
                    "%" PRIu64 " bytes do not fit: the device's max_buffer_size is %" PRIu64,
                    desc->size, device->info.limits.max_buffer_size);
    return HAL_OK;
}

/* Drivers hand out more managed memory than they can back, and may hang once it is touched.
 * Earlier managed buffers count against the free figure, as they may not have been touched yet. */
static hal_status check_managed_fits(hal_device *device, uint64_t size)
{
    uint64_t free_size = 0, total_size = 0;
    if (device->plugin.memory_info)
        TRY(device_check(device,
                         device->plugin.memory_info(device->native, &free_size, &total_size)));
    if (!total_size)
        free_size = device->info.memory_size -
                    min_u64(device->info.memory_size, device->pools[0].stats.reserved);
    uint64_t promised = device->pools[HAL_MEMORY_MANAGED].stats.reserved;
    if (size + promised > free_size)
        return FAIL(HAL_ERROR_OUT_OF_MEMORY,
                    "%" PRIu64 " bytes of managed memory, beside %" PRIu64
                    " already taken, are more than the device has free (%" PRIu64 ")",
                    size, promised, free_size);
    return HAL_OK;
}

static uint64_t pending_size(const hal_device *device)
{
    uint64_t size = 0;
    for (int kind = 0; kind < HAL_MEMORY_KIND_COUNT; kind++)
        size += device->pools[kind].stats.pending;
    return size;
}

static hal_status grow(struct pool *pool, const struct pool_request *request,
                       struct allocation *allocation)
{
    if (pool->kind == HAL_MEMORY_MANAGED) {
        pool_shed(pool);
        if (check_managed_fits(pool->device, request->size) != HAL_OK) {
            pool_trim(&pool->device->pools[HAL_MEMORY_DEVICE]);
            TRY(check_managed_fits(pool->device, request->size));
        }
    }
    return pool_grow(pool, request, allocation);
}

/* May wait, for memory that was released. */
static hal_status allocate(hal_device *device, const hal_buffer_desc *desc,
                           const struct pool_request *request, struct allocation *allocation)
{
    struct pool *pool = &device->pools[desc->kind];
    for (bool polled = false;; polled = true) {
        TRY(device_usable(device));
        const hal_budget *exceeded = budget_exceeded(device, desc->budget, desc->size);
        if (!exceeded && pool_take(pool, request, allocation))
            return HAL_OK;

        uint64_t pending = pending_size(device);
        if (pending && !polled) {
            TRY(device_poll(device));
            continue;
        }
        if (exceeded && !pending) {
            budget_explain_refusal(exceeded, desc->size);
            return HAL_ERROR_OVER_BUDGET;
        }
        if (!exceeded && pending <= PENDING_LIMIT) {
            hal_status status = grow(pool, request, allocation);
            if (status != HAL_ERROR_OUT_OF_MEMORY || !pending)
                return status;
        }
        TRY(device_wait_for_a_release(device));
    }
}

/* The first offset in the allocation at which the pointers that users see are aligned. */
static uint64_t aligned_offset(const struct allocation *allocation, uint64_t alignment)
{
    const hal_block *block = &allocation->block->native;
    uint64_t base = block->kind == HAL_MEMORY_DEVICE ? block->address : (uintptr_t)block->host;
    return round_up(base + allocation->offset, alignment) - base;
}

hal_status buffer_make_root(hal_device *device, const struct allocation *allocation, uint64_t size,
                            hal_buffer **root)
{
    hal_buffer *buffer = handles_take(&device->handles);
    if (!buffer) {
        pool_free(allocation);
        return FAIL_NO_MEMORY();
    }
    buffer->device = device;
    buffer->root = buffer;
    buffer->parent = nullptr;
    buffer->offset = allocation->offset;
    buffer->size = size;
    buffer->allocation = *allocation;
    buffer->host = nullptr;
    buffer->budget = nullptr;
    buffer->label = nullptr;

    hal_pool_stats *stats = &allocation->block->pool->stats;
    stats->buffer_count++;
    stats->used += size;
    stats->peak_used = max_u64(stats->peak_used, stats->used);
    *root = buffer;
    return HAL_OK;
}

static hal_status make_root(hal_device *device, const hal_buffer_desc *desc, char *label,
                            hal_buffer **made)
{
    uint64_t slack = desc->alignment > MIN_GRANULE ? desc->alignment - MIN_GRANULE : 0;
    struct pool_request request = {
        .size = desc->size + slack,
        .block_flags = desc->flags & HAL_BUFFER_ATTACH_HOST ? HAL_BLOCK_ATTACH_HOST : 0,
        /* Attachment and hints cover whole allocations and pages, so managed ones stand alone. */
        .exclusive = !device->pooling || (desc->flags & HAL_BUFFER_DEDICATED) ||
                     desc->kind == HAL_MEMORY_MANAGED,
    };
    struct allocation allocation = {};
    TRY(allocate(device, desc, &request, &allocation));
    TRY(buffer_make_root(device, &allocation, desc->size, made));

    hal_buffer *buffer = *made;
    if (slack)
        buffer->offset = aligned_offset(&allocation, desc->alignment);
    buffer->references = 1;
    buffer->budget = desc->budget;
    buffer->label = label;
    budget_charge(device, desc->budget, desc->size);
    if (tracing)
        trace_memory(device->number, device->budget.used);
    allocation.block->handle_count++;
    device->references++;
    return HAL_OK;
}

static hal_status initialize(hal_buffer *buffer, const hal_buffer_desc *desc)
{
    hal_queue *queue = buffer->device->queues[0];
    if (desc->data)
        TRY(transfer_upload(queue, buffer, 0, desc->data, desc->size));
    else
        TRY(LOCKED(buffer->device, queue_fill(queue, buffer, 0, desc->size, 0)));
    /* A persistent mapping waits for nothing, so it must find the contents in place. */
    if (desc->kind != HAL_MEMORY_DEVICE)
        TRY(LOCKED(buffer->device,
                   device_wait_for_hazards(buffer->device, &buffer->uses, EVERY_BYTE, false)));
    return HAL_OK;
}

static hal_status create_buffer(hal_device *device, const hal_buffer_desc *desc,
                                hal_buffer **buffer)
{
    CLEAR_OUT(buffer);
    REQUIRE_POINTER(device);
    REQUIRE_POINTER(desc);
    char *label = nullptr;
    hal_buffer *made = nullptr;
    hal_status status = check_description(device, desc);
    if (status == HAL_OK && desc->label && *desc->label)
        status = format_text(&label, "%s", desc->label);
    if (status == HAL_OK)
        status = LOCKED(device, make_root(device, desc, label, &made));
    if (status == HAL_OK && (desc->data || (desc->flags & HAL_BUFFER_ZEROED)))
        status = initialize(made, desc);
    if (status == HAL_OK) {
        *buffer = made;
        return HAL_OK;
    }
    if (desc->label)
        error_prepend("buffer \"%s\": ", desc->label);
    if (made)
        hal_buffer_release(made);
    else
        free(label);
    return status;
}

hal_status hal_buffer_create(hal_device *device, const hal_buffer_desc *desc, hal_buffer **buffer)
{
    return REPORT(create_buffer(device, desc, buffer));
}

hal_status hal_device_buffer(hal_device *device, uint64_t size, hal_buffer **buffer)
{
    return REPORT(create_buffer(device, &(hal_buffer_desc){.size = size}, buffer));
}

static hal_status create_with_data(hal_device *device, const void *data, uint64_t size,
                                   hal_buffer **buffer)
{
    CLEAR_OUT(buffer);
    REQUIRE(data || !size, "data is NULL");
    return create_buffer(device, &(hal_buffer_desc){.size = size, .data = data}, buffer);
}

hal_status hal_upload(hal_device *device, const void *data, uint64_t size, hal_buffer **buffer)
{
    return REPORT(create_with_data(device, data, size, buffer));
}

hal_status buffer_make_view(hal_buffer *parent, uint64_t offset, uint64_t size, hal_buffer **view)
{
    hal_device *device = parent->device;
    TRY(buffer_check(device, parent, offset, size));
    hal_buffer *made = handles_take(&device->handles);
    if (!made)
        return FAIL_NO_MEMORY();
    made->device = device;
    made->root = parent->root;
    made->parent = parent;
    made->offset = parent->offset + offset;
    made->size = size;
    made->references = 1;
    made->loan = nullptr;
    parent->holds++;
    made->root->allocation.block->handle_count++;
    device->references++;
    *view = made;
    return HAL_OK;
}

static hal_status create_view(hal_buffer *parent, uint64_t offset, uint64_t size, hal_buffer **view)
{
    CLEAR_OUT(view);
    REQUIRE_POINTER(parent);
    return LOCKED(parent->device, buffer_make_view(parent, offset, size, view));
}

hal_status hal_buffer_view(hal_buffer *parent, uint64_t offset, uint64_t size, hal_buffer **view)
{
    return REPORT(create_view(parent, offset, size, view));
}

static void free_root(hal_buffer *buffer)
{
    hal_pool_stats *stats = &buffer->allocation.block->pool->stats;
    stats->buffer_count--;
    stats->used -= buffer->size;
    stats->pending -= buffer->size;
    if (!is_foreign(buffer))
        budget_refund(buffer->device, buffer->budget, buffer->size);
    if (tracing)
        trace_memory(buffer->device->number, buffer->device->budget.used);
    pool_free(&buffer->allocation);
    if (buffer->host)
        free(buffer->host->atom_hashes);
    free(buffer->host);
    free(buffer->label);
    handles_give_back(&buffer->device->handles, buffer);
}

/* Frees a released buffer, or leaves it with a queue that still uses it. */
static void free_when_unused(hal_buffer *buffer)
{
    hal_device *device = buffer->device;
    struct hazards hazards;
    hazards_clear(&hazards, 0, 0);
    uses_find_hazards(&buffer->uses, device->finished, EVERY_BYTE, true, &hazards);
    if (hazards.queues)
        buffer_fifo_push(&device->queues[__builtin_ctz(hazards.queues)]->released, buffer);
    else
        free_root(buffer);
}

void buffers_retire(hal_queue *queue)
{
    while (queue->released.first && !queue_last_use(queue, &queue->released.first->uses))
        free_when_unused(buffer_fifo_pop(&queue->released));
}

/* A loop, because views may nest to any depth. */
static void let_go(hal_buffer *buffer)
{
    while (!buffer->references && !buffer->holds) {
        hal_buffer *parent = buffer->parent;
        if (!parent) {
            buffer->allocation.block->pool->stats.pending += buffer->size;
            free_when_unused(buffer);
            return;
        }
        if (buffer->loan)
            loan_end(buffer->loan);
        else
            parent->holds--;
        handles_give_back(&buffer->device->handles, buffer);
        buffer = parent;
    }
}

void buffer_drop_hold(hal_buffer *buffer)
{
    buffer->holds--;
    let_go(buffer);
}

void buffer_drop_reference(hal_buffer *buffer)
{
    buffer->root->allocation.block->handle_count -= --buffer->references == 0;
    let_go(buffer);
}

hal_buffer *hal_buffer_retain(hal_buffer *buffer)
{
    if (!buffer || forked)
        return buffer;
    device_lock(buffer->device);
    bool alive = buffer->references || buffer->holds;
    if (alive) {
        buffer->root->allocation.block->handle_count += buffer->references++ == 0;
        buffer->device->references++;
    }
    device_unlock(buffer->device);
    if (!alive)
        log_message(HAL_LOG_ERROR, "hal_buffer_retain: the buffer was already released");
    return buffer;
}

void hal_buffer_release(hal_buffer *buffer)
{
    if (!buffer || forked)
        return;
    hal_device *device = buffer->device;
    __builtin_prefetch(&buffer->label); /* the second cache line, while the lock is being taken */
    device_lock(device);
    if (!buffer->references) {
        device_unlock(device);
        log_message(HAL_LOG_ERROR, "hal_buffer_release: the buffer was already released");
        return;
    }
    buffer_drop_reference(buffer);
    device_release_and_unlock(device);
}

uint64_t hal_buffer_size(const hal_buffer *buffer)
{
    return buffer ? buffer->size : 0;
}
