/* Large transfers, in chunks on several threads. Both calls need the device's lock and a claim on
 * the touch, and let go of the lock meanwhile. The touch writes in an upload. */
#ifndef HAL_CORE_BULK_H
#define HAL_CORE_BULK_H

#include "hazards.h"
#include "util.h"

/* A chunk is large enough to hide its submission, and small enough to start the link early. */
#define MIN_CHUNK (256 * KIB)
#define MAX_CHUNK (2 * MIB)

/* Through staging memory. An upload may still be on its way afterwards. */
hal_status bulk_stage(hal_queue *queue, const struct touch *touch, char *data);

/* For a block that the host reaches, and that no command is using. */
void bulk_copy(hal_device *device, const struct touch *touch, char *data);

#endif
