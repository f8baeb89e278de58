#ifndef HAL_CORE_MAPPING_H
#define HAL_CORE_MAPPING_H

#include "buffer.h"
#include "queue.h"

struct mapping {
    hal_mapping given;
    struct mapping *next;
    hal_buffer *root;
    struct extent extent;
    struct extent atoms; /* the extent, rounded outwards where memory is not coherent */
    hal_access access;
    bool ready; /* it is no longer waiting for the device */
};

static inline struct mapping *first_mapping(const hal_buffer *root)
{
    return root->host ? root->host->mappings : nullptr;
}

static inline bool mapping_may_write(const struct mapping *mapping)
{
    return mapping->ready && (mapping->access & HAL_ACCESS_WRITE);
}

/* Refuses a command that conflicts with a mapping. */
hal_status mappings_allow(const struct touch *touch);

#endif
