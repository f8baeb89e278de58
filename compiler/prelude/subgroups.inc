
/* Subgroup operations, from a ballot and shuffles. */

#define HAL_WHOLE_SUBGROUP (~0u >> (32 - HAL_SUBGROUP_SIZE))
#define hal_first_lane(mask) ((u32)hal_lowest_bit_u32(mask))
#define hal_lanes_below(lane) ((1u << (lane)) - 1u)
#define hal_lanes_up_to(lane) ((2u << (lane)) - 1u)

/* Those that take the same side of a branch. */
HAL_FUNCTION u32 hal_split(u32 mask, bool condition)
{
    u32 taken = hal_ballot(mask, condition);
    return condition ? taken : mask & ~taken;
}

/* Those that have the same key, which is below 2 to the power of `bits`. */
HAL_FUNCTION u32 hal_match(u32 mask, u32 key, u32 bits)
{
    u32 same = mask;
    for (u32 bit = 0; bit < bits; bit++)
        same &= hal_split(mask, key >> bit & 1);
    return same;
}

#define HAL_WIDE_SHUFFLE(name)                                                                     \
    HAL_FUNCTION u64 name##_u64(u32 mask, u64 value, u32 lane)                                     \
    {                                                                                              \
        u32 low = name##_u32(mask, (u32)value, lane);                                              \
        return hal_pair(low, name##_u32(mask, (u32)(value >> 32), lane));                          \
    }
HAL_WIDE_SHUFFLE(hal_shuffle)
HAL_WIDE_SHUFFLE(hal_shuffle_xor)
HAL_WIDE_SHUFFLE(hal_shuffle_up)
HAL_WIDE_SHUFFLE(hal_shuffle_down)

#define HAL_MOVE_u32(shuffle, value, lane) shuffle##_u32(mask, value, lane)
#define HAL_MOVE_u64(shuffle, value, lane) shuffle##_u64(mask, value, lane)
#define HAL_MOVE_f32(shuffle, value, lane)                                                         \
    hal_f32_from_bits(shuffle##_u32(mask, hal_f32_bits(value), lane))
#define HAL_MOVE_f64(shuffle, value, lane)                                                         \
    hal_f64_from_bits(shuffle##_u64(mask, hal_f64_bits(value), lane))

/* Reductions and scans, by an expression of `a` and `b`. A whole subgroup takes a logarithmic
 * number of steps. Any other set of lanes is visited one by one, each keeping those it wants. */
#define HAL_COLLECTIVE(name, T, combined)                                                          \
    HAL_FUNCTION T name(T a, T b)                                                                  \
    {                                                                                              \
        return combined;                                                                           \
    }                                                                                              \
    HAL_FUNCTION T name##_gather(u32 mask, T value, T identity, u32 wanted)                        \
    {                                                                                              \
        T total = identity;                                                                        \
        for (u32 left = mask; left; left &= left - 1) {                                            \
            u32 lane = hal_first_lane(left);                                                       \
            T other = HAL_MOVE_##T(hal_shuffle, value, lane);                                      \
            if (wanted >> lane & 1)                                                                \
                total = wanted & mask & hal_lanes_below(lane) ? name(total, other) : other;        \
        }                                                                                          \
        return total;                                                                              \
    }                                                                                              \
    HAL_FUNCTION T name##_clustered(u32 mask, T value, T identity, u32 size)                       \
    {                                                                                              \
        if (mask != HAL_WHOLE_SUBGROUP)                                                            \
            return name##_gather(mask, value, identity,                                            \
                                 hal_low_bits_u32(size) << (hal_lane() & (0 - size)));             \
        _Pragma("unroll") for (u32 step = size / 2; step > 0; step /= 2)                           \
            value = name(value, HAL_MOVE_##T(hal_shuffle_xor, value, step));                       \
        return value;                                                                              \
    }                                                                                              \
    HAL_FUNCTION T name##_reduce(u32 mask, T value, T identity)                                    \
    {                                                                                              \
        return name##_clustered(mask, value, identity, HAL_SUBGROUP_SIZE);                         \
    }                                                                                              \
    HAL_FUNCTION T name##_inclusive(u32 mask, T value, T identity)                                 \
    {                                                                                              \
        if (mask != HAL_WHOLE_SUBGROUP)                                                            \
            return name##_gather(mask, value, identity, hal_lanes_up_to(hal_lane()));              \
        _Pragma("unroll") for (u32 step = 1; step < HAL_SUBGROUP_SIZE; step *= 2) {                \
            T other = HAL_MOVE_##T(hal_shuffle_up, value, step);                                   \
            if (hal_lane() >= step)                                                                \
                value = name(other, value);                                                        \
        }                                                                                          \
        return value;                                                                              \
    }                                                                                              \
    HAL_FUNCTION T name##_exclusive(u32 mask, T value, T identity)                                 \
    {                                                                                              \
        if (mask != HAL_WHOLE_SUBGROUP)                                                            \
            return name##_gather(mask, value, identity, hal_lanes_below(hal_lane()));              \
        value = name##_inclusive(mask, value, identity);                                           \
        value = HAL_MOVE_##T(hal_shuffle_up, value, 1u);                                           \
        return hal_lane() ? value : identity;                                                      \
    }

#ifndef HAL_NATIVE_REDUCTION
#define HAL_NATIVE_REDUCTION(name, instruction, portable)                                          \
    HAL_FUNCTION u32 name(u32 mask, u32 value, u32 identity)                                       \
    {                                                                                              \
        return portable(mask, value, identity);                                                    \
    }
#endif
