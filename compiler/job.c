#include "job.h"

#include "input_limits.h"

#include <hal/buffer.h>
#include <setjmp.h>
#include <stdalign.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Most kernels fit in a few of these. */
#define CHUNK_SIZE ((size_t)64 << 10)

struct owned {
    struct owned *next;
    void *object;
    void (*release)(void *object);
};

struct job {
    jmp_buf exit;
    hal_status status;
    struct compiler_output *output;
    struct owned *owned;
    char *free_space;
    size_t free_size;
    size_t total_size;
};

void job_fail(struct job *job, hal_status status, const char *format, ...)
{
    char *message;
    va_list arguments;
    va_start(arguments, format);
    int size = vasprintf(&message, format, arguments);
    va_end(arguments);
    if (size >= 0)
        *job->output = (struct compiler_output){message, (size_t)size};
    job->status = status;
    longjmp(job->exit, 1);
}

[[noreturn]] static void fail_for_memory(struct job *job)
{
    job_fail(job, HAL_ERROR_OUT_OF_MEMORY, "the compiler ran out of host memory");
}

void *job_own(struct job *job, void *object, void (*release)(void *object))
{
    if (!object)
        fail_for_memory(job);
    struct owned *owned = malloc(sizeof *owned);
    if (!owned) {
        release(object);
        fail_for_memory(job);
    }
    *owned = (struct owned){job->owned, object, release};
    job->owned = owned;
    return object;
}

static void *allocate_chunk(struct job *job, size_t size)
{
    job->total_size += size;
    return job_own(job, calloc(1, size), free);
}

void *job_allocate(struct job *job, size_t count, size_t size)
{
    uint64_t wanted = hal_array_size(count, size);
    if (wanted > MAX_WORKING_MEMORY || job->total_size + wanted > MAX_WORKING_MEMORY)
        job_fail(job, HAL_ERROR_LIMIT,
                 "the kernel is past the compiler's limit of %u MiB of memory",
                 MAX_WORKING_MEMORY >> 20);
    wanted = (wanted | (alignof(uint64_t) - 1)) + 1;
    if (wanted > CHUNK_SIZE / 4)
        return allocate_chunk(job, wanted);
    if (wanted > job->free_size) {
        job->free_space = allocate_chunk(job, CHUNK_SIZE);
        job->free_size = CHUNK_SIZE;
    }
    job->free_space += wanted;
    job->free_size -= wanted;
    return job->free_space - wanted;
}

/* Apart from job_run(), because a longjmp() may lose changes to the locals beside its setjmp(). */
static void attempt(struct job *job, struct bytes (*work)(struct job *job, const void *argument),
                    const void *argument)
{
    if (setjmp(job->exit))
        return;
    struct bytes result = work(job, argument);
    char *copy = malloc(result.size + 1);
    if (!copy)
        fail_for_memory(job);
    memcpy(copy, result.data, result.size);
    copy[result.size] = '\0';
    *job->output = (struct compiler_output){copy, result.size};
}

hal_status job_run(struct bytes (*work)(struct job *job, const void *argument),
                   const void *argument, struct compiler_output *output)
{
    struct job job = {.output = output};
    *output = (struct compiler_output){};
    attempt(&job, work, argument);
    while (job.owned) {
        struct owned *owned = job.owned;
        job.owned = owned->next;
        owned->release(owned->object);
        free(owned);
    }
    return job.status;
}

static void text_reserve(struct text *text, size_t size)
{
    if (size < text->capacity - text->size)
        return;
    text->capacity = 2 * text->size + size + 1;
    char *data = NEW(text->job, char, text->capacity);
    memcpy(data, text_string(text), text->size);
    text->data = data;
}

void text_append(struct text *text, const char *data, size_t size)
{
    text_reserve(text, size);
    memcpy(text->data + text->size, data, size);
    text->size += size;
    text->data[text->size] = '\0';
}

void text_vprint(struct text *text, const char *format, va_list arguments)
{
    char small[256];
    va_list again;
    va_copy(again, arguments);
    int size = vsnprintf(small, sizeof small, format, again);
    va_end(again);
    if (size < 0)
        fail_for_memory(text->job);
    if ((size_t)size < sizeof small) {
        text_append(text, small, (size_t)size);
        return;
    }
    text_reserve(text, (size_t)size);
    vsnprintf(text->data + text->size, (size_t)size + 1, format, arguments);
    text->size += (size_t)size;
}

void text_print(struct text *text, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    text_vprint(text, format, arguments);
    va_end(arguments);
}

const char *text_string(const struct text *text)
{
    return text->data ? text->data : "";
}

const char *job_vformat(struct job *job, const char *format, va_list arguments)
{
    struct text text = {.job = job};
    text_vprint(&text, format, arguments);
    return text.data;
}

const char *job_format(struct job *job, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const char *string = job_vformat(job, format, arguments);
    va_end(arguments);
    return string;
}
