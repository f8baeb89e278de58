#include "queue.h"

#include "buffer.h"
#include "claims.h"
#include "mapping.h"
#include "timeline.h"

hal_status queue_create(hal_device *device)
{
    hal_queue *queue = calloc(1, sizeof *queue);
    if (!queue)
        return FAIL_NO_MEMORY();
    hal_status status =
        device_check(device, device->plugin.queue_create(device->native, &queue->native));
    if (status != HAL_OK) {
        free(queue);
        return status;
    }
    queue->device = device;
    queue->index = device->queue_count++;
    queue->first_held = 1;
    device->queues[queue->index] = queue;
    return HAL_OK;
}

void queue_destroy(hal_queue *queue)
{
    hal_device *device = queue->device;
    device->plugin.queue_destroy(queue->native);
    device->finished[queue->index] = UINT64_MAX;
    staging_abandon(queue);
    buffers_retire(queue);
    device->queue_count--;
    free(queue);
}

uint64_t queue_last_use(const hal_queue *queue, struct uses *uses)
{
    struct hazards hazards;
    hazards.queues = 0;
    uses_find_hazards(uses, queue->device->finished, EVERY_BYTE, true, &hazards);
    return hazards_latest(&hazards, queue->index);
}

static enum stage stage_of(enum command_type type)
{
    return type == COMMAND_DISPATCH ? STAGE_DISPATCH : STAGE_TRANSFER;
}

static hal_status issue(hal_queue *queue, const struct command *command)
{
    const hal_compute_device *plugin = &queue->device->plugin;
    hal_plugin_queue *native = queue->native;
    if (command->barrier && plugin->barrier)
        TRY(plugin->barrier(native, command->barrier, 1U << stage_of(command->type)));
    switch (command->type) {
    case COMMAND_DISPATCH:
        return plugin->dispatch(native, &command->launch);
    case COMMAND_UPLOAD:
        return plugin->upload(native, &command->to, &command->from);
    case COMMAND_DOWNLOAD:
        return plugin->download(native, &command->to, &command->from);
    case COMMAND_COPY:
        return plugin->copy(native, &command->to, &command->from);
    case COMMAND_FILL:
        return plugin->fill(native, &command->to, command->pattern);
    case COMMAND_PREFETCH:
        return plugin->prefetch(native, &command->to, command->to_host);
    }
    return HAL_OK;
}

/* What the plugin refuses stays held, so the next flush tries it again and nothing is lost. */
static hal_status submit(hal_queue *queue, uint64_t last)
{
    for (; queue->issued < last; queue->issued++)
        TRY(issue(queue, &queue->commands[queue->issued + 1 - queue->first_held]));
    TRY(queue->device->plugin.flush(queue->native, queue->flushed_value + 1));
    queue->flushed = queue->issued;
    queue->batches[++queue->flushed_value % HAL_MAX_IN_FLIGHT].last_command = queue->flushed;
    if (queue->issued == queue->recorded) {
        queue->first_held = queue->recorded + 1;
        queue->arguments_used = 0;
    }
    return HAL_OK;
}

hal_status queue_flush(hal_queue *queue, uint64_t command)
{
    while (queue->flushed < command) {
        TRY(device_usable(queue->device));
        if (queue_has_free_batch(queue))
            return device_check(queue->device, submit(queue, command));
        TRY(queue_wait_for_free_batch(queue));
    }
    return HAL_OK;
}

static bool is_full(const hal_queue *queue, size_t argument_size)
{
    return queue->recorded + 1 - queue->first_held == BATCH_LENGTH ||
           queue->arguments_used + argument_size > ARGUMENT_SPACE;
}

static uint32_t place_barrier(hal_queue *queue, const struct hazards *hazards, enum stage after)
{
    uint32_t stages = 0;
    if (!(hazards->queues >> queue->index & 1))
        return 0;
    for (enum stage before = 0; before < STAGE_COUNT; before++) {
        if (hazards->latest[queue->index][before] > queue->ordered[before][after]) {
            queue->ordered[before][after] = queue->recorded;
            stages |= 1U << before;
        }
    }
    return stages;
}

hal_status queue_record(hal_queue *queue, enum command_type type, const struct touch *touches,
                        uint32_t touch_count, size_t argument_size, struct command **command)
{
    hal_device *device = queue->device;
    for (;;) {
        if (is_full(queue, argument_size))
            TRY(queue_flush(queue, queue->recorded));
        else if (device->claims && claims_conflict(device, touches, touch_count))
            claims_wait(device);
        else
            break;
    }
    TRY(device_usable(device));

    struct hazards hazards;
    hazards.queues = 0;
    for (const struct touch *touch = touches; touch < touches + touch_count; touch++) {
        hal_buffer *root = touch->root;
        if (root->host)
            TRY(mappings_allow(touch));
        uses_find_hazards(&root->uses, device->finished, touch->extent, touch->writes, &hazards);
        TRY(uses_reserve(&root->uses, touch_count));
    }

    enum stage stage = stage_of(type);
    *command = &queue->commands[queue->recorded + 1 - queue->first_held];
    (*command)->type = type;
    (*command)->barrier = place_barrier(queue, &hazards, stage);
    queue->recorded++;
    for (const struct touch *touch = touches; touch < touches + touch_count; touch++)
        uses_add(&touch->root->uses,
                 &(struct use){touch->extent, queue->recorded, (uint8_t)queue->index,
                               (uint8_t)stage, touch->writes});
    return HAL_OK;
}

hal_status hal_queue_flush(hal_queue *queue)
{
    if (!queue)
        return REPORT(FAIL_NULL(queue));
    device_lock(queue->device);
    hal_status status = device_usable(queue->device);
    if (status == HAL_OK)
        status = queue_flush(queue, queue->recorded);
    return REPORT(device_unlock_with(queue->device, status));
}
