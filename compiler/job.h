/* One call into the compiler: an arena that is freed at its end, and one exit for every failure. */
#ifndef HAL_COMPILER_JOB_H
#define HAL_COMPILER_JOB_H

#include "basics.h"
#include "compiler.h"

#include <stdarg.h>

struct job;

struct bytes {
    const void *data;
    size_t size;
};

/* Runs `work`, and hands the caller a copy of its result or the message of its failure. */
hal_status job_run(struct bytes (*work)(struct job *job, const void *argument),
                   const void *argument, struct compiler_output *output);

PRINTF_LIKE(3)
[[noreturn]] void job_fail(struct job *job, hal_status status, const char *format, ...);

/* Zeroed, and never NULL. */
[[gnu::returns_nonnull]] void *job_allocate(struct job *job, size_t count, size_t size);
#define NEW(job, type, count) ((type *)job_allocate(job, count, sizeof(type)))

/* Returns `object`, and releases it when the job ends. NULL counts as a lack of memory. */
[[gnu::returns_nonnull]] void *job_own(struct job *job, void *object,
                                       void (*release)(void *object));

PRINTF_LIKE(2) const char *job_format(struct job *job, const char *format, ...);
const char *job_vformat(struct job *job, const char *format, va_list arguments);

/* A string that grows. Start it as {job}. */
struct text {
    struct job *job;
    char *data;
    size_t size;
    size_t capacity;
};

void text_append(struct text *text, const char *data, size_t size);
PRINTF_LIKE(2) void text_print(struct text *text, const char *format, ...);
void text_vprint(struct text *text, const char *format, va_list arguments);
const char *text_string(const struct text *text);

#endif
