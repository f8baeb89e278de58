
/* What both dialects share. Integers are held unsigned, so that they wrap, and an f16 as its bits. */

/* One binding may be seen through several types, so memory is only ever moved as these. */
typedef u8 HAL_MAY_ALIAS hal_raw1;
typedef u16 HAL_MAY_ALIAS hal_raw2;
typedef u32 HAL_MAY_ALIAS hal_raw4;
typedef u64 HAL_MAY_ALIAS hal_raw8;
typedef uint2 HAL_MAY_ALIAS hal_raw4x2;
typedef uint4 HAL_MAY_ALIAS hal_raw4x4;

/* A pointer that is chosen at run time carries its bounds with it. */
typedef struct {
    HAL_GLOBAL u8 *base;
    u64 offset;
    u32 size;
} hal_global_pointer;
typedef struct {
    HAL_SHARED u8 *base;
    u64 offset;
    u32 size;
} hal_shared_pointer;

/* How many indices keep an access that ends at `end + index * stride` within `size` bytes. */
HAL_FUNCTION u32 hal_count(u32 size, u32 end, u32 stride)
{
    return end == stride ? size / stride : size < end ? 0u : (size - end) / stride + 1u;
}

#ifndef hal_below
#define hal_below(index, count) ((index) < (count))
#endif

/* An index into an array outside a binding. Compilers turn a minimum with 1 into a branch, and then
 * copy the code that follows for each side of it. */
#define hal_clamp(index, last) ((last) == 1 ? (index) & 1u : min(index, last))

/* As an array of rows, from which compilers make better addresses than from a sum of products. */
#define hal_step(address, index, stride)                                                           \
    ((HAL_SHARED u8 *)((HAL_SHARED u8(*)[stride])(address) + (index)))

HAL_FUNCTION void hal_clear(HAL_SHARED u8 *shared, u32 size, u32 local_index, u32 invocations)
{
    for (u32 word = local_index; word < size / 4; word += invocations)
        ((HAL_SHARED hal_raw4 *)shared)[word] = 0;
    for (u32 byte = size / 4 * 4 + local_index; byte < size; byte += invocations)
        shared[byte] = 0;
    hal_barrier();
}

#define hal_pair(low, high) ((u64)(high) << 32 | (low))
#define hal_reverse_u64(x) hal_pair(hal_reverse_u32((u32)((x) >> 32)), hal_reverse_u32((u32)(x)))
#define hal_mul_high_u32(a, b, width) ((u64)(a) * (b) >> (width))
#define hal_mul_high_i32(a, b, width) ((i64)(a) * (b) >> (width))

/* A division that C leaves undefined could let a compiler drop the bounds checks around it. */
#define HAL_INTEGER_FUNCTIONS(U, S, width)                                                         \
    HAL_FUNCTION U hal_divisor_##U(U b)                                                            \
    {                                                                                              \
        return b ? b : 1;                                                                          \
    }                                                                                              \
    HAL_FUNCTION U hal_div_##S(S a, S b)                                                           \
    {                                                                                              \
        return b == -1 ? 0 - (U)a : (U)(a / ((U)b + 1 > 1 ? b : 1));                               \
    }                                                                                              \
    HAL_FUNCTION S hal_rem_##S(S a, S b)                                                           \
    {                                                                                              \
        return a % ((U)b + 1 > 1 ? b : 1);                                                         \
    }                                                                                              \
    HAL_FUNCTION S hal_mod_##S(S a, S b)                                                           \
    {                                                                                              \
        S remainder = hal_rem_##S(a, b);                                                           \
        return remainder && (remainder ^ b) < 0 ? remainder + b : remainder;                       \
    }                                                                                              \
    HAL_FUNCTION U hal_low_bits_##U(u32 count)                                                     \
    {                                                                                              \
        return count < width ? ((U)1 << count) - 1 : ~(U)0;                                        \
    }                                                                                              \
    HAL_FUNCTION U hal_insert_##U(U base, U field, u32 offset, u32 count)                          \
    {                                                                                              \
        U place = hal_low_bits_##U(count) << offset % width;                                       \
        return (base & ~place) | (field << offset % width & place);                                \
    }                                                                                              \
    HAL_FUNCTION U hal_extract_##U(U base, u32 offset, u32 count)                                  \
    {                                                                                              \
        return base >> offset % width & hal_low_bits_##U(count);                                   \
    }                                                                                              \
    HAL_FUNCTION U hal_extract_##S(U base, u32 offset, u32 count)                                  \
    {                                                                                              \
        S high = (S)(base << (width - offset - count) % width);                                    \
        return count ? (U)(high >> (width - count) % width) : 0;                                   \
    }                                                                                              \
    HAL_FUNCTION i32 hal_highest_bit_##U(U x)                                                      \
    {                                                                                              \
        return width - 1 - (i32)hal_clz_##U(x);                                                    \
    }                                                                                              \
    HAL_FUNCTION i32 hal_lowest_bit_##U(U x)                                                       \
    {                                                                                              \
        return hal_highest_bit_##U(x & (0 - x));                                                   \
    }
