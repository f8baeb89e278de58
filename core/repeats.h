/* Runs commands whose shape was seen before as a cached graph, with their own arguments. Only for
 * plugins with graph_update(). All of these need the device's lock. */
#ifndef HAL_CORE_REPEATS_H
#define HAL_CORE_REPEATS_H

#include <hal/plugin.h>

#define MAX_REPEATS 256
#define MAX_SIGHTINGS 512

struct repeats {
    uint64_t debt; /* what building graphs has cost and not yet saved, in launches */
    uint64_t launches;
    uint32_t count;
    uint32_t next_sighting;
    uint64_t keys[MAX_REPEATS]; /* half of each one's shape, for a quick search */
    struct repeat *cached[MAX_REPEATS];
    uint64_t sightings[MAX_SIGHTINGS];
};

/* Issues the next run of commands, up to `last`: as a graph, if that can be had. */
hal_status repeats_issue(hal_queue *queue, uint64_t last);

/* Where to end a full queue's batch. */
uint64_t repeats_cut(hal_queue *queue);

/* Destroys the finished graphs that name this kernel, or all of them for NULL. False if an
 * unfinished one is left. */
bool repeats_forget(hal_device *device, const hal_plugin_kernel *kernel);

#endif
