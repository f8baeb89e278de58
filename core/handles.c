#include "handles.h"

#include "buffer.h"

#define SLAB_HANDLES 255

/* A released handle rests until this many more were released, so that using it is caught. The
 * resting ones fit in the first-level cache. */
#define RESTING_HANDLES 64

struct handle_slab {
    hal_buffer buffers[SLAB_HANDLES];
    struct handle_slab *next;
};

void buffer_fifo_push(struct buffer_fifo *fifo, hal_buffer *buffer)
{
    buffer->next = nullptr;
    *(fifo->first ? &fifo->last->next : &fifo->first) = buffer;
    fifo->last = buffer;
}

hal_buffer *buffer_fifo_pop(struct buffer_fifo *fifo)
{
    hal_buffer *buffer = fifo->first;
    if (buffer)
        fifo->first = buffer->next;
    return buffer;
}

hal_buffer *handles_take(struct handles *handles)
{
    if (handles->unused_count <= RESTING_HANDLES) {
        struct handle_slab *slab = aligned_alloc(alignof(struct handle_slab), sizeof *slab);
        if (!slab)
            return nullptr;
        memset(slab, 0, sizeof *slab);
        slab->next = handles->slabs;
        handles->slabs = slab;
        /* Ahead of the resting ones. */
        if (!handles->unused.first)
            handles->unused.last = &slab->buffers[SLAB_HANDLES - 1];
        for (size_t i = SLAB_HANDLES; i-- > 0;) {
            slab->buffers[i].next = handles->unused.first;
            handles->unused.first = &slab->buffers[i];
        }
        handles->unused_count += SLAB_HANDLES;
    }
    handles->unused_count--;
    return buffer_fifo_pop(&handles->unused);
}

void handles_give_back(struct handles *handles, hal_buffer *buffer)
{
    buffer->uses.count = 0;
    buffer_fifo_push(&handles->unused, buffer);
    handles->unused_count++;
}

void handles_destroy(struct handles *handles)
{
    for (struct handle_slab *slab; (slab = handles->slabs);) {
        handles->slabs = slab->next;
        for (size_t i = 0; i < SLAB_HANDLES; i++)
            free(slab->buffers[i].uses.items);
        free(slab);
    }
}

hal_buffer *handles_next_alive(struct handle_cursor *cursor)
{
    for (; cursor->slab; cursor->slab = cursor->slab->next, cursor->index = 0) {
        while (cursor->index < SLAB_HANDLES) {
            hal_buffer *buffer = &cursor->slab->buffers[cursor->index++];
            if (buffer->references || buffer->holds)
                return buffer;
        }
    }
    return nullptr;
}
