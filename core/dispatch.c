#include "dispatch.h"

#include "buffer.h"
#include "timeline.h"

hal_status grid_check(const hal_limits *limits, const uint32_t groups[3])
{
    for (int axis = 0; axis < 3; axis++)
        if (groups[axis] > limits->max_group_count[axis])
            return FAIL(HAL_ERROR_LIMIT, "%u groups along %c are past max_group_count[%d], %u",
                        groups[axis], 'x' + axis, axis, limits->max_group_count[axis]);
    return HAL_OK;
}

hal_status push_check(const hal_pipeline *pipeline, const void *push, uint64_t size)
{
    REQUIRE(size >= pipeline->info.push_size,
            "too few push bytes: the kernel takes %u, and push_size is %" PRIu64,
            pipeline->info.push_size, size);
    REQUIRE(push || !size, "push is NULL");
    return HAL_OK;
}

static hal_status check_description(const hal_device *device, const hal_dispatch_desc *desc)
{
    const hal_pipeline_info *info = &desc->pipeline->info;
    REQUIRE(desc->pipeline->device == device, "it belongs to another device");
    REQUIRE_ZERO_TAIL(desc);
    REQUIRE(desc->buffer_count >= info->slot_count,
            "too few buffers: the kernel takes %u, and buffer_count is %u", info->slot_count,
            desc->buffer_count);
    REQUIRE(desc->buffers || !desc->buffer_count, "buffers is NULL");
    TRY(push_check(desc->pipeline, desc->push, desc->push_size));
    REQUIRE(desc->reached || !desc->reached_count, "reached is NULL");
    if (desc->reached_count > HAL_MAX_SLOTS)
        return FAIL(HAL_ERROR_LIMIT, "reached_count is %u, past the limit of %d",
                    desc->reached_count, HAL_MAX_SLOTS);
    return HAL_OK;
}

static hal_status bind(const hal_dispatch_desc *desc, const struct binding *binding,
                       struct touch *touch, hal_span *span)
{
    const hal_pipeline *pipeline = desc->pipeline;
    hal_buffer *buffer = desc->buffers[binding->slot];
    hal_range range = desc->ranges ? desc->ranges[binding->slot] : (hal_range){};
    REQUIRE(buffer, "the kernel uses it, but its buffer is NULL");
    TRY(buffer_check(pipeline->device, buffer, range.offset, range.size));
    if (range.size == 0)
        range.size = buffer->size - range.offset;

    *span = buffer_span(buffer, range.offset, range.size);
    *touch = buffer_touch(buffer, range.offset, range.size, binding->writes);
    REQUIRE((span->offset & (pipeline->binding_alignment - 1)) == 0,
            "offset %" PRIu64
            " in buffer \"%s\" cannot be bound: it needs an alignment of %u bytes",
            span->offset - buffer->root->offset, buffer_label(buffer), pipeline->binding_alignment);
    if (range.size > binding->max_size)
        return FAIL(HAL_ERROR_LIMIT,
                    "%" PRIu64 " bytes of buffer \"%s\" are past %s, %" PRIu64 ": bind a range",
                    range.size, buffer_label(buffer),
                    binding->uniform ? "max_uniform_size" : "max_binding_size", binding->max_size);
    return HAL_OK;
}

hal_status dispatch_reach(const hal_device *device, const hal_buffer_use *use, struct touch *touch)
{
    TRY(buffer_check(device, use->buffer, 0, 0));
    REQUIRE((unsigned)use->access <= HAL_ACCESS_READ_WRITE, "unknown access %d", use->access);
    *touch = buffer_touch(use->buffer, 0, use->buffer->size, use->access != HAL_ACCESS_READ);
    return HAL_OK;
}

static hal_status bind_all(const hal_device *device, const hal_dispatch_desc *desc,
                           struct bound *bound)
{
    const hal_pipeline *pipeline = desc->pipeline;
    TRY(check_description(device, desc));
    uint32_t count = 0;
    for (; count < pipeline->binding_count; count++) {
        const struct binding *binding = &pipeline->bindings[count];
        hal_status status = bind(desc, binding, &bound->touches[count], &bound->spans[count]);
        if (status != HAL_OK) {
            error_prepend("slot %u: ", binding->slot);
            return status;
        }
    }
    for (uint32_t i = 0; i < desc->reached_count; i++, count++) {
        const hal_buffer_use *use = &desc->reached[i];
        TRY(dispatch_reach(device, use, &bound->touches[count]));
        bound->spans[count] = buffer_span(use->buffer, 0, use->buffer->size);
    }
    bound->count = count;
    return HAL_OK;
}

static hal_status naming(const hal_pipeline *pipeline, hal_status status)
{
    if (status != HAL_OK)
        error_prepend("pipeline \"%s\": ", pipeline->label);
    return status;
}

