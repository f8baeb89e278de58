/* CUDA C. */
#pragma nv_diag_suppress 111, 128, 177, 186, 549, 550 /* unused and unreachable code */

typedef unsigned char u8;
typedef unsigned short u16;
typedef unsigned int u32;
typedef unsigned long long u64;
typedef signed char i8;
typedef short i16;
typedef int i32;
typedef long long i64;
typedef float f32;
typedef double f64;

#ifndef HAL_ARCH
#define HAL_ARCH (__CUDA_ARCH__ / 10)
#endif

#define HAL_FUNCTION static __device__ __forceinline__
#define HAL_KERNEL(x, y, z) extern "C" __global__ __launch_bounds__((x) * (y) * (z))
#define HAL_TABLE static __device__ const
#define HAL_GLOBAL
#define HAL_SHARED
#define HAL_MAY_ALIAS
#define HAL_STATIC_SHARED(size) __shared__ __align__(16) u8 shared[size]
#define HAL_DYNAMIC_SHARED(size) extern __shared__ __align__(16) u8 shared[]
/* Without it, indexing an array in the push constants copies them all to local memory. */
#if HAL_ARCH >= 70
#define HAL_BY_VALUE const __grid_constant__
#else
#define HAL_BY_VALUE const
#endif

/* The next kernel of a graph may start at once, and waits here for this one's writes.
 *
 * The first load of an argument into a thread's registers misses a cache, and would follow the
 * wait. So each thread loads one first. Only a use keeps that load, and the early start is a mere
 * hint, which may depend on anything. */
HAL_FUNCTION void hal_start(const void *arguments)
{
#if HAL_ARCH >= 90
    if (((const u32 *)arguments)[threadIdx.x % 2] != 0xfedcba98u)
        asm volatile("griddepcontrol.launch_dependents;" ::: "memory");
    asm volatile("griddepcontrol.wait;" ::: "memory");
#endif
}

/* What a load reads when it is out of bounds. */
static __device__ uint4 hal_zero_words;
#define hal_zeros() ((u8 *)&hal_zero_words)

#define HAL_AXIS(vector, axis) ((axis) == 0 ? vector.x : (axis) == 1 ? vector.y : vector.z)
#define hal_local_id(axis) HAL_AXIS(threadIdx, axis)
#define hal_group_id(axis) HAL_AXIS(blockIdx, axis)
#define hal_group_count(axis) HAL_AXIS(gridDim, axis)
#define hal_barrier() __syncthreads()

#define hal_f32_bits __float_as_uint
#define hal_f32_from_bits __uint_as_float
#define hal_f64_bits(x) ((u64)__double_as_longlong(x))
#define hal_f64_from_bits(x) __longlong_as_double((i64)(x))

/* These saturate, where a cast would be undefined. */
#define hal_u32_from_f32 __float2uint_rz
#define hal_i32_from_f32 __float2int_rz
#define hal_u64_from_f32 __float2ull_rz
#define hal_i64_from_f32 __float2ll_rz
#define hal_u32_from_f64 __double2uint_rz
#define hal_i32_from_f64 __double2int_rz
#define hal_u64_from_f64 __double2ull_rz
#define hal_i64_from_f64 __double2ll_rz

#define hal_popcount_u32 __popc
#define hal_popcount_u64 __popcll
#define hal_clz_u32 __clz
#define hal_clz_u64 __clzll
#define hal_mul_high_u64(a, b, width) __umul64hi(a, b)
#define hal_mul_high_i64(a, b, width) __mul64hi(a, b)

#define HAL_ATOMIC_add atomicAdd
#define HAL_ATOMIC_and atomicAnd
#define HAL_ATOMIC_or atomicOr
#define HAL_ATOMIC_xor atomicXor
#define HAL_ATOMIC_min atomicMin
#define HAL_ATOMIC_max atomicMax
#define HAL_ATOMIC_xchg atomicExch
#define HAL_ATOMIC_cmpxchg atomicCAS
#define HAL_ATOMIC(name, width) HAL_ATOMIC_##name
#define hal_atomic_add_f32 atomicAdd
#define hal_atomic_add_f64 atomicAdd
