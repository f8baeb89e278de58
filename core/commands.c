/* Copies, fills, and the hints for managed memory. */
#include "commands.h"

#include "buffer.h"
#include "claims.h"
#include "mapping.h"
#include "names.h"
#include "queue.h"

static hal_status copy(hal_queue *queue, hal_buffer *to, uint64_t to_offset, hal_buffer *from,
                       uint64_t from_offset, uint64_t size)
{
    TRY(buffer_check(queue->device, to, to_offset, size));
    TRY(buffer_check(queue->device, from, from_offset, size));
    if (size == 0)
        return device_usable(queue->device);
    struct touch touches[] = {buffer_touch(from, from_offset, size, false),
                              buffer_touch(to, to_offset, size, true)};
    REQUIRE(to->root != from->root || !extents_overlap(touches[0].extent, touches[1].extent),
            "the two ranges of %" PRIu64 " bytes overlap in buffer \"%s\"", size, buffer_label(to));

    struct command *command;
    TRY(queue_record(queue, COMMAND_COPY, touches, 2, 0, &command));
    command->to = buffer_span(to, to_offset, size);
    command->from = buffer_span(from, from_offset, size);
    return HAL_OK;
}

hal_status hal_queue_copy(hal_queue *queue, hal_buffer *to, uint64_t to_offset, hal_buffer *from,
                          uint64_t from_offset, uint64_t size)
{
    if (!queue)
        return REPORT(FAIL_NULL(queue));
    return REPORT(LOCKED(queue->device, copy(queue, to, to_offset, from, from_offset, size)));
}

static hal_status upload_bytes(hal_queue *queue, struct touch touch, const void *bytes)
{
    struct staged *staged;
    uint64_t size = touch.extent.end - touch.extent.begin;
    if (size == 0)
        return HAL_OK;
    TRY(staging_acquire(queue->device, size, &staged));
    memcpy(staged_data(staged), bytes, size);
    return staging_upload(queue, staged, &touch);
}

static hal_status fill_words(hal_queue *queue, struct touch touch, uint32_t pattern)
{
    uint64_t size = touch.extent.end - touch.extent.begin;
    struct command *command;
    if (size == 0)
        return HAL_OK;
    TRY(queue_record(queue, COMMAND_FILL, &touch, 1, 0, &command));
    command->to = (hal_span){buffer_block(touch.root), touch.extent.begin, size};
    command->pattern = pattern;
    return HAL_OK;
}

/* Plugins fill whole words, so the ragged ends are uploaded. */
static hal_status fill_bytes(hal_queue *queue, const struct touch *touch, uint32_t pattern)
{
    uint64_t size = touch->extent.end - touch->extent.begin;
    uint64_t head = min_u64(size, -touch->extent.begin % 4);
    uint64_t body = (size - head) / 4 * 4;
    uint32_t twice[] = {pattern, pattern};
    uint32_t turned;
    memcpy(&turned, (char *)twice + head, sizeof turned);

    TRY(upload_bytes(queue, touch_part(touch, 0, head), &pattern));
    TRY(fill_words(queue, touch_part(touch, head, body), turned));
    return upload_bytes(queue, touch_part(touch, head + body, size - head - body), &turned);
}

hal_status command_fill(hal_queue *queue, hal_buffer *buffer, uint64_t offset, uint64_t size,
                        uint32_t pattern)
{
    hal_device *device = queue->device;
    TRY(buffer_check(device, buffer, offset, size));
    TRY(device_usable(device));
    if (size == 0)
        return HAL_OK;
    struct touch touch = buffer_touch(buffer, offset, size, true);
    struct claim claim;
    TRY(claim_begin(device, &claim, &touch));
    return claim_end(device, &claim, fill_bytes(queue, &touch, pattern));
}

hal_status hal_queue_fill(hal_queue *queue, hal_buffer *buffer, uint64_t offset, uint64_t size,
                          uint32_t pattern)
{
    if (!queue)
        return REPORT(FAIL_NULL(queue));
    return REPORT(LOCKED(queue->device, command_fill(queue, buffer, offset, size, pattern)));
}

static hal_status check_hint(hal_device *device, const hal_buffer *buffer, uint64_t offset,
                             uint64_t size)
{
    TRY(buffer_check(device, buffer, offset, size));
    hal_memory_kind kind = buffer_block(buffer)->kind;
    REQUIRE(kind == HAL_MEMORY_MANAGED,
            "buffer \"%s\" is %s memory, and hints are for managed memory", buffer_label(buffer),
            memory_kind_name(kind));
    return device_usable(device);
}

static bool has_managed_trait(const hal_device *device, uint32_t trait)
{
    return device->info.memory_traits[HAL_MEMORY_MANAGED] & trait;
}

static hal_status advise(hal_buffer *buffer, uint64_t offset, uint64_t size, hal_advice advice,
                         hal_device *location)
{
    hal_device *device = buffer->device;
    TRY(check_hint(device, buffer, offset, size));
    REQUIRE(advice >= HAL_ADVICE_SET_READ_MOSTLY && advice <= HAL_ADVICE_UNSET_ACCESSED_BY,
            "unknown advice %d", advice);
    REQUIRE(!location || location->backend == device->backend,
            "the location is a device of another backend (%s)", location->info.backend);

    bool accessed_by = advice >= HAL_ADVICE_SET_ACCESSED_BY;
    bool effective =
        has_managed_trait(device, HAL_MEMORY_ADVICE) &&
        (!accessed_by || !location || has_managed_trait(location, HAL_MEMORY_ACCESSED_BY));
    if (size == 0 || !effective || !device->plugin.advise)
        return HAL_OK;
    hal_span span = buffer_span(buffer, offset, size);
    return device_check(device, device->plugin.advise(device->native, &span, advice,
                                                      location ? location->native : NULL));
}

hal_status hal_buffer_advise(hal_buffer *buffer, uint64_t offset, uint64_t size, hal_advice advice,
                             hal_device *location)
{
    if (!buffer)
        return REPORT(FAIL_NULL(buffer));
    return REPORT(LOCKED(buffer->device, advise(buffer, offset, size, advice, location)));
}

static hal_status prefetch(hal_queue *queue, hal_buffer *buffer, uint64_t offset, uint64_t size,
                           const hal_device *location)
{
    hal_device *device = queue->device;
    TRY(check_hint(device, buffer, offset, size));
    REQUIRE(!location || location == device,
            "the location is neither HAL_HOST nor the queue's own device");
    /* As a write, so that a mapping waits for the move, and none is moved from under its user. */
    struct touch touch = buffer_touch(buffer, offset, size, true);
    TRY(mappings_allow(&touch));
    if (size == 0 || !has_managed_trait(device, HAL_MEMORY_PREFETCH) || !device->plugin.prefetch)
        return HAL_OK;

    struct command *command;
    TRY(queue_record(queue, COMMAND_PREFETCH, &touch, 1, 0, &command));
    command->to = buffer_span(buffer, offset, size);
    command->to_host = !location;
    /* A prefetch that is held back gains nothing. */
    return queue_flush(queue, queue->recorded);
}

hal_status hal_queue_prefetch(hal_queue *queue, hal_buffer *buffer, uint64_t offset, uint64_t size,
                              hal_device *location)
{
    if (!queue)
        return REPORT(FAIL_NULL(queue));
    return REPORT(LOCKED(queue->device, prefetch(queue, buffer, offset, size, location)));
}
