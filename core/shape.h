/* The shape of a sequence of commands: what each runs, and which it must follow. Sequences of one
 * shape can share a plugin's graph. */
#ifndef HAL_CORE_SHAPE_H
#define HAL_CORE_SHAPE_H

#include "command.h"

#include <xxhash.h>

struct sequence {
    const hal_command *const *commands; /* each is the `plain` of a struct command */
    uint32_t count;
};

XXH128_hash_t shape_hash(struct sequence sequence, uint64_t seed);

/* Has the plugin make a graph in which independent commands run side by side. */
hal_status shape_build(hal_device *device, struct sequence sequence, hal_plugin_graph **graph);

/* The same, in which each command follows the one before. That suits any hazards. */
hal_status shape_build_chain(hal_device *device, struct sequence sequence,
                             hal_plugin_graph **graph);

#endif