hal_status dispatch_bind(const hal_device *device, const hal_dispatch_desc *desc,
                         struct bound *bound)
{
    REQUIRE_POINTER(desc);
    REQUIRE(desc->pipeline, "pipeline is NULL");
    return naming(desc->pipeline, bind_all(device, desc, bound));
}

void dispatch_set_push(struct command *command, const hal_pipeline *pipeline, const void *push)
{
    size_t per_binding =
        pipeline->passes_offsets * sizeof(uint64_t) + pipeline->passes_sizes * sizeof(uint32_t);
    if (pipeline->info.push_size)
        memcpy((char *)command->plain.launch.constants + pipeline->binding_count * per_binding,
               push, pipeline->info.push_size);
}

/* Writes what comes before the push bytes in the layout that <hal/plugin.h> describes. */
static void write_ranges(const hal_pipeline *pipeline, hal_span *spans, char *constants)
{
    uint32_t count = pipeline->binding_count;
    if (pipeline->constants_size)
        memset(constants + round_up(pipeline->constants_size, 8) - 8, 0, 8);
    if (pipeline->passes_offsets) {
        for (uint32_t i = 0; i < count; i++, constants += sizeof(uint64_t))
            memcpy(constants, &spans[i].offset, sizeof(uint64_t));
    }
    if (pipeline->passes_sizes) {
        for (uint32_t i = 0; i < count; i++, constants += sizeof(uint32_t))
            memcpy(constants, &(uint32_t){(uint32_t)spans[i].size}, sizeof(uint32_t));
    }
    for (uint32_t i = 0; i < count && pipeline->passes_offsets; i++)
        spans[i] = (hal_span){spans[i].block, 0, spans[i].block->size};
}

void dispatch_lay_out(struct command *command, const hal_pipeline *pipeline,
                      const struct bound *bound, const void *push, const uint32_t groups[3])
{
    hal_span *spans = command->arguments;
    for (uint32_t i = 0; i < bound->count; i++)
        spans[i] = bound->spans[i];
    write_ranges(pipeline, spans, (char *)(spans + bound->count));
    command->label = pipeline->label;
    command->portable = pipeline->portable;
    command->plain.launch = (hal_launch){
        .kernel = pipeline->kernel,
        .parameters = pipeline->parameters,
        .buffers = spans,
        .reached = spans + pipeline->binding_count,
        .constants = spans + bound->count,
        .parameter_count = pipeline->parameter_count,
        .buffer_count = pipeline->binding_count,
        .reached_count = bound->count - pipeline->binding_count,
        .constants_size = pipeline->constants_size,
        .groups = {groups[0], groups[1], groups[2]},
    };
    dispatch_set_push(command, pipeline, push);
}

hal_status dispatch_record(hal_queue *queue, enum command_type type, const hal_dispatch_desc *desc,
                           const struct bound *bound, uint32_t touch_count,
                           const uint32_t groups[3])
{
    hal_pipeline *pipeline = desc->pipeline;
    if (queue->device->download_count)
        TRY(staging_settle(queue->device, desc->push, pipeline->info.push_size, nullptr));
    struct command *command;
    TRY(naming(pipeline, queue_record(queue, type, bound->touches, touch_count,
                                      dispatch_argument_size(pipeline, bound), &command)));
    dispatch_lay_out(command, pipeline, bound, desc->push, groups);
    pipeline->last_use[queue->index] = queue->recorded;
    return HAL_OK;
}

static hal_status dispatch_locked(hal_queue *queue, const hal_dispatch_desc *desc,
                                  const uint32_t groups[3], bool blocking)
{
    struct bound bound;
    TRY(dispatch_bind(queue->device, desc, &bound));
    TRY(naming(desc->pipeline, grid_check(&queue->device->info.limits, groups)));
    TRY(grid_is_empty(groups)
            ? device_usable(queue->device)
            : dispatch_record(queue, COMMAND_DISPATCH, desc, &bound, bound.count, groups));
    return blocking ? queue_end_wait(queue, queue_wait_for_command(queue, queue->recorded))
                    : HAL_OK;
}

static hal_status dispatch(hal_queue *queue, const hal_dispatch_desc *desc,
                           const uint32_t groups[3], bool blocking)
{
    return LOCKED(queue->device, dispatch_locked(queue, desc, groups, blocking));
}

hal_status hal_queue_dispatch(hal_queue *queue, const hal_dispatch_desc *desc, uint32_t x,
                              uint32_t y, uint32_t z)
{
    return REPORT(queue ? dispatch(queue, desc, (uint32_t[]){x, y, z}, false) : FAIL_NULL(queue));
}

hal_status hal_dispatch(hal_device *device, const hal_dispatch_desc *desc, uint32_t x, uint32_t y,
                        uint32_t z)
{
    return REPORT(device ? dispatch(device->queues[0], desc, (uint32_t[]){x, y, z}, true)
                         : FAIL_NULL(device));
}
