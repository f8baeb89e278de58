/* OpenCL C 1.2. */
#ifdef __clang__
#pragma clang diagnostic ignored "-Weverything"
#define asm __asm__
#endif

typedef uchar u8;
typedef ushort u16;
typedef uint u32;
typedef ulong u64;
typedef char i8;
typedef short i16;
typedef int i32;
typedef long i64;
typedef float f32;
#if HAL_F64
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
typedef double f64;
#endif
#if HAL_ATOMIC_INT64
#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable
#pragma OPENCL EXTENSION cl_khr_int64_extended_atomics : enable
#endif

#if HAL_SUBGROUP_SIZE > 1 && !defined(HAL_ARCH)
#define HAL_SUBGROUPS __attribute__((intel_reqd_sub_group_size(HAL_SUBGROUP_SIZE)))
#else
#define HAL_SUBGROUPS
#endif

#define HAL_FUNCTION static inline __attribute__((always_inline))
#define HAL_KERNEL(x, y, z) __kernel __attribute__((reqd_work_group_size(x, y, z))) HAL_SUBGROUPS
#define HAL_TABLE __constant
#define HAL_GLOBAL __global
#define HAL_SHARED __local
#define HAL_MAY_ALIAS __attribute__((may_alias))
#define HAL_STATIC_SHARED(size) __local u8 shared[size] __attribute__((aligned(16)))
#define HAL_BY_VALUE const

#define hal_start(arguments)
#define hal_local_id(axis) ((u32)get_local_id(axis))
#define hal_group_id(axis) ((u32)get_group_id(axis))
#define hal_group_count(axis) ((u32)get_num_groups(axis))
#define hal_barrier() barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)

#define hal_f32_bits(x) as_uint(x)
#define hal_f32_from_bits(x) as_float((u32)(x))
#define hal_f64_bits(x) as_ulong(x)
#define hal_f64_from_bits(x) as_double((u64)(x))

/* These saturate, where a cast would be undefined. */
#define hal_u32_from_f32 convert_uint_sat
#define hal_i32_from_f32 convert_int_sat
#define hal_u64_from_f32 convert_ulong_sat
#define hal_i64_from_f32 convert_long_sat
#define hal_u32_from_f64 convert_uint_sat
#define hal_i32_from_f64 convert_int_sat
#define hal_u64_from_f64 convert_ulong_sat
#define hal_i64_from_f64 convert_long_sat

#define hal_popcount_u32 popcount
#define hal_popcount_u64 popcount
#define hal_clz_u32 clz
#define hal_clz_u64 clz
#define hal_mul_high_u64(a, b, width) mul_hi(a, b)
#define hal_mul_high_i64(a, b, width) mul_hi(a, b)

/* The name is pasted at once, since a driver may define "min" and "max" as macros. */
#define HAL_ATOMIC_32(narrow, wide) narrow
#define HAL_ATOMIC_64(narrow, wide) wide
#define HAL_ATOMIC(name, width) HAL_ATOMIC_##width(atomic_##name, atom_##name)
