/* Handing a queue's held commands to the plugin. All of these need the device's lock. */
#ifndef HAL_CORE_BATCH_H
#define HAL_CORE_BATCH_H

#include "queue.h"

/* Give the plugin the held commands up to `last`, or the oldest one, without a flush. */
hal_status queue_issue(hal_queue *queue, uint64_t last);
hal_status queue_issue_next(hal_queue *queue);

/* Sends on the commands up to this one. May wait, when too many batches are in flight. */
hal_status queue_flush(hal_queue *queue, uint64_t command);

/* Sends on at least half of a full queue's commands. May wait. */
hal_status queue_make_room(hal_queue *queue);

/* Sends on what is held, if that needs no wait. What fails stays held for a later call. */
void queue_start(hal_queue *queue);

#endif
