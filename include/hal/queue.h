/* Commands. Results are as if they ran in the order of the calls: libhal finds the hazards, so
 * there are no barriers to write. Commands may be held back to form a batch, but whatever depends
 * on one sends it on. A command of 0 bytes or 0 groups is checked, and does nothing. */
#ifndef HAL_QUEUE_H
#define HAL_QUEUE_H

#include <hal/base.h>

typedef struct hal_range {
    uint64_t offset; /* a multiple of the device's binding alignment */
    uint64_t size;   /* default: the rest of the buffer */
} hal_range;

typedef struct hal_buffer_use {
    hal_buffer *buffer;
    hal_access access; /* default: reading and writing */
} hal_buffer_use;

typedef struct hal_dispatch_desc {
    hal_pipeline *pipeline;
    hal_buffer *const *buffers; /* by slot; one that the kernel does not use may be NULL */
    const hal_range *ranges;    /* by slot; default: whole buffers */
    const void *push;
    const hal_buffer_use *reached; /* buffers that the kernel reaches through pointers */
    uint64_t push_size;            /* bytes past what the kernel takes are passed over */
    uint32_t buffer_count;
    uint32_t reached_count; /* at most HAL_MAX_SLOTS */
    uint64_t reserved[3];
} hal_dispatch_desc;

/* Runs x * y * z groups on the device's default queue, and waits for them. */
HAL_API hal_status hal_dispatch(hal_device *device, const hal_dispatch_desc *desc, uint32_t x,
                                uint32_t y, uint32_t z);

/* The default queue, which the blocking calls use too. It belongs to the device. */
HAL_API hal_queue *hal_device_queue(hal_device *device);

/* Makes a queue, whose work may run beside that of the others. Hazards between queues are found as
 * within one. Past 31 at a time, they take turns. A release starts what was held back. */
HAL_API hal_status hal_queue_create(hal_device *device, hal_queue **queue);
HAL_API void hal_queue_release(hal_queue *queue);

/* The push bytes may be reused as soon as this returns. */
HAL_API hal_status hal_queue_dispatch(hal_queue *queue, const hal_dispatch_desc *desc, uint32_t x,
                                      uint32_t y, uint32_t z);

/* Takes x, y and z from three uint32_t at `offset` of `counts`, a multiple of 4. Without
 * HAL_FEATURE_NATIVE_INDIRECT, it waits for them. Counts past the device's limit run nothing, and
 * the queue's next wait gives HAL_ERROR_LIMIT. */
HAL_API hal_status hal_queue_dispatch_indirect(hal_queue *queue, const hal_dispatch_desc *desc,
                                               hal_buffer *counts, uint64_t offset);

/* `data` may be reused as soon as this returns, so a large upload takes about as long as copying
 * it does, and may have to wait for earlier work. */
HAL_API hal_status hal_queue_upload(hal_queue *queue, hal_buffer *buffer, uint64_t offset,
                                    const void *data, uint64_t size);

/* `data` is ready once a wait has returned or a later event is done, and must stay valid until
 * then. Staging memory is bounded, so a download of more than 1 MiB waits for its data: to overlap
 * a large one with host work, copy into a HAL_MEMORY_HOST buffer. */
HAL_API hal_status hal_queue_download(hal_queue *queue, hal_buffer *buffer, uint64_t offset,
                                      void *data, uint64_t size);

/* Ranges that overlap are refused. */
HAL_API hal_status hal_queue_copy(hal_queue *queue, hal_buffer *to, uint64_t to_offset,
                                  hal_buffer *from, uint64_t from_offset, uint64_t size);

/* Repeats the four bytes of `pattern`, in memory order, from `offset` on. The last repeat may be
 * cut short. */
HAL_API hal_status hal_queue_fill(hal_queue *queue, hal_buffer *buffer, uint64_t offset,
                                  uint64_t size, uint32_t pattern);

/* Starts whatever was held back, and does not wait for it. */
HAL_API hal_status hal_queue_flush(hal_queue *queue);

/* Wait for all earlier work of one queue, or of every queue. They poll briefly, then sleep. */
HAL_API hal_status hal_queue_wait(hal_queue *queue);
HAL_API hal_status hal_device_wait(hal_device *device);

#endif
