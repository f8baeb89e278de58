#include "streaming.h"

#include <stdint.h>
#include <string.h>

#ifdef __x86_64__
#include <immintrin.h>

#define LINE 64
#define PAGE 4096
/* The processor prefetches within a page, so reading several at once keeps more lines coming. */
#define STRIDE (4 * PAGE)

[[gnu::target("avx2")]] static void stream(char *to, const char *from, size_t size)
{
    for (size_t base = 0; base < size; base += STRIDE) {
        for (size_t line = base; line < base + PAGE; line += 2 * LINE) {
            for (size_t at = line; at < base + STRIDE; at += PAGE) {
#pragma GCC unroll 4
                for (int i = 0; i < 4; i++)
                    _mm256_stream_si256((__m256i *)(to + at) + i,
                                        _mm256_loadu_si256((const __m256i *)(from + at) + i));
            }
        }
    }
    _mm_sfence();
}
#endif

void copy_past_caches(char *to, const char *from, size_t size)
{
    size_t done = 0;
#ifdef __x86_64__
    if (size > STRIDE && __builtin_cpu_supports("avx2")) {
        size_t head = -(uintptr_t)to % LINE, body = (size - head) / STRIDE * STRIDE;
        memcpy(to, from, head);
        stream(to + head, from + head, body);
        done = head + body;
    }
#endif
    memcpy(to + done, from + done, size - done);
}
