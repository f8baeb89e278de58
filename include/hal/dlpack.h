/* Sharing memory with array libraries, through DLPack. */
#ifndef HAL_DLPACK_H
#define HAL_DLPACK_H

#include <dlpack/dlpack.h>
#include <hal/hal.h>

#define HAL_MAX_DIMENSIONS 64

/* Waits for the work on a buffer, and describes its first bytes as a row-major tensor. That keeps
 * the buffer alive until its deleter is called. Its user must wait for later commands. */
HAL_API hal_status hal_dlpack_export(hal_buffer *buffer, DLDataType type, const int64_t *shape,
                                     int32_t dimension_count, DLManagedTensor **tensor);

/* Wraps a tensor that lies on this device, and is row-major without gaps. Its producer's work on it
 * must have finished. On success the buffer owns the tensor: see hal_buffer_wrap(). */
HAL_API hal_status hal_dlpack_import(hal_device *device, DLManagedTensor *tensor,
                                     hal_buffer **buffer);

#endif
