/* What every part of the project needs, and C lacks. It is not installed. */
#ifndef HAL_COMMON_BASICS_H
#define HAL_COMMON_BASICS_H

#include <stdint.h>

#define KIB UINT64_C(1024)
#define MIB (1024 * KIB)
#define GIB (1024 * MIB)

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
#define PRINTF_LIKE(format_index) [[gnu::format(printf, format_index, (format_index) + 1)]]

/* Returns the status of a call that fails. */
#define TRY(call)                                                                                  \
    do {                                                                                           \
        hal_status tried_ = (call);                                                                \
        if (tried_ != HAL_OK)                                                                      \
            return tried_;                                                                         \
    } while (0)

static inline uint64_t min_u64(uint64_t a, uint64_t b)
{
    return a < b ? a : b;
}

static inline uint64_t max_u64(uint64_t a, uint64_t b)
{
    return a > b ? a : b;
}

static inline uint64_t round_up(uint64_t value, uint64_t step)
{
    return (value + step - 1) / step * step;
}

#endif
