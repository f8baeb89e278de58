/* What the program recorded in a graph. All of these need the device's lock. */
#ifndef HAL_CORE_NODE_H
#define HAL_CORE_NODE_H

#include "dispatch.h"

#define NO_COMMAND UINT32_MAX

struct node {
    enum command_type type; /* a dispatch, a copy or a fill */
    /* Points to the arrays below. A transfer has only buffers and ranges, and a size of 0 is 0. */
    hal_dispatch_desc desc;
    hal_buffer **buffers;
    void *push;
    uint32_t groups[3];
    uint32_t pattern;
    struct staged *pattern_bytes; /* for a fill's ragged ends */
    uint32_t command;             /* a dispatch's place in the plan */
};

/* Makes a checked copy of `given`, which holds its pipeline and buffers. May wait. */
hal_status node_create(hal_device *device, const struct node *given, struct node **made);

/* May wait. */
hal_status node_set_buffer(hal_device *device, struct node *node, uint32_t slot,
                           hal_buffer *buffer);

/* The buffers' own uses keep them for as long as launches need them. */
void node_drop_buffers(struct node *node);

/* Only after node_drop_buffers(), once every launch has finished. */
void node_destroy(struct node *node);

#endif
