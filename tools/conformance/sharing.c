/* What <hal/native.h> promises, as far as that can be tried without knowing the native API. */
#include "groups.h"
#include "mirror.h"

static void count_release(void *count)
{
    ++*(unsigned *)count;
}

static struct mirror wrap_part(struct trial *trial, struct mirror whole, uint64_t offset,
                               uint64_t size, unsigned *releases)
{
    const char *api = trial->info->native_api;
    hal_native_memory native;
    trial_ok(trial, hal_buffer_native(whole.buffer, api, &native));
    native.offset += offset;
    native.size = size;
    struct mirror part = {.bytes = whole.bytes + offset, .size = size};
    trial_ok(trial,
             hal_buffer_wrap(trial->device, api, &native, count_release, releases, &part.buffer));
    mirror_own(trial, part);
    return part;
}

void check_native_objects(struct trial *trial)
{
    if (!trial->info->native_api)
        trial_skip(trial, "the plugin shares none");
    static unsigned releases; /* a failure leaves this function before the callbacks come */
    releases = 0;
    hal_native_queue queue;
    trial_ok(trial, hal_queue_native(trial->queue, trial->info->native_api, &queue));
    if (!queue.handles[0])
        trial_fail(trial, "a queue has no handle");

    trial_step(trial, "wrappers that overlap a buffer and each other");
    mirror_create(trial, KIB); /* moves the next off the start of its block */
    struct mirror whole = mirror_create(trial, 64 * KIB);
    struct mirror low = wrap_part(trial, whole, KIB, 40 * KIB, &releases);
    struct mirror high = wrap_part(trial, whole, 20 * KIB, 40 * KIB, &releases);
    mirror_fill(trial, low, 0, low.size);
    trial_ok(trial,
             hal_queue_begin_native(trial->queue, &(hal_buffer_use){.buffer = high.buffer}, 1));
    trial_ok(trial, hal_queue_end_native(trial->queue));
    mirror_copy(trial, high, 30 * KIB, high, 16 * KIB, 8 * KIB);
    trial_release(trial, low.buffer);
    trial_release(trial, high.buffer);
    mirror_verify(trial, whole);
    if (releases != 2)
        trial_fail(trial, "%u of 2 release callbacks were called", releases);
}
