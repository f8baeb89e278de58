/* Copies of a transfer's bytes on the host, where memcpy() alone falls short. */
#ifndef HAL_CORE_COPYING_H
#define HAL_CORE_COPYING_H

#include <stddef.h>

/* memcpy() that is as fast for every pair of addresses. */
void copy_bytes(void *to, const void *from, size_t size);

/* memcpy() that leaves nothing in the caches, and does not fetch the lines that it overwrites. The
 * C library does this only for single copies far larger than a chunk. */
void copy_past_caches(char *to, const char *from, size_t size);

#endif
