#ifndef HAL_CORE_STREAMING_H
#define HAL_CORE_STREAMING_H

#include <stddef.h>

/* memcpy() that leaves nothing in the caches, and does not fetch the lines that it overwrites. The
 * C library does this only for single copies far larger than a chunk. */
void copy_past_caches(char *to, const char *from, size_t size);

#endif
