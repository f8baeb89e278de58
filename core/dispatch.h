/* Checking a dispatch, and laying out its arguments. All of these need the device's lock. */
#ifndef HAL_CORE_DISPATCH_H
#define HAL_CORE_DISPATCH_H

#include "command.h"
#include "pipeline.h"

/* A dispatch's buffer parameters, then the buffers that it reaches. */
struct bound {
    uint32_t count;
    struct touch touches[2 * HAL_MAX_SLOTS];
    hal_span spans[2 * HAL_MAX_SLOTS];
};

hal_status grid_check(const hal_limits *limits, const uint32_t groups[3]);
hal_status push_check(const hal_pipeline *pipeline, const void *push, uint64_t size);

static inline bool grid_is_empty(const uint32_t groups[3])
{
    return !groups[0] || !groups[1] || !groups[2];
}

hal_status dispatch_reach(const hal_device *device, const hal_buffer_use *use, struct touch *touch);
hal_status dispatch_bind(const hal_device *device, const hal_dispatch_desc *desc,
                         struct bound *bound);

/* Never 0, so that the arguments have an address. */
static inline size_t dispatch_argument_size(const hal_pipeline *pipeline, const struct bound *bound)
{
    return bound->count * sizeof(hal_span) + round_up(pipeline->constants_size + 1, 8);
}

/* Fills in a command that has room for those arguments. */
void dispatch_lay_out(struct command *command, const hal_pipeline *pipeline,
                      const struct bound *bound, const void *push, const uint32_t groups[3]);
void dispatch_set_push(struct command *command, const hal_pipeline *pipeline, const void *push);

/* Records a dispatch, indirect or not. Only the first `touch_count` spans are buffers. May wait. */
hal_status dispatch_record(hal_queue *queue, enum command_type type, const hal_dispatch_desc *desc,
                           const struct bound *bound, uint32_t touch_count,
                           const uint32_t groups[3]);

#endif
