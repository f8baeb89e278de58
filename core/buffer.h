#ifndef HAL_CORE_BUFFER_H
#define HAL_CORE_BUFFER_H

#include "device.h"

/* What only some buffers need is kept apart, so that a handle fits in two cache lines. */
struct host_access {
    struct mapping *mappings;
    uint64_t *atom_hashes; /* see coherence.c */
};

struct hal_buffer {
    alignas(128) hal_device *device;
    hal_buffer *root; /* the buffer that owns the memory: itself, unless this is a view */
    hal_buffer *parent;
    uint64_t offset; /* in the block */
    uint64_t size;
    uint32_t references; /* by the program */
    uint32_t holds;      /* by views, mappings and graphs */
    hal_buffer *next;    /* once released */

    /* Of a root. */
    struct uses uses;
    struct allocation allocation;
    struct host_access *host;
    union {
        hal_budget *budget;
        struct loan *loan; /* not of a root, but of a view: set if that is a wrapper */
    };
    char *label;
};

static inline const char *buffer_label(const hal_buffer *buffer)
{
    return buffer->root->label ? buffer->root->label : "unlabelled";
}

static inline const hal_block *buffer_block(const hal_buffer *buffer)
{
    return &buffer->root->allocation.block->native;
}

static inline bool is_foreign(const hal_buffer *buffer)
{
    return buffer->root->allocation.block->pool == &buffer->device->pools[FOREIGN_POOL];
}

static inline struct extent buffer_extent(const hal_buffer *buffer, uint64_t offset, uint64_t size)
{
    uint64_t begin = buffer->offset + offset;
    return size ? (struct extent){begin, begin + size} : NO_BYTES;
}

static inline hal_span buffer_span(const hal_buffer *buffer, uint64_t offset, uint64_t size)
{
    return (hal_span){buffer_block(buffer), buffer->offset + offset, size};
}

static inline struct touch buffer_touch(const hal_buffer *buffer, uint64_t offset, uint64_t size,
                                        bool writes)
{
    return (struct touch){.root = buffer->root,
                          .extent = buffer_extent(buffer, offset, size),
                          .writes = writes && size > 0};
}

static inline hal_span touch_span(const struct touch *touch)
{
    return (hal_span){buffer_block(touch->root), touch->extent.begin,
                      touch->extent.end - touch->extent.begin};
}

/* Checks that the buffer is alive and belongs to the device, and that it holds the range. */
hal_status buffer_check(const hal_device *device, const hal_buffer *buffer, uint64_t offset,
                        uint64_t size);

/* Makes a root that nothing holds yet. It takes the allocation over, even when it fails. */
hal_status buffer_make_root(hal_device *device, const struct allocation *allocation, uint64_t size,
                            hal_buffer **root);
hal_status buffer_make_view(hal_buffer *parent, uint64_t offset, uint64_t size, hal_buffer **view);

/* Drop one of its `references`, but not the device's that goes with it; or one of its `holds`. */
void buffer_drop_reference(hal_buffer *buffer);
void buffer_drop_hold(hal_buffer *buffer);

/* Frees the released buffers that no longer wait for this queue. */
void buffers_retire(hal_queue *queue);

#endif
