/* Points in a queue's work, and the device's clock. */
#ifndef HAL_EVENT_H
#define HAL_EVENT_H

#include <hal/base.h>

#define HAL_FOREVER UINT64_MAX

/* Makes an event that is done once the queue's work so far has finished, and its downloads have
 * arrived. It starts that work, and does not wait. */
HAL_API hal_status hal_queue_event(hal_queue *queue, hal_event **event);

/* The same, and the device notes the time. It starts no work, so that what is timed can follow
 * without a gap. Needs HAL_FEATURE_TIMESTAMPS. */
HAL_API hal_status hal_queue_timestamp(hal_queue *queue, hal_event **event);

HAL_API void hal_event_release(hal_event *event);

/* Does not wait. */
HAL_API hal_status hal_event_poll(hal_event *event, bool *done);

/* Gives HAL_ERROR_TIMEOUT if the event is not done in time, and may then be called again. */
HAL_API hal_status hal_event_wait(hal_event *event, uint64_t timeout_ns);

/* Orders the queue's later commands after the event. Hazards need no such call. For an event of
 * another device, the calling thread waits. */
HAL_API hal_status hal_queue_wait_event(hal_queue *queue, hal_event *event);

/* Waits for two timestamps of one device, and gives the time from the first to the second. */
HAL_API hal_status hal_event_elapsed(hal_event *from, hal_event *to, int64_t *nanoseconds);

#endif