HAL_INTEGER_FUNCTIONS(u32, i32, 32)
HAL_INTEGER_FUNCTIONS(u64, i64, 64)

#ifndef HAL_HAS_PACKED_DOT
#define HAL_PACKED_DOT(name, A, B)                                                                 \
    HAL_FUNCTION u32 name(u32 a, u32 b, u32 sum)                                                   \
    {                                                                                              \
        for (u32 shift = 0; shift < 32; shift += 8)                                                \
            sum += (u32)((A)(a >> shift) * (B)(b >> shift));                                       \
        return sum;                                                                                \
    }
HAL_PACKED_DOT(hal_dot_uu, u8, u8)
HAL_PACKED_DOT(hal_dot_ss, i8, i8)
HAL_PACKED_DOT(hal_dot_su, i8, u8)
#endif

#ifndef HAL_HAS_F16_MATH
#define hal_add_f16(x, y) hal_f16_from_f32(hal_f32_from_f16(x) + hal_f32_from_f16(y))
#define hal_sub_f16(x, y) hal_f16_from_f32(hal_f32_from_f16(x) - hal_f32_from_f16(y))
#define hal_mul_f16(x, y) hal_f16_from_f32(hal_f32_from_f16(x) * hal_f32_from_f16(y))
#define hal_fma_f16(x, y, z)                                                                       \
    hal_f16_from_f32(hal_f32_from_f16(x) * hal_f32_from_f16(y) + hal_f32_from_f16(z))
#endif

#ifndef HAL_HAS_FAST_MATH
#define hal_div_f32 hal_precise_div_f32
#define hal_sqrt_f32 sqrt
#define hal_rsqrt_f32 rsqrt
#define hal_exp2 exp2
#define hal_log2 log2
#define hal_sin sin
#define hal_cos cos
#define hal_tan tan
#define hal_exp exp
#define hal_log log
#define hal_pow pow
#endif

#define HAL_FLOAT_FUNCTIONS(T)                                                                     \
    HAL_FUNCTION T hal_fraction_##T(T x)                                                           \
    {                                                                                              \
        int exponent;                                                                              \
        return frexp(x, &exponent);                                                                \
    }                                                                                              \
    HAL_FUNCTION i32 hal_exponent_##T(T x)                                                         \
    {                                                                                              \
        int exponent = 0;                                                                          \
        frexp(x, &exponent);                                                                       \
        return exponent;                                                                           \
    }                                                                                              \
    HAL_FUNCTION T hal_smooth_step_##T(T low, T high, T x)                                         \
    {                                                                                              \
        T t = fmin(fmax(hal_div_##T(x - low, high - low), (T)0), (T)1);                            \
        return t * t * (3 - 2 * t);                                                                \
    }
HAL_FLOAT_FUNCTIONS(f32)
#if HAL_F64
#define hal_div_f64(x, y) ((x) / (y))
#define hal_precise_div_f64 hal_div_f64
#define hal_sqrt_f64 sqrt
#define hal_rsqrt_f64 rsqrt
HAL_FLOAT_FUNCTIONS(f64)
#endif

HAL_FUNCTION f32 hal_quantize(f32 x)
{
    return fabs(x) < 0x1p-14f ? copysign(0.0f, x) : hal_f32_from_f16(hal_f16_from_f32(x));
}

/* x / largest, for the integers of a packed word, without a division. */
HAL_FUNCTION f32 hal_unpack(f32 x, f32 largest, f32 reciprocal)
{
    f32 estimate = x * reciprocal;
    return fma(fma(-estimate, largest, x), reciprocal, estimate);
}
