#include "stamps.h"

#include "event.h"
#include "queue.h"

bool stamps_have_room(const hal_queue *queue)
{
    const struct stamps *stamps = &queue->stamps;
    /* Those of a batch whose flush failed can be read only after it is tried again. */
    return stamps->issued - stamps->read < HAL_MAX_TIMESTAMPS - BATCH_LENGTH ||
           queue->finished_value == queue->flushed_value;
}

hal_status stamps_issue(hal_queue *queue, hal_event *event, const char *label)
{
    struct stamps *stamps = &queue->stamps;
    if (!stamps->ring)
        stamps->ring = malloc(HAL_MAX_TIMESTAMPS * sizeof *stamps->ring);
    if (!stamps->ring)
        return FAIL_NO_MEMORY();
    if (stamps->issued - stamps->read == HAL_MAX_TIMESTAMPS)
        return FAIL(HAL_ERROR_LIMIT, "%d timestamps are unread", HAL_MAX_TIMESTAMPS);
    uint32_t slot = (uint32_t)(stamps->issued % HAL_MAX_TIMESTAMPS);
    stamps->ring[slot] = (struct stamp){queue->flushed_value + 1, now_ns(), event, label};
    TRY(queue->device->plugin.timestamp(queue->native, slot));
    stamps->issued++;
    return HAL_OK;
}

/* No stamp is taken before it was issued, and on an idle device hardly after. So the largest
 * difference seen is close to that between the two clocks. */
static void trace_stamp(hal_queue *queue, const struct stamp *stamp, uint64_t time)
{
    hal_device *device = queue->device;
    int64_t offset = (int64_t)(stamp->host_time - time);
    if (!device->clock_offset || offset > device->clock_offset)
        device->clock_offset = offset;
    uint64_t begin = min_u64(queue->stamps.last_time, time);
    if (stamp->label && begin)
        trace_device_span(device->number, queue->index, stamp->label,
                          begin + (uint64_t)device->clock_offset, time - begin);
    queue->stamps.last_time = time;
}

void stamps_retire(hal_queue *queue)
{
    hal_device *device = queue->device;
    struct stamps *stamps = &queue->stamps;
    for (; stamps->read < stamps->issued; stamps->read++) {
        uint32_t slot = (uint32_t)(stamps->read % HAL_MAX_TIMESTAMPS);
        const struct stamp *stamp = &stamps->ring[slot];
        if (stamp->value > queue->finished_value)
            return;
        uint64_t time = 0;
        hal_status status =
            device_check(device, device->plugin.timestamp_read(queue->native, slot, &time));
        if (tracing && status == HAL_OK)
            trace_stamp(queue, stamp, time);
        if (stamp->event) {
            stamp->event->time = time;
            stamp->event->time_status = status;
            event_drop(stamp->event);
        }
    }
}

void stamps_abandon(hal_queue *queue)
{
    struct stamps *stamps = &queue->stamps;
    for (; stamps->read < stamps->issued; stamps->read++)
        event_drop(stamps->ring[stamps->read % HAL_MAX_TIMESTAMPS].event);
    free(stamps->ring);
}
