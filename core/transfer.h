#ifndef HAL_CORE_TRANSFER_H
#define HAL_CORE_TRANSFER_H

#include <hal/base.h>

/* hal_queue_upload(), for the core's own use. It takes the device's lock itself. */
hal_status transfer_upload(hal_queue *queue, hal_buffer *buffer, uint64_t offset, const void *data,
                           uint64_t size);

/* A download that waits for its data. It needs the device's lock. */
hal_status transfer_read(hal_queue *queue, hal_buffer *buffer, uint64_t offset, void *data,
                         uint64_t size);

#endif
