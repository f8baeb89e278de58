/* Small helpers for the whole core. */
#ifndef HAL_CORE_UTIL_H
#define HAL_CORE_UTIL_H

#include <hal/base.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#define KIB UINT64_C(1024)
#define MIB (1024 * KIB)

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
#define PRINTF_LIKE(format_index) [[gnu::format(printf, format_index, (format_index) + 1)]]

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

static inline bool is_power_of_two(uint64_t value)
{
    return value != 0 && (value & (value - 1)) == 0;
}

static inline bool all_zero(const void *data, size_t size)
{
    const unsigned char *bytes = data;
    unsigned char seen = 0;
    for (size_t i = 0; i < size; i++)
        seen |= bytes[i];
    return seen == 0;
}

static inline uint64_t now_ns(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
}

/* One turn of a loop that spins. */
static inline void relax(void)
{
#if defined(__x86_64__) || defined(__i386__)
    __builtin_ia32_pause();
#endif
}

/* Sleeps, but for a millisecond at most. */
static inline void nap(uint64_t nanoseconds)
{
    nanosleep(&(struct timespec){.tv_nsec = (long)min_u64(nanoseconds, 1000000)}, nullptr);
}

#endif
