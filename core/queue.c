#include "queue.h"

#include "batch.h"
#include "buffer.h"
#include "claims.h"
#include "event.h"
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
    device->queues[queue->index] = queue;
    if (tracing)
        trace_queue(device->number, queue->index);
    return HAL_OK;
}

void queue_destroy(hal_queue *queue)
{
    hal_device *device = queue->device;
    device->plugin.queue_destroy(queue->native);
    device->finished[queue->index] = UINT64_MAX;
    for (uint64_t number = queue->issued + 1; number <= queue->recorded; number++)
        if (queue_command(queue, number)->type == COMMAND_TIMESTAMP)
            event_drop(queue_command(queue, number)->event);
    for (size_t i = 0; i < BATCH_LENGTH; i++)
        free(queue->commands[i].arguments);
    stamps_abandon(queue);
    staging_abandon(queue);
    buffers_retire(queue);
    device->queue_count--;
    free(queue);
}

static hal_status take_queue(hal_device *device, hal_queue **taken)
{
    TRY(device_usable(device));
    hal_queue *least_used = nullptr;
    for (unsigned i = 1; i < device->queue_count; i++)
        if (!least_used || device->queues[i]->references < least_used->references)
            least_used = device->queues[i];
    if (!least_used || (least_used->references && device->queue_count < HAL_MAX_QUEUES)) {
        TRY(queue_create(device));
        least_used = device->queues[device->queue_count - 1];
    }
    least_used->references++;
    device->references++;
    *taken = least_used;
    return HAL_OK;
}

static hal_status create_queue(hal_device *device, hal_queue **queue)
{
    CLEAR_OUT(queue);
    REQUIRE_POINTER(device);
    return LOCKED(device, take_queue(device, queue));
}

hal_status hal_queue_create(hal_device *device, hal_queue **queue)
{
    return REPORT(create_queue(device, queue));
}

void hal_queue_release(hal_queue *queue)
{
    if (!queue || forked || queue->index == 0)
        return;
    device_lock(queue->device);
    queue->references--;
    queue_start(queue);
    device_release_and_unlock(queue->device);
}

uint64_t queue_last_use(const hal_queue *queue, struct uses *uses)
{
    struct hazards hazards;
    hazards_clear(&hazards, 0, 0);
    uses_find_hazards(uses, queue->device->finished, EVERY_BYTE, true, &hazards);
    return hazards_latest(&hazards, queue->index);
}

hal_status queue_follow(hal_queue *queue, hal_queue *other, uint64_t command)
{
    hal_device *device = queue->device;
    if (!device->plugin.queue_wait)
        return queue_wait_for_command(other, command);
    TRY(queue_flush(other, command));
    struct command *wait;
    TRY(queue_record(queue, COMMAND_WAIT, nullptr, 0, 0, &wait));
    wait->wait.queue = other;
    wait->wait.value = queue_value_of(other, command);
    queue->waited[other->index] = max_u64(queue->waited[other->index], command);
    return HAL_OK;
}

static hal_status find_hazards(hal_queue *queue, const struct touch *touches, uint32_t touch_count,
                               struct hazards *hazards)
{
    hazards_clear(hazards, queue->index, queue->recorded + 1);
    for (uint32_t i = 0; i < touch_count; i++) {
        const struct touch *touch = &touches[i];
        struct uses *uses = &touch->root->uses;
        if (touch->root->host)
            TRY(mappings_allow(touch));
        uses_find_hazards(uses, queue->device->finished, touch->extent, touch->writes, hazards);
        TRY(uses_reserve(uses, touch_count));
    }
    return HAL_OK;
}

/* Another queue with a hazard that this one does not follow yet, or NULL. */
static hal_queue *unfollowed_queue(const hal_queue *queue, const struct hazards *hazards)
{
    for (uint32_t others = hazards->queues & ~(1U << queue->index); others; others &= others - 1) {
        unsigned index = (unsigned)__builtin_ctz(others);
        if (hazards_latest(hazards, index) > queue->waited[index])
            return queue->device->queues[index];
    }
    return nullptr;
}

/* Each step may wait, and so starts the search anew. */
static hal_status clear_the_way(hal_queue *queue, const struct touch *touches, uint32_t touch_count,
                                struct hazards *hazards)
{
    hal_device *device = queue->device;
    for (;;) {
        TRY(device_usable(device));
        if (queue->recorded - queue->issued == BATCH_LENGTH) {
            TRY(queue_make_room(queue));
        } else if (device->claims && claims_conflict(device, touches, touch_count)) {
            device_await_change(device);
        } else {
            TRY(find_hazards(queue, touches, touch_count, hazards));
            hal_queue *other = unfollowed_queue(queue, hazards);
            if (!other)
                return HAL_OK;
            TRY(queue_follow(queue, other, hazards_latest(hazards, other->index)));
        }
    }
}

/* Graphs and native work have commands of both stages, so full barriers stand around them. */
static void order(hal_queue *queue, struct command *command, const struct hazards *hazards)
{
    bool opaque = command->type >= COMMAND_GRAPH;
    command->after = hazards->after;
    command->fenced = opaque || queue->unfenced > queue->device->finished[queue->index];
    queue->unfenced = opaque ? queue->recorded + 1 : 0;
    if (command->fenced)
        barriers_fence(&queue->barriers, queue->recorded);
    command->plain.barrier =
        barriers_place(&queue->barriers, hazards, command_stage(command->type));
}

hal_status queue_record(hal_queue *queue, enum command_type type, const struct touch *touches,
                        uint32_t touch_count, size_t argument_size, struct command **command)
{
    struct hazards hazards;
    TRY(clear_the_way(queue, touches, touch_count, &hazards));
    *command = queue_command(queue, queue->recorded + 1);
    TRY(command_prepare(*command, type, argument_size));
    order(queue, *command, &hazards);
    queue->recorded++;
    for (uint32_t i = 0; i < touch_count; i++)
        uses_add(&touches[i].root->uses, &touches[i], &hazards, command_stage(type));
    return HAL_OK;
}
