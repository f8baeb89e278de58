/* Reaching host and managed buffers through a pointer, and steering where managed memory lies. */
#ifndef HAL_MAPPING_H
#define HAL_MAPPING_H

#include <hal/base.h>

typedef struct hal_mapping {
    void *data;
    uint64_t size;
} hal_mapping;

/* Waits for just the work that conflicts with this access to the range, and reserves the range:
 * until it is unmapped, a command or mapping that conflicts is refused with HAL_ERROR_MAPPED.
 * The mapping shows the range's current bytes, and keeps the buffer alive. Where memory is not
 * coherent, commands are kept from the whole atoms that the range touches. */
HAL_API hal_status hal_buffer_map(hal_buffer *buffer, uint64_t offset, uint64_t size,
                                  hal_access access, hal_mapping **mapping);

/* Hands what was written to the device, and ends the mapping even on failure. NULL is allowed. */
HAL_API hal_status hal_buffer_unmap(hal_mapping *mapping);

/* Gives a pointer to the whole buffer that lasts as long as the buffer does. It waits for nothing
 * and reserves nothing: the caller waits for work, flushes what it wrote, and invalidates before it
 * reads. Needs HAL_MEMORY_PERSISTENT. */
HAL_API hal_status hal_buffer_map_persistent(hal_buffer *buffer, void **data);

/* Make host writes visible to later commands, and finished commands' writes visible to the host.
 * Both take any byte range, and leave the bytes around it as they are on each side. */
HAL_API hal_status hal_buffer_flush(hal_buffer *buffer, uint64_t offset, uint64_t size);
HAL_API hal_status hal_buffer_invalidate(hal_buffer *buffer, uint64_t offset, uint64_t size);

typedef enum hal_advice {
    HAL_ADVICE_SET_READ_MOSTLY = 1,
    HAL_ADVICE_UNSET_READ_MOSTLY = 2,
    HAL_ADVICE_SET_PREFERRED_LOCATION = 3,
    HAL_ADVICE_UNSET_PREFERRED_LOCATION = 4,
    HAL_ADVICE_SET_ACCESSED_BY = 5,
    HAL_ADVICE_UNSET_ACCESSED_BY = 6,
} hal_advice;

/* As a location: the host, and not a device. */
#define HAL_HOST NULL

/* Tells the driver how a range of a managed buffer will be used. `location` is HAL_HOST or a device
 * of the buffer's backend. A hint never changes a result, and succeeds also where the device's
 * memory traits say that it has no effect. */
HAL_API hal_status hal_buffer_advise(hal_buffer *buffer, uint64_t offset, uint64_t size,
                                     hal_advice advice, hal_device *location);

/* Starts to move a range of a managed buffer to `location`, which is HAL_HOST or the queue's
 * device, after the queue's earlier work. It is a hint too. */
HAL_API hal_status hal_queue_prefetch(hal_queue *queue, hal_buffer *buffer, uint64_t offset,
                                      uint64_t size, hal_device *location);

#endif
