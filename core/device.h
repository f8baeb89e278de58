/* An open device. One lock guards it and everything that belongs to it. A function whose comment
 * says that it "may wait" lets go of the lock meanwhile, so anything may have changed after it. */
#ifndef HAL_CORE_DEVICE_H
#define HAL_CORE_DEVICE_H

#include "budget.h"
#include "error.h"
#include "fork.h"
#include "handles.h"
#include "hazards.h"
#include "loader.h"
#include "pool.h"
#include "repeats.h"
#include "workers.h"
#include "wrap.h"

#include <hal/hal.h>
#include <pthread.h>

enum { STAGING_POOL = HAL_MEMORY_KIND_COUNT, FOREIGN_POOL, POOL_COUNT };

struct hal_device {
    pthread_mutex_t lock;
    uint64_t references; /* the program's handle, and each object that the program holds */
    atomic_bool lost;    /* waiters read it without the lock */
    bool has_garbage;    /* blocks or kernels wait to go back to the driver */
    bool pooling;
    hal_queue *section; /* between hal_queue_begin_native() and its end */
    pthread_t section_thread;
    struct loans loans;

    hal_queue *queues[HAL_MAX_QUEUES];
    uint64_t
        finished[HAL_MAX_QUEUES]; /* each queue's last command that is known to have finished */
    unsigned queue_count;
    uint32_t download_count; /* that have yet to reach the program's memory */

    struct staged *spare_staging;
    struct claim *claims;
    pthread_cond_t changed; /* another thread has ended a claim or left a graph */
    uint32_t change_waiters;

    struct hal_budget budget; /* heads the list of named ones */
    struct handles handles;
    hal_pipeline *pipelines;
    hal_pipeline *released_pipelines;
    hal_pipeline *guard; /* see indirect.comp */
    hal_graph *graphs;
    hal_graph *released_graphs;
    uint64_t event_count;
    struct block *blocks; /* newest first */
    uint64_t blocks_made;
    unsigned number;      /* in the trace */
    int64_t clock_offset; /* from its timestamps to the host's time, or 0 */
    struct workers workers;
    hal_device *next_watched; /* see ending.h */

    const struct backend *backend;
    hal_compute_device plugin;
    hal_plugin_device *native;
    hal_device_info info;
    char loss[512];
    struct repeats repeats;
    struct pool pools[POOL_COUNT];
};

hal_status device_create(const struct backend *backend, const hal_device_info *info,
                         const hal_device_desc *desc, hal_device **device);

/* Waits for the end of another thread's native work. */
void device_await_section(hal_device *device);

static inline void device_lock(hal_device *device)
{
    pthread_mutex_lock(&device->lock);
    if (device->section)
        device_await_section(device);
}

static inline void device_unlock(hal_device *device)
{
    pthread_mutex_unlock(&device->lock);
}

static inline hal_status device_unlock_with(hal_device *device, hal_status status)
{
    device_unlock(device);
    return status;
}

/* The status of `call`, made with the lock held. */
#define LOCKED(device, call)                                                                       \
    (forked ? FAIL_FORKED() : (device_lock(device), device_unlock_with(device, call)))

/* Waits for another thread to announce a change, after which the caller looks again. */
void device_await_change(hal_device *device);

static inline void device_announce_change(hal_device *device)
{
    if (device->change_waiters)
        pthread_cond_broadcast(&device->changed);
}

/* Whether these commands, one for each queue, are known to have finished. */
bool device_has_finished(const hal_device *device, const uint64_t commands[HAL_MAX_QUEUES]);

/* Drops a reference, then the lock. The last one destroys the device. */
void device_release_and_unlock(hal_device *device);

/* Passes on what a plugin returned, and latches the loss of the device. */
hal_status device_check(hal_device *device, hal_status status);

/* Why the device takes no commands now. */
hal_status device_refuse(const hal_device *device);

static inline hal_status device_usable(const hal_device *device)
{
    return device->lost || device->section ? device_refuse(device) : HAL_OK;
}

/* Gives back all that is not in use, and that the driver can be asked for again. */
void device_trim(hal_device *device);

/* Frees blocks and kernels that are no longer wanted, but only if the device is idle, since a
 * driver may wait for all work before it frees anything. */
void device_collect_garbage(hal_device *device);

#endif
