/* Buffers over the program's own native memory. Each is a view of a hidden root, which spans the
 * whole native allocation, so wrappers that overlap have hazards like any two views. */
#ifndef HAL_CORE_WRAP_H
#define HAL_CORE_WRAP_H

#include <hal/native.h>

/* What is owed to the owner of wrapped memory. */
struct loan;

struct loans {
    struct loan *first; /* of released wrappers, oldest first */
    struct loan *last;
};

hal_status wrap_memory(hal_device *device, const char *api, const hal_native_memory *native,
                       hal_release_callback release, void *user, hal_buffer **buffer);

/* Takes over a released wrapper's hold on its root. Needs the device's lock. */
void loan_end(struct loan *loan);

/* Gives back what the device has finished with. Needs the lock, and may let go of it meanwhile. */
void loans_return(hal_device *device);

#endif
