#ifndef HAL_CORE_STREAMING_H
#define HAL_CORE_STREAMING_H

#include <stddef.h>

/* memcpy() for one chunk of a copy that is far larger than the caches. The C library cannot tell
 * that from the chunk, and would fetch each line that it is about to overwrite. */
void copy_past_caches(char *to, const char *from, size_t size, unsigned long x);

#endif
