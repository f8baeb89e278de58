#include "timeline.h"

#include "buffer.h"
#include "indirect.h"

#include <sched.h>

/* Waking from a sleep can take 150 microseconds, which is little more than a hundredth of a wait
 * that outlasts the polling. On a CPU driver, polling would take a core from the work itself. */
#define GPU_POLLING_NS 10000000
#define CPU_POLLING_NS 20000

/* Without the plugin's own sleep, naps of this share of the time so far bound the overshoot. */
#define NAP_DIVISOR 64

/* A batch whose wait took no longer than this is expected to be as quick when it comes again. */
#define BRIEF_NS 100000

static void retire_commands(hal_queue *queue, uint64_t last)
{
    uint64_t *finished = &queue->device->finished[queue->index];
    *finished = max_u64(*finished, last);
    staging_retire(queue);
    buffers_retire(queue);
}

static void retire(hal_queue *queue, uint64_t value)
{
    if (value <= queue->finished_value)
        return;
    queue->finished_value = value;
    stamps_retire(queue);
    retire_commands(queue, queue->batches[value % HAL_MAX_IN_FLIGHT].last_command);
}

/* Runs without the lock. */
static hal_status block_until(hal_queue *queue, uint64_t value, uint64_t deadline)
{
    const hal_compute_device *plugin = &queue->device->plugin;
    bool on_cpu = queue->device->info.type == HAL_DEVICE_CPU;
    uint64_t polling_ns = on_cpu ? CPU_POLLING_NS : GPU_POLLING_NS;
    bool can_sleep = plugin->sleep && deadline == HAL_FOREVER;
    if (on_cpu && can_sleep)
        polling_ns = 0;

    for (uint64_t start = now_ns();; relax()) {
        if (!atomic_flag_test_and_set_explicit(&queue->polling, memory_order_acquire)) {
            bool finished = false;
            hal_status status = plugin->poll(queue->native, value, &finished);
            atomic_flag_clear_explicit(&queue->polling, memory_order_release);
            if (status != HAL_OK || finished)
                return status;
        }
        uint64_t now = now_ns(), elapsed = now - start;
        if (queue->device->lost)
            return device_refuse(queue->device);
        if (now >= deadline)
            return FAIL(HAL_ERROR_TIMEOUT, "the work has not finished yet");
        if (elapsed < polling_ns)
            continue;
        hal_status status = can_sleep ? plugin->sleep(queue->native, value) : HAL_ERROR_UNSUPPORTED;
        if (status != HAL_ERROR_UNSUPPORTED)
            return status;
        can_sleep = false;
        nap(min_u64(elapsed / NAP_DIVISOR, deadline - now));
    }
}

static hal_status wait_for_value(hal_queue *queue, uint64_t value, uint64_t deadline)
{
    hal_device *device = queue->device;
    uint32_t *waiters = &queue->batches[value % HAL_MAX_IN_FLIGHT].waiters;
    ++*waiters;
    device_unlock(device);
    hal_status status = block_until(queue, value, deadline);
    device_lock(device);
    --*waiters;
    TRY(device_check(device, status));
    TRY(device_usable(device));
    retire(queue, value);
    return device_usable(device);
}

static bool has_room_in_flight(const hal_queue *queue)
{
    return queue->flushed_value - queue->finished_value < HAL_MAX_IN_FLIGHT &&
           stamps_have_room(queue);
}

bool queue_has_free_batch(const hal_queue *queue)
{
    return has_room_in_flight(queue) &&
           queue->batches[(queue->flushed_value + 1) % HAL_MAX_IN_FLIGHT].waiters == 0;
}

static hal_status wait_for_free_batch(hal_queue *queue, uint64_t deadline)
{
    if (!has_room_in_flight(queue))
        return wait_for_value(queue, queue->finished_value + 1, deadline);
    /* The batch has finished, and a thread that waited for it is about to notice. */
    device_unlock(queue->device);
    sched_yield();
    device_lock(queue->device);
    return device_usable(queue->device);
}

hal_status queue_wait_for_free_batch(hal_queue *queue)
{
    return wait_for_free_batch(queue, HAL_FOREVER);
}

uint64_t queue_value_of(const hal_queue *queue, uint64_t command)
{
    if (command <= queue->device->finished[queue->index])
        return queue->finished_value;
    uint64_t value = queue->finished_value + 1;
    while (queue->batches[value % HAL_MAX_IN_FLIGHT].last_command < command)
        value++;
    return value;
}

hal_status queue_wait_until(hal_queue *queue, uint64_t command, uint64_t deadline)
{
    TRY(device_usable(queue->device));
    while (queue->flushed < command && !queue_has_free_batch(queue))
        TRY(wait_for_free_batch(queue, deadline));
    TRY(queue_flush(queue, command));
    uint64_t value = queue_value_of(queue, command);
    return value > queue->finished_value ? wait_for_value(queue, value, deadline) : HAL_OK;
}

