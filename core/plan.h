/* A graph's nodes as commands, with the hazards among them worked out. Needs the device's lock. */
#ifndef HAL_CORE_PLAN_H
#define HAL_CORE_PLAN_H

#include "node.h"
#include "shape.h"

struct plan {
    struct command *commands;
    const hal_command **plain; /* by command */
    uint32_t command_count;
    uint32_t command_capacity;
    struct touch *touches; /* of all commands together */
    uint32_t touch_count;
    hal_plugin_graph *native; /* its owner's to make; without it, the core replays the commands */
};

/* Replaces all but `native`. After a failure the plan is good only for another try, or to free. */
hal_status plan_build(struct plan *plan, const hal_device *device, struct node *const *nodes,
                      uint32_t node_count);
void plan_free(struct plan *plan);

#endif
