/* A queue holds commands back until a flush hands them to the plugin as one batch. */
#ifndef HAL_CORE_QUEUE_H
#define HAL_CORE_QUEUE_H

#include "command.h"
#include "device.h"
#include "staging.h"
#include "stamps.h"

#include <stdatomic.h>

/* Long enough to spread the cost of a submission, short enough that recording overlaps running. */
#define BATCH_LENGTH RECENT_COUNT

struct hal_queue {
    hal_device *device;
    hal_plugin_queue *native;
    unsigned index;
    uint32_t references; /* by the program, whose queues share these when it makes many */

    /* Commands up to these numbers were recorded, given to the plugin, and flushed there. */
    uint64_t recorded;
    uint64_t issued;
    uint64_t flushed;
    struct barriers barriers;
    bool owes_barrier;               /* after the graph that the last commands were issued as */
    uint64_t unfenced;               /* a graph or native work that no barrier follows yet */
    uint64_t waited[HAL_MAX_QUEUES]; /* each other queue's last command that this one follows */

    uint64_t flushed_value;
    uint64_t finished_value;
    struct {
        uint64_t last_command;
        uint32_t waiters;
    } batches[HAL_MAX_IN_FLIGHT];
    uint64_t brief_batches[13]; /* see queue_wait_for_command() */
    atomic_flag polling;        /* drivers slow down when several threads poll them */
    uint32_t refused_groups[3]; /* of an indirect dispatch, until a wait has reported them */

    struct buffer_fifo released;
    struct staging_queue staging;
    struct stamps stamps;
    struct command commands[BATCH_LENGTH];
};

static inline struct command *queue_command(hal_queue *queue, uint64_t number)
{
    return &queue->commands[number % BATCH_LENGTH];
}

/* Adds a queue to the device. */
hal_status queue_create(hal_device *device);

/* Removes the device's last queue, and abandons what it has not finished. */
void queue_destroy(hal_queue *queue);

/* Appends a command that is ordered after its hazards, for the caller to fill in before it lets go
 * of the lock. It has room for `argument_size` bytes of arguments. May wait. */
hal_status queue_record(hal_queue *queue, enum command_type type, const struct touch *touches,
                        uint32_t touch_count, size_t argument_size, struct command **command);

/* Orders the queue's later commands after one of another queue. May wait. */
hal_status queue_follow(hal_queue *queue, hal_queue *other, uint64_t command);

/* The last unfinished command of this queue among the uses, or 0. */
uint64_t queue_last_use(const hal_queue *queue, struct uses *uses);

#endif
