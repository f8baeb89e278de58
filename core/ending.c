#include "ending.h"

#include "timeline.h"

#include <unistd.h>

/* Longer than a compile takes. A kernel that never ends must not keep the process. */
#define PATIENCE_NS 10'000'000'000

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static hal_device *watched;

/* The thread that exits may hold the lock itself, in a signal handler. */
static bool lock_until(pthread_mutex_t *mutex, uint64_t deadline)
{
    while (pthread_mutex_trylock(mutex) != 0) {
        if (now_ns() >= deadline)
            return false;
        nap(10'000);
    }
    return true;
}

static void outlast_work(void *)
{
    uint64_t deadline = now_ns() + PATIENCE_NS;
    if (forked || !lock_until(&lock, deadline))
        return;
    for (hal_device *device = watched; device; device = device->next_watched) {
        if (lock_until(&device->lock, deadline)) {
            device_outlast_work(device, deadline);
            device_unlock(device);
        }
    }
    pthread_mutex_unlock(&lock);
}

/* A compiler adds exit handlers while it first runs, which would come before one of ours. The
 * destructors of the exiting thread come before them all. glibc has no header for adding one. */
[[gnu::constructor]] static void watch_main_thread(void)
{
    /* NOLINTNEXTLINE(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */
    int __cxa_thread_atexit_impl(void (*destructor)(void *), void *object, void *in_library);
    if (gettid() == getpid())
        __cxa_thread_atexit_impl(outlast_work, nullptr, &watched);
}

void ending_watch(hal_device *device)
{
    if (device->info.type != HAL_DEVICE_CPU)
        return;
    pthread_mutex_lock(&lock);
    device->next_watched = watched;
    watched = device;
    pthread_mutex_unlock(&lock);
}

void ending_forget(hal_device *device)
{
    pthread_mutex_lock(&lock);
    hal_device **link = &watched;
    while (*link && *link != device)
        link = &(*link)->next_watched;
    if (*link)
        *link = device->next_watched;
    pthread_mutex_unlock(&lock);
}
