#include "event.h"

#include "timeline.h"

void event_drop(hal_event *event)
{
    if (event && --event->holds == 0)
        free(event);
}

static hal_status place(hal_queue *queue, hal_event *event)
{
    hal_device *device = queue->device;
    TRY(device_usable(device));
    if (event->timed) {
        struct command *command;
        TRY(queue_record(queue, COMMAND_TIMESTAMP, nullptr, 0, 0, &command));
        command->event = event;
        event->holds++;
    }
    event->command = queue->recorded;
    if (!event->timed)
        TRY(queue_flush(queue, event->command));
    device->references++;
    device->event_count++;
    return HAL_OK;
}

static hal_status create_event(hal_queue *queue, bool timed, hal_event **made)
{
    CLEAR_OUT(made);
    REQUIRE_POINTER(queue);
    if (timed && !(queue->device->info.features & HAL_FEATURE_TIMESTAMPS))
        return FAIL(HAL_ERROR_UNSUPPORTED, "%s has no timestamps", queue->device->info.name);
    hal_event *event = malloc(sizeof *event);
    if (!event)
        return FAIL_NO_MEMORY();
    *event = (hal_event){.queue = queue, .holds = 1, .timed = timed};
    hal_status status = LOCKED(queue->device, place(queue, event));
    if (status == HAL_OK)
        *made = event;
    else
        free(event);
    return status;
}

hal_status hal_queue_event(hal_queue *queue, hal_event **event)
{
    return REPORT(create_event(queue, false, event));
}

hal_status hal_queue_timestamp(hal_queue *queue, hal_event **event)
{
    return REPORT(create_event(queue, true, event));
}

void hal_event_release(hal_event *event)
{
    if (!event || forked)
        return;
    hal_device *device = event->queue->device;
    device_lock(device);
    event_drop(event);
    device->event_count--;
    device_release_and_unlock(device);
}

static hal_status poll_locked(const hal_event *event, bool *done)
{
    hal_queue *queue = event->queue;
    TRY(device_poll(queue->device));
    if (queue->flushed < event->command && queue_has_free_batch(queue))
        TRY(queue_flush(queue, event->command));
    *done = event->command <= queue->device->finished[queue->index];
    return HAL_OK;
}

static hal_status poll_event(hal_event *event, bool *done)
{
    REQUIRE_POINTER(done);
    *done = false;
    REQUIRE_POINTER(event);
    return LOCKED(event->queue->device, poll_locked(event, done));
}

hal_status hal_event_poll(hal_event *event, bool *done)
{
    return REPORT(poll_event(event, done));
}

static hal_status wait_event(hal_event *event, uint64_t timeout_ns)
{
    REQUIRE_POINTER(event);
    hal_queue *queue = event->queue;
    uint64_t now = timeout_ns == HAL_FOREVER ? 0 : now_ns();
    uint64_t deadline = now + min_u64(timeout_ns, HAL_FOREVER - now);
    return LOCKED(queue->device,
                  queue_end_wait(queue, queue_wait_until(queue, event->command, deadline)));
}

hal_status hal_event_wait(hal_event *event, uint64_t timeout_ns)
{
    return REPORT(wait_event(event, timeout_ns));
}

static hal_status follow_event(hal_queue *queue, hal_event *event)
{
    REQUIRE_POINTER(queue);
    REQUIRE_POINTER(event);
    hal_device *device = queue->device;
    if (event->queue->device != device)
        return wait_event(event, HAL_FOREVER);
    return LOCKED(device, event->queue == queue
                              ? device_usable(device)
                              : queue_follow(queue, event->queue, event->command));
}

hal_status hal_queue_wait_event(hal_queue *queue, hal_event *event)
{
    return REPORT(follow_event(queue, event));
}

static hal_status wait_for_time(hal_event *event)
{
    REQUIRE(event->timed, "an event is not from hal_queue_timestamp()");
    TRY(wait_event(event, HAL_FOREVER));
    return event->time_status == HAL_OK
               ? HAL_OK
               : FAIL(event->time_status, "the driver could not read a timestamp");
}

static hal_status elapsed(hal_event *from, hal_event *to, int64_t *nanoseconds)
{
    REQUIRE_POINTER(nanoseconds);
    *nanoseconds = 0;
    REQUIRE_POINTER(from);
    REQUIRE_POINTER(to);
    REQUIRE(from->queue->device == to->queue->device, "the events belong to different devices");
    /* The later one first, so that a flush leaves no gap between the two. */
    TRY(wait_for_time(to));
    TRY(wait_for_time(from));
    *nanoseconds = (int64_t)(to->time - from->time);
    return HAL_OK;
}

hal_status hal_event_elapsed(hal_event *from, hal_event *to, int64_t *nanoseconds)
{
    return REPORT(elapsed(from, to, nanoseconds));
}
