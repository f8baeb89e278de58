/* What translated kernels can use. The core needs this to describe a device without loading the
 * compiler module. */
#ifndef HAL_COMPILER_TRANSLATOR_FEATURES_H
#define HAL_COMPILER_TRANSLATOR_FEATURES_H

#include "compiler.h"

/* `device->features` holds the hardware's part: f64, int64 and atomic_int64. */
static inline hal_features translator_features(enum compiler_format format,
                                               const hal_device_info *device)
{
    (void)format;
    return device->features | HAL_FEATURE_EXACT_BOUNDS;
}

#endif
