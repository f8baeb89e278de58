/* One group's run: its verdict, and the things to release when it ends. A failure or a skip leaves
 * the group at once, so the cases read as straight-line code. */
#ifndef HAL_CONFORMANCE_TRIAL_H
#define HAL_CONFORMANCE_TRIAL_H

#include "basics.h"

#include <hal/hal.h>
#include <setjmp.h>

enum outcome { PASSED, SKIPPED, FAILED };

struct trial {
    hal_device *device;
    hal_queue *queue;
    const hal_device_info *info;
    const char *kernels_dir;
    hal_memory_kind kind; /* of the buffers that the group makes */

    enum outcome outcome;
    char reason[2048];
    char step[160];
    unsigned comparisons;
    unsigned dispatches;

    uint64_t random;
    struct owned *owned;
    struct download *downloads;
    jmp_buf end;
};

void trial_run(struct trial *trial, void (*group)(struct trial *trial));

/* Says what is being tried, for the message of a later failure. */
PRINTF_LIKE(2) void trial_step(struct trial *trial, const char *format, ...);
PRINTF_LIKE(2) [[noreturn]] void trial_fail(struct trial *trial, const char *format, ...);
PRINTF_LIKE(2) [[noreturn]] void trial_skip(struct trial *trial, const char *format, ...);

/* Fails with libhal's message unless a call gave HAL_OK. */
void trial_ok(struct trial *trial, hal_status status);
void trial_compare(struct trial *trial, const void *got, const void *expected, uint64_t size);

/* Has `release` called on `object` when the group ends, unless trial_release() comes first. */
void trial_own(struct trial *trial, void *object, void (*release)(void *object));
void trial_release(struct trial *trial, const void *object);

/* Host memory that the trial owns. */
void *trial_allocate(struct trial *trial, uint64_t size);

/* Another queue, which the trial owns. */
hal_queue *trial_queue(struct trial *trial);

/* Every run draws the same numbers. */
uint64_t trial_random(struct trial *trial, uint64_t bound);
void trial_randomize(struct trial *trial, void *bytes, uint64_t size);

#endif
