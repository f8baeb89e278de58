/* Small helpers for the whole core. */
#ifndef HAL_CORE_UTIL_H
#define HAL_CORE_UTIL_H

#include "basics.h"

#include <hal/base.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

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
