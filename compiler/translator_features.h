/* What translated kernels can use. The core needs this to describe a device without loading the
 * compiler module. */
#ifndef HAL_COMPILER_TRANSLATOR_FEATURES_H
#define HAL_COMPILER_TRANSLATOR_FEATURES_H

#include "compiler.h"

/* Masks of invocations are 32 bits wide. */
#define TRANSLATOR_MAX_SUBGROUP_SIZE 32

/* `device->features` holds the hardware's part: f64, int64 and atomic_int64, and in OpenCL
 * denorm_preserve_f32 where the device has CL_FP_DENORM. */
static inline hal_features translator_features(enum compiler_format format,
                                               const hal_device_info *device)
{
    hal_features features =
        device->features | HAL_FEATURE_EXACT_BOUNDS | HAL_FEATURE_F16 | HAL_FEATURE_INT8 |
        HAL_FEATURE_INT16 | HAL_FEATURE_STORAGE_8BIT | HAL_FEATURE_STORAGE_16BIT |
        HAL_FEATURE_ATOMIC_F32_ADD | HAL_FEATURE_ATOMIC_F32_MIN_MAX | HAL_FEATURE_SUBGROUP_BASIC |
        HAL_FEATURE_SUBGROUP_VOTE | HAL_FEATURE_SUBGROUP_ARITHMETIC | HAL_FEATURE_SUBGROUP_BALLOT |
        HAL_FEATURE_SUBGROUP_SHUFFLE | HAL_FEATURE_SUBGROUP_SHUFFLE_RELATIVE |
        HAL_FEATURE_SUBGROUP_UNIFORM_CONTROL_FLOW | HAL_FEATURE_INTEGER_DOT_PRODUCT |
        HAL_FEATURE_MEMORY_MODEL | HAL_FEATURE_VARIABLE_POINTERS | HAL_FEATURE_SCALAR_LAYOUT |
        HAL_FEATURE_SHARED_INITIALIZER | HAL_FEATURE_SHARED_LAYOUT |
        HAL_FEATURE_DENORM_PRESERVE_F16 | HAL_FEATURE_INF_NAN_PRESERVE_F16 |
        HAL_FEATURE_INF_NAN_PRESERVE_F32 | HAL_FEATURE_ROUND_EVEN_F16 | HAL_FEATURE_ROUND_EVEN_F32;
    if (format == COMPILER_CUDA || device->cuda_arch)
        features |= HAL_FEATURE_DENORM_PRESERVE_F32;
    if (device->limits.subgroup_size >= 4)
        features |= HAL_FEATURE_SUBGROUP_CLUSTERED | HAL_FEATURE_SUBGROUP_QUAD;
    if (features & HAL_FEATURE_F64)
        features |= HAL_FEATURE_DENORM_PRESERVE_F64 | HAL_FEATURE_INF_NAN_PRESERVE_F64 |
                    HAL_FEATURE_ROUND_EVEN_F64;
    if (features & HAL_FEATURE_F64 && features & HAL_FEATURE_ATOMIC_INT64)
        features |= HAL_FEATURE_ATOMIC_F64_ADD | HAL_FEATURE_ATOMIC_F64_MIN_MAX;
    return features;
}

#endif
