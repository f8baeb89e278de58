/* A queue holds commands back until a flush hands them to the plugin as one batch. */
#ifndef HAL_CORE_QUEUE_H
#define HAL_CORE_QUEUE_H

#include "device.h"
#include "staging.h"

#include <stdatomic.h>

/* Long enough to spread the cost of a submission, short enough that recording overlaps running. */
#define BATCH_LENGTH 128
#define ARGUMENT_SPACE (64 * KIB)

enum command_type {
    COMMAND_DISPATCH,
    COMMAND_UPLOAD,
    COMMAND_DOWNLOAD,
    COMMAND_COPY,
    COMMAND_FILL,
    COMMAND_PREFETCH,
};

struct command {
    enum command_type type;
    uint32_t barrier; /* hal_stage bits of the earlier commands that must finish first */
    union {
        hal_launch launch;
        struct {
            hal_span to;
            hal_span from;
            uint32_t pattern;
            bool to_host;
        };
    };
};

struct hal_queue {
    hal_device *device;
    hal_plugin_queue *native;
    unsigned index;

    /* Commands up to these numbers were recorded, given to the plugin, and flushed there. */
    uint64_t recorded;
    uint64_t issued;
    uint64_t flushed;
    /* [before][after]: barriers put the `before` stage's commands, up to this one, ahead of all
     * that the `after` stage will get. */
    uint64_t ordered[STAGE_COUNT][STAGE_COUNT];

    uint64_t flushed_value;
    uint64_t finished_value;
    struct {
        uint64_t last_command;
        uint32_t waiters;
    } batches[HAL_MAX_IN_FLIGHT];
    atomic_flag polling; /* drivers slow down when several threads poll them */

    struct buffer_fifo released;
    struct staging_queue staging;

    /* commands[i] has the number first_held + i. */
    uint64_t first_held;
    size_t arguments_used;
    struct command commands[BATCH_LENGTH];
    _Alignas(8) char arguments[ARGUMENT_SPACE];
};

/* Adds a queue to the device. */
hal_status queue_create(hal_device *device);

/* Removes the device's last queue, and abandons what it has not finished. */
void queue_destroy(hal_queue *queue);

/* Appends a command that is ordered after its hazards, for the caller to fill in before it lets go
 * of the lock. It may take `argument_size` bytes of arguments. May wait. */
hal_status queue_record(hal_queue *queue, enum command_type type, const struct touch *touches,
                        uint32_t touch_count, size_t argument_size, struct command **command);

static inline void *queue_take_arguments(hal_queue *queue, size_t size)
{
    void *space = queue->arguments + queue->arguments_used;
    queue->arguments_used += size;
    return space;
}

/* Sends on the commands up to this one. May wait, when too many batches are in flight. */
hal_status queue_flush(hal_queue *queue, uint64_t command);

/* The last unfinished command of this queue among the uses, or 0. */
uint64_t queue_last_use(const hal_queue *queue, struct uses *uses);

#endif
