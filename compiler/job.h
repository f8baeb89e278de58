/* One call into the compiler: an arena that is freed at its end, and one exit for every failure. */
#ifndef HAL_COMPILER_JOB_H
#define HAL_COMPILER_JOB_H

#include "compiler.h"

#include <stdarg.h>

#define PRINTF(format_index) __attribute__((format(printf, format_index, (format_index) + 1)))
#define COUNT_OF(array) (sizeof(array) / sizeof *(array))

struct job;

struct bytes {
    const void *data;
    size_t size;
};

/* Runs `work`, and hands the caller a copy of its result or the message of its failure. */
hal_status job_run(struct bytes (*work)(struct job *job, const void *argument),
                   const void *argument, struct compiler_output *output);

_Noreturn void job_fail(struct job *job, hal_status status, const char *format, ...) PRINTF(3);

/* Zeroed, and never NULL. */
void *job_allocate(struct job *job, size_t count, size_t size) __attribute__((returns_nonnull));
#define NEW(job, type, count) ((type *)job_allocate(job, count, sizeof(type)))

/* Returns `object`, and releases it when the job ends. NULL counts as a lack of memory. */
void *job_own(struct job *job, void *object, void (*release)(void *object))
    __attribute__((returns_nonnull));

const char *job_format(struct job *job, const char *format, ...) PRINTF(2);
const char *job_vformat(struct job *job, const char *format, va_list arguments);

/* A string that grows. Start it as {job}. */
struct text {
    struct job *job;
    char *data;
    size_t size;
    size_t capacity;
};

void text_append(struct text *text, const char *data, size_t size);
void text_print(struct text *text, const char *format, ...) PRINTF(2);
void text_vprint(struct text *text, const char *format, va_list arguments);
const char *text_string(const struct text *text);

#endif
