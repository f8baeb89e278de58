#ifndef HAL_CORE_GRAPH_H
#define HAL_CORE_GRAPH_H

#include "plan.h"

struct hal_graph {
    hal_device *device;
    hal_graph *next;
    bool busy; /* a call on it is waiting, and other threads' calls wait for that one */
    struct node **nodes;
    uint32_t node_count;
    uint32_t node_capacity;

    bool planned;
    struct plan plan;
    XXH128_hash_t shape; /* of `plan.native` */
    /* The commands whose arguments `plan.native` lacks. */
    uint32_t first_changed;
    uint32_t end_changed;
    uint64_t last_use[HAL_MAX_QUEUES];
    struct outdated *outdated;
    char label[];
};

/* Destroys the released graphs that the device has finished with. Needs the lock. */
void graphs_collect(hal_device *device);

#endif
