/* Dispatches whose group counts lie in a buffer. These need the device's lock. */
#ifndef HAL_CORE_INDIRECT_H
#define HAL_CORE_INDIRECT_H

#include <hal/base.h>

/* What indirect.comp writes to staging memory. */
struct guarded_groups {
    uint32_t checked[3];
    uint32_t seen[3];
};

/* Says whether the counts are allowed, and else keeps them for indirect_report(). */
bool indirect_allow(hal_queue *queue, const uint32_t groups[3]);

/* Fails, once, if one of the queue's indirect dispatches did not run. */
hal_status indirect_report(hal_queue *queue);

#endif