/* Sums up the held commands, if they are plain and all that the queue has to do. Else 0. */
static uint64_t describe_brief_batch(hal_queue *queue, uint64_t last)
{
    if (!queue->device->plugin.finish || tracing || queue->finished_value < queue->flushed_value ||
        queue->issued != queue->device->finished[queue->index] || last <= queue->issued ||
        !queue_has_free_batch(queue))
        return 0;
    uint64_t sum = 1;
    for (uint64_t number = queue->issued + 1; number <= last; number++) {
        const struct command *command = queue_command(queue, number);
        const uint32_t *groups = command->plain.launch.groups;
        if (command->type > COMMAND_FILL)
            return 0;
        uint64_t size = command->type == COMMAND_DISPATCH
                            ? (uint64_t)groups[0] * groups[1] * groups[2]
                            : command->plain.transfer.to.size;
        sum = (sum * 1000003 + command_identity(command)) * 1000003 + size;
    }
    return sum;
}

static hal_status finish_at_once(hal_queue *queue, uint64_t last)
{
    hal_device *device = queue->device;
    device_unlock(device);
    hal_status status = device->plugin.finish(queue->native);
    device_lock(device);
    TRY(device_check(device, status));
    TRY(device_usable(device));
    queue->flushed = max_u64(queue->flushed, last);
    retire_commands(queue, last);
    return HAL_OK;
}

/* A driver's own wait is quicker than an event, but may spin for as long as it takes. So it is kept
 * for a batch that was brief the last time. */
hal_status queue_wait_for_command(hal_queue *queue, uint64_t command)
{
    uint64_t batch = describe_brief_batch(queue, command);
    if (!batch)
        return queue_wait_until(queue, command, HAL_FOREVER);
    uint64_t *known = &queue->brief_batches[batch % COUNT_OF(queue->brief_batches)];
    TRY(device_usable(queue->device));
    TRY(device_check(queue->device, queue_issue(queue, command)));
    uint64_t began = now_ns();
    TRY(*known == batch ? finish_at_once(queue, command)
                        : queue_wait_until(queue, command, HAL_FOREVER));
    *known = now_ns() - began < BRIEF_NS ? batch : 0;
    return HAL_OK;
}

static hal_status queue_poll(hal_queue *queue)
{
    hal_device *device = queue->device;
    for (bool finished = true; finished && queue->finished_value < queue->flushed_value;) {
        uint64_t value = queue->finished_value + 1;
        TRY(device_check(device, device->plugin.poll(queue->native, value, &finished)));
        if (finished)
            retire(queue, value);
    }
    return HAL_OK;
}

hal_status device_poll(hal_device *device)
{
    TRY(device_usable(device));
    for (unsigned i = 0; i < device->queue_count; i++)
        TRY(queue_poll(device->queues[i]));
    return HAL_OK;
}

void device_outlast_work(hal_device *device, uint64_t deadline)
{
    for (unsigned i = 0; i < device->queue_count && !device->lost; i++) {
        hal_queue *queue = device->queues[i];
        if (queue->finished_value < queue->flushed_value)
            device_check(device, block_until(queue, queue->flushed_value, deadline));
    }
}

bool device_is_idle(const hal_device *device)
{
    for (unsigned i = 0; i < device->queue_count; i++)
        if (device->finished[i] < device->queues[i]->issued)
            return false;
    return true;
}

/* Flushes every queue before it waits for any, so that they run side by side. */
static hal_status wait_for_commands(hal_device *device, const uint64_t *commands, unsigned count)
{
    for (unsigned i = 0; i < count; i++)
        TRY(queue_flush(device->queues[i], commands[i]));
    for (unsigned i = 0; i < count; i++)
        TRY(queue_wait_for_command(device->queues[i], commands[i]));
    return HAL_OK;
}

hal_status device_wait_all(hal_device *device)
{
    uint64_t commands[HAL_MAX_QUEUES];
    for (unsigned i = 0; i < device->queue_count; i++)
        commands[i] = device->queues[i]->recorded;
    return wait_for_commands(device, commands, device->queue_count);
}

hal_status device_wait_for_hazards(hal_device *device, struct uses *uses, struct extent extent,
                                   bool writes)
{
    struct hazards hazards;
    hazards_clear(&hazards, 0, 0);
    uses_find_hazards(uses, device->finished, extent, writes, &hazards);
    uint64_t commands[HAL_MAX_QUEUES];
    for (unsigned i = 0; i < device->queue_count; i++)
        commands[i] = hazards_latest(&hazards, i);
    return wait_for_commands(device, commands, device->queue_count);
}

hal_status device_wait_for_a_release(hal_device *device)
{
    for (unsigned i = 0; i < device->queue_count; i++) {
        hal_queue *queue = device->queues[i];
        if (queue->released.first)
            return queue_wait_for_command(queue,
                                          queue_last_use(queue, &queue->released.first->uses));
    }
    return HAL_OK;
}

hal_status queue_end_wait(hal_queue *queue, hal_status status)
{
    if (queue->device->loans.first)
        loans_return(queue->device);
    if (queue->device->has_garbage)
        device_collect_garbage(queue->device);
    return status == HAL_OK ? indirect_report(queue) : status;
}

hal_status hal_queue_wait(hal_queue *queue)
{
    if (!queue)
        return REPORT(FAIL_NULL(queue));
    return REPORT(LOCKED(queue->device,
                         queue_end_wait(queue, queue_wait_for_command(queue, queue->recorded))));
}

static hal_status wait_for_device(hal_device *device)
{
    hal_status status = device_wait_all(device);
    for (unsigned i = 0; i < device->queue_count; i++)
        status = queue_end_wait(device->queues[i], status);
    return status;
}

hal_status hal_device_wait(hal_device *device)
{
    return REPORT(device ? LOCKED(device, wait_for_device(device)) : FAIL_NULL(device));
}
