#include "indirect.h"

#include "buffer.h"
#include "dispatch.h"
#include "indirect_comp.h"
#include "queue.h"
#include "transfer.h"

#define COUNTS_SIZE (3 * sizeof(uint32_t))

bool indirect_allow(hal_queue *queue, const uint32_t groups[3])
{
    if (grid_check(&queue->device->info.limits, groups) == HAL_OK)
        return true;
    memcpy(queue->refused_groups, groups, COUNTS_SIZE);
    return false;
}

hal_status indirect_report(hal_queue *queue)
{
    hal_status status = grid_check(&queue->device->info.limits, queue->refused_groups);
    if (status != HAL_OK) {
        error_prepend("an indirect dispatch did not run: ");
        memset(queue->refused_groups, 0, COUNTS_SIZE);
    }
    return status;
}

/* May wait, to compile it. */
static hal_status prepare_guard(hal_device *device)
{
    if (device->guard)
        return HAL_OK;
    hal_pipeline *guard;
    device_unlock(device);
    hal_status status = pipeline_build(
        device, &(hal_pipeline_desc){.code = indirect_comp, .label = "indirect counts"}, &guard);
    device_lock(device);
    TRY(device_check(device, status));
    /* Only the hold keeps it, so one that lost a race with another thread is collected. */
    pipeline_retire(guard);
    if (!device->guard) {
        device->guard = guard;
        guard->holds++;
    }
    return HAL_OK;
}

static hal_status record_guard(hal_queue *queue, const hal_buffer *counts, uint64_t offset,
                               hal_span result)
{
    const hal_limits *limits = &queue->device->info.limits;
    hal_span given = buffer_span(counts, offset, COUNTS_SIZE);
    uint32_t lead = (uint32_t)(given.offset % limits->binding_alignment);
    const uint32_t *most = limits->max_group_count;
    uint32_t push[] = {most[0], most[1], most[2], lead / 4};

    struct bound bound;
    bound.count = 2;
    bound.touches[0] = buffer_touch(counts, offset, COUNTS_SIZE, false);
    bound.spans[0] = (hal_span){given.block, given.offset - lead, given.size + lead};
    bound.spans[1] = result;
    return dispatch_record(queue, COMMAND_DISPATCH,
                           &(hal_dispatch_desc){.pipeline = queue->device->guard, .push = push},
                           &bound, 1, (uint32_t[]){1, 1, 1});
}

static hal_status dispatch_natively(hal_queue *queue, const hal_dispatch_desc *desc,
                                    const struct bound *bound, const hal_buffer *counts,
                                    uint64_t offset)
{
    struct staged *staged;
    TRY(prepare_guard(queue->device));
    TRY(staging_acquire(queue->device, sizeof(struct guarded_groups), &staged));
    hal_span result = staged_span(staged);
    hal_status status = record_guard(queue, counts, offset, result);
    if (status != HAL_OK) {
        staging_release(staged);
        return status;
    }
    status =
        dispatch_record(queue, COMMAND_INDIRECT, desc, bound, bound->count, (uint32_t[]){1, 1, 1});
    if (status == HAL_OK)
        queue_command(queue, queue->recorded)->groups =
            (hal_span){result.block, result.offset, COUNTS_SIZE};
    staged->command = queue->recorded;
    staged->holds_groups = status == HAL_OK;
    staging_hand_over(queue, staged, nullptr);
    return status;
}

static hal_status dispatch_indirect(hal_queue *queue, const hal_dispatch_desc *desc,
                                    hal_buffer *counts, uint64_t offset)
{
    hal_device *device = queue->device;
    struct bound bound;
    TRY(dispatch_bind(device, desc, &bound));
    TRY(buffer_check(device, counts, offset, COUNTS_SIZE));
    REQUIRE((counts->offset + offset) % 4 == 0,
            "the counts at offset %" PRIu64 " of buffer \"%s\" need an alignment of 4 bytes",
            offset, buffer_label(counts));
    TRY(device_usable(device));
    if (device->info.features & HAL_FEATURE_NATIVE_INDIRECT)
        return dispatch_natively(queue, desc, &bound, counts, offset);

    uint32_t groups[3];
    TRY(transfer_read(queue, counts, offset, groups, sizeof groups));
    if (!indirect_allow(queue, groups) || grid_is_empty(groups))
        return HAL_OK;
    return dispatch_record(queue, COMMAND_DISPATCH, desc, &bound, bound.count, groups);
}

hal_status hal_queue_dispatch_indirect(hal_queue *queue, const hal_dispatch_desc *desc,
                                       hal_buffer *counts, uint64_t offset)
{
    return REPORT(queue ? LOCKED(queue->device, dispatch_indirect(queue, desc, counts, offset))
                        : FAIL_NULL(queue));
}
