/* Copies between any two devices, by way of the host. */
#include "buffer.h"
#include "mapping.h"
#include "moves.h"
#include "queue.h"
#include "timeline.h"
#include "transfer.h"

/* Large enough for the copy threads. One device takes a piece while the other gives the next. */
#define PIECE_SIZE (32 * MIB)

static hal_status check_side(hal_buffer *buffer, uint64_t offset, uint64_t size, bool writes)
{
    TRY(buffer_check(buffer->device, buffer, offset, size));
    struct touch touch = buffer_touch(buffer, offset, size, writes);
    TRY(mappings_allow(&touch));
    return device_usable(buffer->device);
}

static hal_status bounce(hal_buffer *to, uint64_t to_offset, hal_buffer *from, uint64_t from_offset,
                         uint64_t size, void *piece)
{
    for (uint64_t done = 0; done < size; done += PIECE_SIZE) {
        uint64_t part = min_u64(PIECE_SIZE, size - done);
        TRY(LOCKED(from->device,
                   transfer_read(from->device->queues[0], from, from_offset + done, piece, part)));
        TRY(transfer_upload(to->device->queues[0], to, to_offset + done, piece, part));
    }
    return HAL_OK;
}

static hal_status copy(hal_buffer *to, uint64_t to_offset, hal_buffer *from, uint64_t from_offset,
                       uint64_t size)
{
    REQUIRE_POINTER(to);
    REQUIRE_POINTER(from);
    hal_queue *queue = to->device->queues[0];
    if (to->device == from->device) {
        TRY(LOCKED(to->device, queue_copy(queue, to, to_offset, from, from_offset, size)));
    } else {
        TRY(LOCKED(to->device, check_side(to, to_offset, size, true)));
        TRY(LOCKED(from->device, check_side(from, from_offset, size, false)));
        void *piece = malloc(min_u64(size, PIECE_SIZE) + 1);
        if (!piece)
            return FAIL_NO_MEMORY();
        hal_status status = bounce(to, to_offset, from, from_offset, size, piece);
        free(piece);
        TRY(status);
    }
    return LOCKED(to->device,
                  queue_end_wait(queue, queue_wait_for_command(queue, queue->recorded)));
}

hal_status hal_copy(hal_buffer *to, uint64_t to_offset, hal_buffer *from, uint64_t from_offset,
                    uint64_t size)
{
    return REPORT(copy(to, to_offset, from, from_offset, size));
}
