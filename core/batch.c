#include "batch.h"

#include "repeats.h"
#include "timeline.h"

/* This many dependent commands run for longer than a submission takes. */
#define SHORTEST_PART 8

hal_status queue_issue_next(hal_queue *queue)
{
    struct command *command = queue_command(queue, queue->issued + 1);
    TRY(command_issue(queue, command));
    queue->issued++;
    return HAL_OK;
}

/* Each command ends where the next begins. A stamp that fails only leaves a gap in the trace. */
static hal_status issue_timed(hal_queue *queue, uint64_t last)
{
    device_check(queue->device, stamps_issue(queue, nullptr, nullptr));
    while (queue->issued < last) {
        TRY(queue_issue_next(queue));
        const struct command *command = queue_command(queue, queue->issued);
        if (command->type != COMMAND_TIMESTAMP)
            device_check(queue->device, stamps_issue(queue, nullptr, command->label));
    }
    return device_usable(queue->device);
}

hal_status queue_issue(hal_queue *queue, uint64_t last)
{
    if (tracing && (queue->device->info.features & HAL_FEATURE_TIMESTAMPS))
        return issue_timed(queue, last);
    while (queue->issued < last)
        TRY(queue->device->plugin.graph_update ? repeats_issue(queue, last)
                                               : queue_issue_next(queue));
    return HAL_OK;
}

/* What the plugin refuses stays held, so the next flush tries it again and nothing is lost. */
static hal_status submit(hal_queue *queue, uint64_t last)
{
    TRY(queue_issue(queue, last));
    TRY(queue->device->plugin.flush(queue->native, queue->flushed_value + 1));
    queue->flushed = queue->issued;
    queue->batches[++queue->flushed_value % HAL_MAX_IN_FLIGHT].last_command = queue->flushed;
    return HAL_OK;
}

/* A plugin with barriers starts nothing before a flush. So while a GPU has little to do, dependent
 * commands go in growing parts, and it runs one while the next is recorded. A part never uses up
 * what the rest needs, since some callers must not wait. */
static uint64_t end_of_part(hal_queue *queue, uint64_t last)
{
    const hal_device *device = queue->device;
    if (!device->plugin.barrier || device->plugin.graph_update || tracing ||
        device->info.type == HAL_DEVICE_CPU ||
        queue->flushed_value - queue->finished_value >= HAL_MAX_IN_FLIGHT / 2)
        return last;
    uint64_t wanted = max_u64(queue->flushed - device->finished[queue->index], SHORTEST_PART);
    for (uint64_t number = queue->issued + 1; number + SHORTEST_PART <= last; number++) {
        const struct command *command = queue_command(queue, number);
        if (command->type > COMMAND_FILL)
            break;
        if (command->plain.barrier && --wanted == 0)
            return number;
    }
    return last;
}

hal_status queue_flush(hal_queue *queue, uint64_t command)
{
    while (queue->flushed < command) {
        TRY(device_usable(queue->device));
        TRY(queue_has_free_batch(queue)
                ? device_check(queue->device, submit(queue, end_of_part(queue, command)))
                : queue_wait_for_free_batch(queue));
    }
    return HAL_OK;
}

hal_status queue_make_room(hal_queue *queue)
{
    return queue_flush(queue,
                       queue->device->plugin.graph_update ? repeats_cut(queue) : queue->recorded);
}

void queue_start(hal_queue *queue)
{
    if (queue_has_free_batch(queue) ||
        (device_poll(queue->device) == HAL_OK && queue_has_free_batch(queue)))
        queue_flush(queue, queue->recorded);
}

static hal_status flush_all(hal_queue *queue)
{
    TRY(device_usable(queue->device));
    return queue_flush(queue, queue->recorded);
}

hal_status hal_queue_flush(hal_queue *queue)
{
    return REPORT(queue ? LOCKED(queue->device, flush_all(queue)) : FAIL_NULL(queue));
}
