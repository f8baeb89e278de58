#include "copying.h"

#include <stdint.h>
#include <string.h>

#define LINE 64
#define PAGE 4096

/* Up to this size, glibc does not use the processor's string instruction. */
#define SHORT_COPY 2048

/* On AMD's Zen 3, that instruction is 13 times slower when the destination lies just past the
 * source within a page, as malloc()'s large blocks lie just past a buffer. On Intel's processors it
 * is always the faster way. */
static bool string_copy_is_slow([[maybe_unused]] const void *to, [[maybe_unused]] const void *from)
{
#ifdef __x86_64__
    size_t distance = ((uintptr_t)to - (uintptr_t)from) % PAGE;
    return distance > 0 && distance < LINE / 2 && __builtin_cpu_is("amd");
#else
    return false;
#endif
}

void copy_bytes(void *to, const void *from, size_t size)
{
    size_t done = 0;
    for (; size - done > SHORT_COPY && string_copy_is_slow(to, from); done += SHORT_COPY) {
        size_t piece = SHORT_COPY;
        __asm__("" : "+r"(piece)); /* or the compiler would use that instruction itself */
        memcpy((char *)to + done, (const char *)from + done, piece);
    }
    memcpy((char *)to + done, (const char *)from + done, size - done);
}

#ifdef __x86_64__
#include <immintrin.h>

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
    copy_bytes(to + done, from + done, size - done);
}
