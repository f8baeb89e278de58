
/* NVIDIA's instructions, which its CUDA and OpenCL compilers both take inline. */

#define HAL_PTX1(name, instruction, R, r, A, a)                                                    \
    HAL_FUNCTION R name(A x)                                                                       \
    {                                                                                              \
        R result;                                                                                  \
        asm(instruction " %0, %1;" : "=" r(result) : a(x));                                        \
        return result;                                                                             \
    }
#define HAL_PTX2(name, instruction, T, t)                                                          \
    HAL_FUNCTION T name(T x, T y)                                                                  \
    {                                                                                              \
        T result;                                                                                  \
        asm(instruction " %0, %1, %2;" : "=" t(result) : t(x), t(y));                              \
        return result;                                                                             \
    }
#define HAL_PTX3(name, instruction, T, t)                                                          \
    HAL_FUNCTION T name(T x, T y, T z)                                                             \
    {                                                                                              \
        T result;                                                                                  \
        asm(instruction " %0, %1, %2, %3;" : "=" t(result) : t(x), t(y), t(z));                    \
        return result;                                                                             \
    }

HAL_PTX1(hal_f32_from_f16, "cvt.f32.f16", f32, "f", u16, "h")
HAL_PTX1(hal_f16_from_f32, "cvt.rn.f16.f32", u16, "h", f32, "f")
HAL_PTX1(hal_f16_toward_zero_f32, "cvt.rz.f16.f32", u16, "h", f32, "f")
HAL_PTX1(hal_reverse_u32, "brev.b32", u32, "r", u32, "r")

/* An explicit rounding mode keeps an instruction from being fused. */
HAL_PTX2(hal_precise_add_f32, "add.rn.f32", f32, "f")
HAL_PTX2(hal_precise_mul_f32, "mul.rn.f32", f32, "f")
HAL_PTX2(hal_precise_div_f32, "div.rn.f32", f32, "f")
#if HAL_F64
HAL_PTX1(hal_f16_from_f64, "cvt.rn.f16.f64", u16, "h", f64, "d")
HAL_PTX1(hal_f16_toward_zero_f64, "cvt.rz.f16.f64", u16, "h", f64, "d")
HAL_PTX2(hal_precise_add_f64, "add.rn.f64", f64, "d")
HAL_PTX2(hal_precise_mul_f64, "mul.rn.f64", f64, "d")
#endif

#if HAL_ARCH >= 53
#define HAL_HAS_F16_MATH
HAL_PTX2(hal_add_f16, "add.f16", u16, "h")
HAL_PTX2(hal_sub_f16, "sub.f16", u16, "h")
HAL_PTX2(hal_mul_f16, "mul.f16", u16, "h")
HAL_PTX3(hal_fma_f16, "fma.rn.f16", u16, "h")
#endif

#if HAL_ARCH >= 61
#define HAL_HAS_PACKED_DOT
HAL_PTX3(hal_dot_uu, "dp4a.u32.u32", u32, "r")
HAL_PTX3(hal_dot_ss, "dp4a.s32.s32", u32, "r")
HAL_PTX3(hal_dot_su, "dp4a.s32.u32", u32, "r")
#endif

/* Each is within Vulkan's precision table, as long as no mode asks for denormals or infinities. */
#if HAL_FAST_MATH
#define HAL_HAS_FAST_MATH
HAL_PTX2(hal_div_f32, "div.approx.ftz.f32", f32, "f")
HAL_PTX1(hal_sqrt_f32, "sqrt.approx.ftz.f32", f32, "f", f32, "f")
HAL_PTX1(hal_rsqrt_f32, "rsqrt.approx.ftz.f32", f32, "f", f32, "f")
HAL_PTX1(hal_exp2, "ex2.approx.ftz.f32", f32, "f", f32, "f")
HAL_PTX1(hal_log2, "lg2.approx.ftz.f32", f32, "f", f32, "f")
HAL_PTX1(hal_sin, "sin.approx.ftz.f32", f32, "f", f32, "f")
HAL_PTX1(hal_cos, "cos.approx.ftz.f32", f32, "f", f32, "f")
#define hal_tan(x) hal_div_f32(hal_sin(x), hal_cos(x))
#define hal_exp(x) hal_exp2((x) * 1.44269504089f)
#define hal_log(x) (hal_log2(x) * 0.69314718056f)
#define hal_pow(x, y) hal_exp2((y) * hal_log2(x))
#endif

