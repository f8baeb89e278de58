/* Learning that work has finished, and acting on it. All of these need the device's lock. */
#ifndef HAL_CORE_TIMELINE_H
#define HAL_CORE_TIMELINE_H

#include "queue.h"

/* Whether the plugin may be given another batch: see HAL_MAX_IN_FLIGHT. */
bool queue_has_free_batch(const hal_queue *queue);

/* Takes note of all that has finished, without waiting. */
hal_status device_poll(hal_device *device);
bool device_is_idle(const hal_device *device);

/* These flush what they need, and may wait. */
hal_status queue_wait_for_free_batch(hal_queue *queue);
hal_status queue_wait_for_command(hal_queue *queue, uint64_t command);
hal_status device_wait_all(hal_device *device);
hal_status device_wait_for_hazards(hal_device *device, struct uses *uses, struct extent extent,
                                   bool writes);
hal_status device_wait_for_a_release(hal_device *device);

/* Ends a public wait, which is a good moment to give garbage back to the driver. */
hal_status device_end_wait(hal_device *device, hal_status status);

#endif
