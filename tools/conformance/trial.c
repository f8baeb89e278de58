#include "trial.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct owned {
    struct owned *next;
    void *object;
    void (*release)(void *object);
};

void trial_run(struct trial *trial, void (*group)(struct trial *trial))
{
    if (setjmp(trial->end) == 0) {
        group(trial);
        trial_ok(trial, hal_device_wait(trial->device));
    } else {
        /* A download may still be on its way into memory that is about to be freed. */
        hal_device_wait(trial->device);
    }
    while (trial->owned)
        trial_release(trial, trial->owned->object);
}

void trial_step(struct trial *trial, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(trial->step, sizeof trial->step, format, arguments);
    va_end(arguments);
}

void trial_fail(struct trial *trial, const char *format, ...)
{
    size_t used = *trial->step ? (size_t)sprintf(trial->reason, "%s: ", trial->step) : 0;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(trial->reason + used, sizeof trial->reason - used, format, arguments);
    va_end(arguments);
    trial->outcome = FAILED;
    longjmp(trial->end, 1);
}

void trial_skip(struct trial *trial, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(trial->reason, sizeof trial->reason, format, arguments);
    va_end(arguments);
    trial->outcome = SKIPPED;
    longjmp(trial->end, 1);
}

void trial_ok(struct trial *trial, hal_status status)
{
    if (status != HAL_OK)
        trial_fail(trial, "%s: %s", hal_status_name(status), hal_last_error());
}

void trial_compare(struct trial *trial, const void *got, const void *expected, uint64_t size)
{
    trial->comparisons++;
    if (memcmp(got, expected, size) == 0)
        return;
    const uint8_t *left = got, *right = expected;
    uint64_t at = 0;
    while (left[at] == right[at])
        at++;
    trial_fail(trial, "byte %" PRIu64 " of %" PRIu64 " is 0x%02x, and should be 0x%02x", at, size,
               left[at], right[at]);
}

void trial_own(struct trial *trial, void *object, void (*release)(void *object))
{
    struct owned *owned = malloc(sizeof *owned);
    if (!owned) {
        release(object);
        trial_fail(trial, "out of host memory");
    }
    *owned = (struct owned){trial->owned, object, release};
    trial->owned = owned;
}

void trial_release(struct trial *trial, const void *object)
{
    struct owned **link = &trial->owned;
    while ((*link)->object != object)
        link = &(*link)->next;
    struct owned *owned = *link;
    *link = owned->next;
    owned->release(owned->object);
    free(owned);
}

void *trial_allocate(struct trial *trial, uint64_t size)
{
    void *memory = calloc(size + 1, 1);
    if (!memory)
        trial_fail(trial, "out of host memory");
    trial_own(trial, memory, free);
    return memory;
}

static void release_queue(void *queue)
{
    hal_queue_release(queue);
}

hal_queue *trial_queue(struct trial *trial)
{
    hal_queue *queue;
    trial_ok(trial, hal_queue_create(trial->device, &queue));
    trial_own(trial, queue, release_queue);
    return queue;
}

/* A linear congruential step, with its good high bits folded into the low ones. */
static uint64_t next_random(uint64_t *state)
{
    *state = *state * UINT64_C(6364136223846793005) + 1;
    return *state ^ (*state >> 32);
}

uint64_t trial_random(struct trial *trial, uint64_t bound)
{
    return next_random(&trial->random) % bound;
}

void trial_randomize(struct trial *trial, void *bytes, uint64_t size)
{
    uint64_t state = trial->random, at = 0, word;
    for (; word = next_random(&state), size - at >= sizeof word; at += sizeof word)
        memcpy((uint8_t *)bytes + at, &word, sizeof word);
    memcpy((uint8_t *)bytes + at, &word, size - at);
    trial->random = state;
}
