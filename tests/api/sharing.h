/* What the sharing tests need of each native API. All of it acts on the test's one device. */
#ifndef HAL_TESTS_API_SHARING_H
#define HAL_TESTS_API_SHARING_H

#include "fixture.h"

#define NATIVE_SIZE (4 * MIB)

struct native_api {
    /* Makes one allocation of NATIVE_SIZE bytes, which the next two act on. */
    void (*allocate)(hal_device *device);
    hal_status (*wrap)(hal_device *device, uint64_t offset, uint64_t size,
                       hal_release_callback release, void *user, hal_buffer **buffer);
    void (*free)(void);
    /* Puts a copy of all of `from` on the native queue, and does not wait. */
    void (*copy)(hal_queue *queue, hal_buffer *to, hal_buffer *from);
    /* Detaches the buffer, copies its bytes to the allocation's start, and frees it. */
    void (*drain)(hal_device *device, hal_buffer *buffer);
};

void check_sharing(hal_device *device, const struct native_api *api);

#endif
