/* A call that takes several steps, and lets go of the device's lock between them, claims its range
 * meanwhile. Other threads' conflicting calls wait, so each call acts as a whole. */
#ifndef HAL_CORE_CLAIMS_H
#define HAL_CORE_CLAIMS_H

#include "device.h"

struct claim {
    struct claim *next;
    struct touch touch;
};

bool claims_conflict(const hal_device *device, const struct touch *touches, uint32_t count);

/* Returns once no claim conflicts with the touch. May wait. */
void claims_settle(hal_device *device, const struct touch *touch);

/* Marks the touch as claimed, unless a mapping forbids it. May wait. */
hal_status claim_begin(hal_device *device, struct claim *claim, struct touch *touch);

/* Passes `status` on. */
hal_status claim_end(hal_device *device, const struct claim *claim, hal_status status);

#endif
