#include "moves.h"

#include "claims.h"
#include "queue.h"

hal_status copy_touches(const hal_buffer *to, uint64_t to_offset, const hal_buffer *from,
                        uint64_t from_offset, uint64_t size, struct touch touches[2])
{
    TRY(buffer_check(to->device, from, from_offset, size));
    touches[0] = buffer_touch(to, to_offset, size, true);
    touches[1] = buffer_touch(from, from_offset, size, false);
    REQUIRE(!size || to->root != from->root ||
                !extents_overlap(touches[0].extent, touches[1].extent),
            "the two ranges of %" PRIu64 " bytes overlap in buffer \"%s\"", size, buffer_label(to));
    return HAL_OK;
}

hal_status queue_copy(hal_queue *queue, hal_buffer *to, uint64_t to_offset, hal_buffer *from,
                      uint64_t from_offset, uint64_t size)
{
    struct touch touches[2];
    TRY(buffer_check(queue->device, to, to_offset, size));
    TRY(copy_touches(to, to_offset, from, from_offset, size, touches));
    if (size == 0)
        return device_usable(queue->device);
    struct command *command;
    TRY(queue_record(queue, COMMAND_COPY, touches, 2, 0, &command));
    command->plain.transfer = (hal_transfer){touch_span(&touches[0]), touch_span(&touches[1]), 0};
    return HAL_OK;
}

hal_status hal_queue_copy(hal_queue *queue, hal_buffer *to, uint64_t to_offset, hal_buffer *from,
                          uint64_t from_offset, uint64_t size)
{
    if (!queue)
        return REPORT(FAIL_NULL(queue));
    return REPORT(LOCKED(queue->device, queue_copy(queue, to, to_offset, from, from_offset, size)));
}

void fill_split(const struct touch *touch, uint32_t pattern,
                struct fill_part parts[FILL_PART_COUNT])
{
    uint64_t size = touch->extent.end - touch->extent.begin;
    uint64_t head = min_u64(size, -touch->extent.begin % 4);
    uint64_t body = (size - head) / 4 * 4;
    uint32_t twice[] = {pattern, pattern};
    uint32_t turned;
    memcpy(&turned, (char *)twice + head, sizeof turned);
    parts[0] = (struct fill_part){touch_part(touch, 0, head), pattern, false};
    parts[1] = (struct fill_part){touch_part(touch, head, body), turned, true};
    parts[2] =
        (struct fill_part){touch_part(touch, head + body, size - head - body), turned, false};
}

static hal_status record_fill(hal_queue *queue, const struct fill_part *part)
{
    hal_span to = touch_span(&part->touch);
    if (to.size == 0)
        return HAL_OK;
    if (part->whole_words) {
        struct command *command;
        TRY(queue_record(queue, COMMAND_FILL, &part->touch, 1, 0, &command));
        command->plain.transfer = (hal_transfer){.to = to, .pattern = part->pattern};
        return HAL_OK;
    }
    struct staged *staged;
    TRY(staging_acquire(queue->device, to.size, &staged));
    memcpy(staged_data(staged), &part->pattern, to.size);
    return staging_upload(queue, staged, &part->touch);
}

hal_status queue_fill(hal_queue *queue, hal_buffer *buffer, uint64_t offset, uint64_t size,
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
    struct fill_part parts[FILL_PART_COUNT];
    fill_split(&touch, pattern, parts);
    hal_status status = HAL_OK;
    for (int i = 0; i < FILL_PART_COUNT && status == HAL_OK; i++)
        status = record_fill(queue, &parts[i]);
    return claim_end(device, &claim, status);
}

hal_status hal_queue_fill(hal_queue *queue, hal_buffer *buffer, uint64_t offset, uint64_t size,
                          uint32_t pattern)
{
    if (!queue)
        return REPORT(FAIL_NULL(queue));
    return REPORT(LOCKED(queue->device, queue_fill(queue, buffer, offset, size, pattern)));
}
