/* Buffers, views of them, and the blocking transfers. */
#ifndef HAL_BUFFER_H
#define HAL_BUFFER_H

#include <hal/base.h>
#include <hal/device.h>

enum hal_buffer_flag {
    HAL_BUFFER_ZEROED = 1 << 0,
    HAL_BUFFER_DEDICATED = 1 << 1, /* a native allocation of its own */
    /* Managed memory that starts out attached to the host (CU_MEM_ATTACH_HOST), and not globally.
     * Commands can use it all the same. Other backends have no such notion, and ignore this. */
    HAL_BUFFER_ATTACH_HOST = 1 << 2,
};

#define HAL_MAX_ALIGNMENT (UINT64_C(1) << 21)

typedef struct hal_buffer_desc {
    uint64_t size; /* may be 0 */
    hal_memory_kind kind;
    uint32_t flags;     /* hal_buffer_flag bits */
    uint64_t alignment; /* a power of two up to HAL_MAX_ALIGNMENT; never less than 256 is given */
    const char *label;  /* for messages and listings */
    const void *data;   /* `size` bytes to start with; default: undefined contents */
    hal_budget *budget; /* charged as well as the device's own */
    uint64_t reserved[6];
} hal_buffer_desc;

/* Makes a buffer. It waits only when it needs memory that the device is still using. */
HAL_API hal_status hal_buffer_create(hal_device *device, const hal_buffer_desc *desc,
                                     hal_buffer **buffer);

/* Makes a buffer of device memory with undefined contents. */
HAL_API hal_status hal_device_buffer(hal_device *device, uint64_t size, hal_buffer **buffer);

/* Makes a buffer of device memory that holds these bytes. Every later call sees them. */
HAL_API hal_status hal_upload(hal_device *device, const void *data, uint64_t size,
                              hal_buffer **buffer);

/* Reads the first min(size, the buffer's size) bytes, after all earlier work that writes them. */
HAL_API hal_status hal_download(hal_buffer *buffer, void *data, uint64_t size);

/* Copies between buffers of any two devices, or of one, and waits for that. */
HAL_API hal_status hal_copy(hal_buffer *to, uint64_t to_offset, hal_buffer *from,
                            uint64_t from_offset, uint64_t size);

/* Makes a buffer over a byte range of `parent`, which it keeps alive. Views may nest and overlap,
 * and work wherever a buffer works. Any offset is allowed, but only one that is a multiple of the
 * device's binding alignment can be bound. */
HAL_API hal_status hal_buffer_view(hal_buffer *parent, uint64_t offset, uint64_t size,
                                   hal_buffer **view);

/* Adds a reference, to be matched by a release, and returns `buffer`. */
HAL_API hal_buffer *hal_buffer_retain(hal_buffer *buffer);

/* Never waits for the device: memory that is still in use is reused once that work has finished. */
HAL_API void hal_buffer_release(hal_buffer *buffer);

/* In bytes; 0 for NULL. */
HAL_API uint64_t hal_buffer_size(const hal_buffer *buffer);

/* The handles and the label in here are borrowed from the buffer. */
typedef struct hal_buffer_info {
    uint64_t size;
    hal_device *device;
    hal_budget *budget; /* the named budget that the memory is charged to, or NULL */
    const char *label;  /* "" when there is none; a view has its parent's */
    hal_buffer *parent; /* NULL unless this is from hal_buffer_view() */
    uint64_t block;     /* numbers the native allocation that the buffer lies in, from 1 */
    uint64_t block_size;
    uint64_t block_offset;
    uint64_t address; /* of the first byte, for native kernels; 0 where the backend has none */
    hal_memory_kind kind;
    bool dedicated;  /* the block was made for this buffer, or for the one that it is a view of */
    bool only_owner; /* no other buffer or view that the program holds lies in the block */
    uint64_t reserved[6];
} hal_buffer_info;

HAL_API hal_status hal_buffer_query(const hal_buffer *buffer, hal_buffer_info *info);

/* count * size, or UINT64_MAX, which every call refuses, when that would overflow. */
static inline uint64_t hal_array_size(uint64_t count, uint64_t size)
{
    return size != 0 && count > UINT64_MAX / size ? UINT64_MAX : count * size;
}

/* The same calls in elements of a type. */
#define HAL_SIZE_OF(type, count) hal_array_size((uint64_t)(count), sizeof(type))
#define HAL_BUFFER_OF(device, type, count, buffer)                                                 \
    hal_device_buffer(device, HAL_SIZE_OF(type, count), buffer)
#define HAL_COUNT_OF(buffer, type) (hal_buffer_size(buffer) / sizeof(type))
#define HAL_SLICE_OF(parent, type, first, count, view)                                             \
    hal_buffer_view(parent, HAL_SIZE_OF(type, first), HAL_SIZE_OF(type, count), view)

#endif
