
/* The same as NVIDIA's instructions give, for every other OpenCL device. */

#define hal_binding(block, offset) ((block) + (offset))

/* A CPU driver loops over a row of invocations, and turns a check into masked accesses, which are
 * slow. Where the index is the invocation's own, a test that the whole row shares comes first, and
 * the compiler makes a loop without checks for it. */
#if defined(__x86_64__) || defined(__aarch64__)
#define hal_is_own(index) ((index) == hal_group_id(0) * HAL_ROW_LENGTH + hal_local_id(0))
#define hal_row_is_below(count) (((u64)hal_group_id(0) + 1) * HAL_ROW_LENGTH <= (count))
#define hal_below(index, count)                                                                    \
    ((__builtin_constant_p(hal_is_own(index)) & hal_is_own(index) & hal_row_is_below(count)) |     \
     ((index) < (count)))
#endif

typedef u16 HAL_MAY_ALIAS hal_half_bits;

/* Loading and storing halves needs no cl_khr_fp16. */
HAL_FUNCTION f32 hal_f32_from_f16(u16 value)
{
    hal_half_bits bits = value;
    return vload_half(0, (const __private half *)&bits);
}

#define HAL_TO_F16(name, store, T)                                                                 \
    HAL_FUNCTION u16 name(T value)                                                                 \
    {                                                                                              \
        hal_half_bits bits;                                                                        \
        store(value, 0, (__private half *)&bits);                                                  \
        return bits;                                                                               \
    }
HAL_TO_F16(hal_f16_from_f32, vstore_half_rte, f32)
HAL_TO_F16(hal_f16_toward_zero_f32, vstore_half_rtz, f32)

HAL_FUNCTION u32 hal_reverse_u32(u32 x)
{
    x = (x & 0x55555555u) << 1 | (x >> 1 & 0x55555555u);
    x = (x & 0x33333333u) << 2 | (x >> 2 & 0x33333333u);
    x = (x & 0x0f0f0f0fu) << 4 | (x >> 4 & 0x0f0f0f0fu);
    return x << 24 | (x & 0xff00u) << 8 | (x >> 8 & 0xff00u) | x >> 24;
}

#pragma OPENCL FP_CONTRACT OFF
#define HAL_PRECISE(name, operator, T)                                                             \
    HAL_FUNCTION T name(T x, T y)                                                                  \
    {                                                                                              \
        return x operator y;                                                                       \
    }
HAL_PRECISE(hal_precise_add_f32, +, f32)
HAL_PRECISE(hal_precise_mul_f32, *, f32)
HAL_PRECISE(hal_precise_div_f32, /, f32)
#if HAL_F64
HAL_PRECISE(hal_precise_add_f64, +, f64)
HAL_PRECISE(hal_precise_mul_f64, *, f64)

/* Rounding to odd on the way keeps the second rounding right. Not every driver takes that care. */
HAL_FUNCTION f32 hal_f32_to_odd(f64 value)
{
    f32 nearest = (f32)value;
    u32 toward_zero = as_uint(nearest) - (fabs((f64)nearest) > fabs(value));
    return as_float(toward_zero | ((f64)nearest != value));
}
#define hal_f16_from_f64(x) hal_f16_from_f32(hal_f32_to_odd(x))
#define hal_f16_toward_zero_f64(x) hal_f16_toward_zero_f32(hal_f32_to_odd(x))
#endif
#pragma OPENCL FP_CONTRACT ON

/* In OpenCL 1.2, mem_fence() promises nothing between groups, and CPU drivers leave it empty. */
#define hal_group_fence() mem_fence(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)
#if defined(__x86_64__) || defined(__aarch64__)
#define hal_device_fence() __sync_synchronize()
#elif __OPENCL_C_VERSION__ == 200 || defined(__opencl_c_atomic_scope_device)
#define hal_device_fence()                                                                         \
    atomic_work_item_fence(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE, memory_order_acq_rel,       \
                           memory_scope_device)
#else
#define hal_device_fence() hal_group_fence()
#endif

#if HAL_SUBGROUP_SIZE == 1
#define hal_subgroup_id(local_index) (local_index)
#define hal_lane() 0u
#define hal_subgroup_barrier(mask)
#define hal_ballot(mask, vote) ((vote) ? 1u : 0u)
#define hal_shuffle_u32(mask, value, lane) (value)
#else
#define hal_subgroup_id(local_index) get_sub_group_id()
#define hal_lane() get_sub_group_local_id()
#define hal_subgroup_barrier(mask) sub_group_barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)
#define hal_ballot(mask, vote) (sub_group_ballot((vote) ? 1 : 0).x & (mask))
#define hal_shuffle_u32(mask, value, lane) sub_group_shuffle((u32)(value), (lane) % HAL_SUBGROUP_SIZE)
#endif
#define hal_lane_of(local_index) hal_lane()
#define hal_shuffle_xor_u32(mask, value, bits) hal_shuffle_u32(mask, value, hal_lane() ^ (bits))
#define hal_shuffle_up_u32(mask, value, delta) hal_shuffle_u32(mask, value, hal_lane() - (delta))
#define hal_shuffle_down_u32(mask, value, delta) hal_shuffle_u32(mask, value, hal_lane() + (delta))
