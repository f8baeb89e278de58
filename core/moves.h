/* Copies and fills. All of these need the device's lock. */
#ifndef HAL_CORE_MOVES_H
#define HAL_CORE_MOVES_H

#include "buffer.h"

/* Checks `from` and the overlap, given a checked range of `to`. `to` is the first touch. */
hal_status copy_touches(const hal_buffer *to, uint64_t to_offset, const hal_buffer *from,
                        uint64_t from_offset, uint64_t size, struct touch touches[2]);

/* Plugins fill whole words, so a fill's ragged ends are uploaded. Any part may be empty. */
#define FILL_PART_COUNT 3
struct fill_part {
    struct touch touch;
    uint32_t pattern;
    bool whole_words;
};

void fill_split(const struct touch *touch, uint32_t pattern,
                struct fill_part parts[FILL_PART_COUNT]);

/* hal_queue_copy() and hal_queue_fill(). May wait. */
hal_status queue_copy(hal_queue *queue, hal_buffer *to, uint64_t to_offset, hal_buffer *from,
                      uint64_t from_offset, uint64_t size);
hal_status queue_fill(hal_queue *queue, hal_buffer *buffer, uint64_t offset, uint64_t size,
                      uint32_t pattern);

#endif
