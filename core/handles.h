/* Buffer handles come from slabs that last as long as the device. So making one is quick, the live
 * ones can be listed without a list, and a handle that was released can be recognized. */
#ifndef HAL_CORE_HANDLES_H
#define HAL_CORE_HANDLES_H

#include <hal/base.h>

/* A queue of buffers, linked through their `next`. */
struct buffer_fifo {
    hal_buffer *first;
    hal_buffer *last;
};

struct handles {
    struct handle_slab *slabs;
    struct buffer_fifo unused;
    size_t unused_count;
};

void buffer_fifo_push(struct buffer_fifo *fifo, hal_buffer *buffer);
hal_buffer *buffer_fifo_pop(struct buffer_fifo *fifo);

/* NULL without host memory. Only the handle's `uses` are valid, and they are empty. */
hal_buffer *handles_take(struct handles *handles);
void handles_give_back(struct handles *handles, hal_buffer *buffer);
void handles_destroy(struct handles *handles);

struct handle_cursor {
    struct handle_slab *slab;
    size_t index;
};

/* Steps through the buffers that the program, a view or a mapping holds. NULL after the last. */
hal_buffer *handles_next_alive(struct handle_cursor *cursor);

#define FOR_EACH_BUFFER(buffer, device)                                                            \
    for (struct handle_cursor cursor_ = {(device)->handles.slabs, 0};                              \
         ((buffer) = handles_next_alive(&cursor_));)

#endif
