/* Learning when work has finished. */
#include "groups.h"
#include "mirror.h"

#include <inttypes.h>
#include <string.h>
#include <time.h>

#define SECOND INT64_C(1000000000)

static int64_t host_time(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * SECOND + now.tv_nsec;
}

static void release_event(void *event)
{
    hal_event_release(event);
}

static hal_event *mark(struct trial *trial, hal_status (*place)(hal_queue *, hal_event **))
{
    hal_event *event;
    trial_ok(trial, place(trial->queue, &event));
    trial_own(trial, event, release_event);
    return event;
}

static void poll_until_done(struct trial *trial, hal_event *event)
{
    bool done = false;
    for (int64_t start = host_time(); !done;) {
        if (host_time() - start > 60 * SECOND)
            trial_fail(trial, "it was not done within a minute");
        trial_ok(trial, hal_event_poll(event, &done));
    }
}

void check_events(struct trial *trial)
{
    static const char *const ways[] = {"polled", "waited for", "waited for with a timeout",
                                       "waited for by another queue"};
    hal_pipeline *affine = kernel_create(trial, KERNEL_AFFINE);
    hal_queue *other = trial_queue(trial);
    struct mirror buffer = mirror_create(trial, 256 * KIB);
    uint8_t *got = trial_allocate(trial, buffer.size);

    for (size_t way = 0; way < COUNT_OF(ways); way++) {
        trial_step(trial, "a download whose event is %s", ways[way]);
        for (int i = 0; i < 10; i++)
            mirror_affine(trial, affine, buffer, 0, buffer, 0, buffer.size);
        trial_ok(trial, hal_queue_download(trial->queue, buffer.buffer, 0, got, buffer.size));
        hal_event *event = mark(trial, hal_queue_event);
        if (way == 0) {
            poll_until_done(trial, event);
        } else if (way < 3) {
            trial_ok(trial, hal_event_wait(event, way == 1 ? HAL_FOREVER : 60 * SECOND));
        } else {
            trial_ok(trial, hal_queue_wait_event(other, event));
            trial_ok(trial, hal_queue_wait(other));
            bool done;
            trial_ok(trial, hal_event_poll(event, &done));
            if (!done)
                trial_fail(trial, "that queue finished first");
        }
        trial_compare(trial, got, buffer.bytes, buffer.size);
    }
}

void check_timestamps(struct trial *trial)
{
    if (!(trial->info->features & HAL_FEATURE_TIMESTAMPS))
        trial_skip(trial, "the device has no timestamps");
    struct mirror buffer = mirror_create(trial, MIB);

    trial_step(trial, "two timestamps 20 ms apart");
    int64_t began = host_time(), elapsed;
    hal_event *first = mark(trial, hal_queue_timestamp);
    trial_ok(trial, hal_event_wait(first, HAL_FOREVER));
    nanosleep(&(struct timespec){.tv_nsec = SECOND / 50}, nullptr);
    hal_event *last = mark(trial, hal_queue_timestamp);
    trial_ok(trial, hal_event_elapsed(first, last, &elapsed));
    int64_t most = host_time() - began;
    if (elapsed < SECOND / 60 || elapsed > most + most / 5)
        trial_fail(trial, "they are %" PRId64 " ns apart, within %" PRId64, elapsed, most);

    trial_step(trial, "more timestamps than a queue has slots");
    first = last;
    hal_event *events[1500];
    for (size_t i = 0; i < COUNT_OF(events); i++) {
        mirror_fill(trial, buffer, i % 100 * 4, 4);
        events[i] = mark(trial, hal_queue_timestamp);
    }
    for (size_t i = 0; i < COUNT_OF(events); first = events[i++]) {
        trial_ok(trial, hal_event_elapsed(first, events[i], &elapsed));
        if (elapsed < 0)
            trial_fail(trial, "number %zu is %" PRId64 " ns after the one before", i, elapsed);
    }
    mirror_verify(trial, buffer);
}
