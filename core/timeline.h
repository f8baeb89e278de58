/* Learning that work has finished, and acting on it. All of these need the device's lock. */
#ifndef HAL_CORE_TIMELINE_H
#define HAL_CORE_TIMELINE_H

#include "batch.h"

/* Whether the plugin may be given another batch: see HAL_MAX_IN_FLIGHT. */
bool queue_has_free_batch(const hal_queue *queue);

/* The batch of a flushed command, or one that has finished if the command has. */
uint64_t queue_value_of(const hal_queue *queue, uint64_t command);

/* Takes note of all that has finished, without waiting. */
hal_status device_poll(hal_device *device);
bool device_is_idle(const hal_device *device);

/* Waits for what was flushed, and acts on none of it: the program's memory may be gone. */
void device_outlast_work(hal_device *device, uint64_t deadline);

/* These flush what they need, and may wait. */
hal_status queue_wait_for_free_batch(hal_queue *queue);
hal_status queue_wait_for_command(hal_queue *queue, uint64_t command);
hal_status queue_wait_until(hal_queue *queue, uint64_t command, uint64_t deadline);
hal_status device_wait_all(hal_device *device);
hal_status device_wait_for_hazards(hal_device *device, struct uses *uses, struct extent extent,
                                   bool writes);
hal_status device_wait_for_a_release(hal_device *device);

/* Ends a public wait: reports what went wrong meanwhile, and gives garbage back to the driver. */
hal_status queue_end_wait(hal_queue *queue, hal_status status);

#endif
