#include "names.h"

#include "error.h"

#define TEXT_OF(value) #value
#define TEXT(value) TEXT_OF(value)
#define NAMED(enumerator) [enumerator] = #enumerator

const char *hal_version(void)
{
    return TEXT(HAL_VERSION_MAJOR) "." TEXT(HAL_VERSION_MINOR) "." TEXT(HAL_VERSION_PATCH);
}

const char *hal_status_name(hal_status status)
{
    static const char *const names[] = {
        NAMED(HAL_OK),
        NAMED(HAL_ERROR_INVALID_ARGUMENT),
        NAMED(HAL_ERROR_OUT_OF_RANGE),
        NAMED(HAL_ERROR_LIMIT),
        NAMED(HAL_ERROR_UNSUPPORTED),
        NAMED(HAL_ERROR_UNAVAILABLE),
        NAMED(HAL_ERROR_CONFIG),
        NAMED(HAL_ERROR_COMPILE),
        NAMED(HAL_ERROR_OUT_OF_MEMORY),
        NAMED(HAL_ERROR_OVER_BUDGET),
        NAMED(HAL_ERROR_MAPPED),
        NAMED(HAL_ERROR_DRIVER),
        NAMED(HAL_ERROR_DEVICE_LOST),
        NAMED(HAL_ERROR_TIMEOUT),
    };
    return (size_t)status < COUNT_OF(names) ? names[status] : "an unknown status";
}

const char *hal_feature_name(hal_features feature)
{
    static const struct {
        hal_features feature;
        const char *name;
    } names[] = {
        {HAL_FEATURE_PORTABLE_KERNELS, "portable_kernels"},
        {HAL_FEATURE_EXACT_BOUNDS, "exact_bounds"},
        {HAL_FEATURE_F16, "f16"},
        {HAL_FEATURE_F64, "f64"},
        {HAL_FEATURE_INT8, "int8"},
        {HAL_FEATURE_INT16, "int16"},
        {HAL_FEATURE_INT64, "int64"},
        {HAL_FEATURE_STORAGE_8BIT, "storage_8bit"},
        {HAL_FEATURE_STORAGE_16BIT, "storage_16bit"},
        {HAL_FEATURE_ATOMIC_INT64, "atomic_int64"},
        {HAL_FEATURE_ATOMIC_F16_ADD, "atomic_f16_add"},
        {HAL_FEATURE_ATOMIC_F32_ADD, "atomic_f32_add"},
        {HAL_FEATURE_ATOMIC_F64_ADD, "atomic_f64_add"},
        {HAL_FEATURE_ATOMIC_F16_MIN_MAX, "atomic_f16_min_max"},
        {HAL_FEATURE_ATOMIC_F32_MIN_MAX, "atomic_f32_min_max"},
        {HAL_FEATURE_ATOMIC_F64_MIN_MAX, "atomic_f64_min_max"},
        {HAL_FEATURE_SUBGROUP_BASIC, "subgroup_basic"},
        {HAL_FEATURE_SUBGROUP_VOTE, "subgroup_vote"},
        {HAL_FEATURE_SUBGROUP_ARITHMETIC, "subgroup_arithmetic"},
        {HAL_FEATURE_SUBGROUP_BALLOT, "subgroup_ballot"},
        {HAL_FEATURE_SUBGROUP_SHUFFLE, "subgroup_shuffle"},
        {HAL_FEATURE_SUBGROUP_SHUFFLE_RELATIVE, "subgroup_shuffle_relative"},
        {HAL_FEATURE_SUBGROUP_CLUSTERED, "subgroup_clustered"},
        {HAL_FEATURE_SUBGROUP_QUAD, "subgroup_quad"},
        {HAL_FEATURE_SUBGROUP_UNIFORM_CONTROL_FLOW, "subgroup_uniform_control_flow"},
        {HAL_FEATURE_INTEGER_DOT_PRODUCT, "integer_dot_product"},
        {HAL_FEATURE_MEMORY_MODEL, "memory_model"},
        {HAL_FEATURE_VARIABLE_POINTERS, "variable_pointers"},
        {HAL_FEATURE_SCALAR_LAYOUT, "scalar_layout"},
        {HAL_FEATURE_SHARED_INITIALIZER, "shared_initializer"},
        {HAL_FEATURE_SHARED_LAYOUT, "shared_layout"},
        {HAL_FEATURE_DENORM_PRESERVE_F16, "denorm_preserve_f16"},
        {HAL_FEATURE_DENORM_PRESERVE_F32, "denorm_preserve_f32"},
        {HAL_FEATURE_DENORM_PRESERVE_F64, "denorm_preserve_f64"},
        {HAL_FEATURE_DENORM_FLUSH_F16, "denorm_flush_f16"},
        {HAL_FEATURE_DENORM_FLUSH_F32, "denorm_flush_f32"},
        {HAL_FEATURE_DENORM_FLUSH_F64, "denorm_flush_f64"},
        {HAL_FEATURE_INF_NAN_PRESERVE_F16, "inf_nan_preserve_f16"},
        {HAL_FEATURE_INF_NAN_PRESERVE_F32, "inf_nan_preserve_f32"},
        {HAL_FEATURE_INF_NAN_PRESERVE_F64, "inf_nan_preserve_f64"},
        {HAL_FEATURE_ROUND_EVEN_F16, "round_even_f16"},
        {HAL_FEATURE_ROUND_EVEN_F32, "round_even_f32"},
        {HAL_FEATURE_ROUND_EVEN_F64, "round_even_f64"},
        {HAL_FEATURE_ROUND_ZERO_F16, "round_zero_f16"},
        {HAL_FEATURE_ROUND_ZERO_F32, "round_zero_f32"},
        {HAL_FEATURE_ROUND_ZERO_F64, "round_zero_f64"},
        {HAL_FEATURE_IMAGES, "images"},
        {HAL_FEATURE_COOPERATIVE_MATRIX, "cooperative_matrix"},
        {HAL_FEATURE_DEVICE_ADDRESS, "device_address"},
        {HAL_FEATURE_TIMESTAMPS, "timestamps"},
        {HAL_FEATURE_NATIVE_INDIRECT, "native_indirect"},
        {HAL_FEATURE_QUEUE_OVERLAP, "queue_overlap"},
    };
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (names[i].feature == feature)
            return names[i].name;
    return nullptr;
}

const char *memory_kind_name(hal_memory_kind kind)
{
    return (const char *[]){"device", "host", "managed"}[kind];
}

void error_append_features(hal_features features)
{
    for (hal_features rest = features; rest; rest &= rest - 1) {
        const char *name = hal_feature_name(rest & -rest);
        error_append("%s%s", rest == features ? "" : ", ", name ? name : "an unknown feature");
    }
}