#if HAL_ARCH >= 70
#define hal_group_fence() asm volatile("fence.acq_rel.cta;" ::: "memory")
#define hal_device_fence() asm volatile("fence.acq_rel.gpu;" ::: "memory")
#else
#define hal_group_fence() asm volatile("membar.cta;" ::: "memory")
#define hal_device_fence() asm volatile("membar.gl;" ::: "memory")
#endif

#ifdef __OPENCL_C_VERSION__
/* No access moves across this. It waits only for the invocations that are already here. */
#define hal_pin()                                                                                  \
    asm volatile("{ .reg .b32 here; activemask.b32 here; bar.warp.sync here; }" ::: "memory")

/* A sum that the compiler can see is taken apart, and the offset added again at every access. */
HAL_PTX2(hal_opaque_sum, "add.u64", u64, "l")
#define hal_binding(block, offset) ((HAL_GLOBAL u8 *)hal_opaque_sum((u64)(block), offset))

#define HAL_PTX_ATOMIC_ADD(T, t)                                                                   \
    HAL_FUNCTION T hal_atomic_add_##T(HAL_GLOBAL T *address, T value)                              \
    {                                                                                              \
        T old;                                                                                     \
        asm volatile("atom.global.add." #T " %0, [%1], %2;"                                        \
                     : "=" t(old)                                                                  \
                     : "l"((u64)address), t(value)                                                 \
                     : "memory");                                                                  \
        return old;                                                                                \
    }
HAL_PTX_ATOMIC_ADD(f32, "f")
#if HAL_F64
HAL_PTX_ATOMIC_ADD(f64, "d")
#endif
#endif

/* A subgroup is a warp. `mask` names the invocations that take part, and each waits for them. */

#define hal_subgroup_id(local_index) ((local_index) / 32u)
#define hal_lane_of(local_index) ((local_index) % 32u)

HAL_FUNCTION u32 hal_lane(void)
{
    u32 lane;
    asm("mov.u32 %0, %%laneid;" : "=r"(lane));
    return lane;
}

HAL_FUNCTION void hal_subgroup_barrier(u32 mask)
{
    asm volatile("bar.warp.sync %0;" ::"r"(mask) : "memory");
}

HAL_FUNCTION u32 hal_ballot(u32 mask, bool vote)
{
    u32 votes;
    asm volatile("{ .reg .pred p; setp.ne.u32 p, %2, 0; vote.sync.ballot.b32 %0, p, %1; }"
                 : "=r"(votes)
                 : "r"(mask), "r"((u32)vote));
    return votes & mask;
}

#define HAL_PTX_SHUFFLE(name, mode, last_lane)                                                     \
    HAL_FUNCTION u32 name(u32 mask, u32 value, u32 lane)                                           \
    {                                                                                              \
        u32 result;                                                                                \
        asm volatile("shfl.sync." mode ".b32 %0, %1, %2, " last_lane ", %3;"                       \
                     : "=r"(result)                                                                \
                     : "r"(value), "r"(lane), "r"(mask));                                          \
        return result;                                                                             \
    }
HAL_PTX_SHUFFLE(hal_shuffle_u32, "idx", "31")
HAL_PTX_SHUFFLE(hal_shuffle_xor_u32, "bfly", "31")
HAL_PTX_SHUFFLE(hal_shuffle_up_u32, "up", "0")
HAL_PTX_SHUFFLE(hal_shuffle_down_u32, "down", "31")

#if HAL_ARCH >= 80
#define HAL_NATIVE_REDUCTION(name, instruction, portable)                                          \
    HAL_FUNCTION u32 name(u32 mask, u32 value, u32 identity)                                       \
    {                                                                                              \
        asm volatile("redux.sync." instruction " %0, %0, %1;" : "+r"(value) : "r"(mask));          \
        return value;                                                                              \
    }
#endif
