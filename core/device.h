/* An open device. One lock guards it and everything that belongs to it. A function whose comment
 * says that it "may wait" lets go of the lock meanwhile, so anything may have changed after it. */
#ifndef HAL_CORE_DEVICE_H
#define HAL_CORE_DEVICE_H

#include "budget.h"
#include "error.h"
#include "handles.h"
#include "hazards.h"
#include "loader.h"
#include "pool.h"
#include "workers.h"

#include <hal/hal.h>
#include <pthread.h>

#define STAGING_POOL HAL_MEMORY_KIND_COUNT

struct hal_device {
    pthread_mutex_t lock;
    uint64_t references; /* the program's handle, and each object that the program holds */
    bool lost;
    bool has_garbage; /* blocks or kernels wait to go back to the driver */
    bool pooling;

    hal_queue *queues[MAX_QUEUES];
    uint64_t finished[MAX_QUEUES]; /* each queue's last command that is known to have finished */
    unsigned queue_count;
    uint32_t download_count; /* that have yet to reach the program's memory */

    struct claim *claims;
    pthread_cond_t claim_ended;

    struct hal_budget budget; /* heads the list of named ones */
    struct handles handles;
    hal_pipeline *pipelines;
    hal_pipeline *released_pipelines;
    uint64_t blocks_made;
    struct workers workers;

    const struct backend *backend;
    hal_compute_device plugin;
    hal_plugin_device *native;
    hal_device_info info;
    char loss[512];
    struct pool pools[HAL_MEMORY_KIND_COUNT + 1];
};

hal_status device_create(const struct backend *backend, const hal_device_info *info,
                         const hal_device_desc *desc, hal_device **device);

static inline void device_lock(hal_device *device)
{
    pthread_mutex_lock(&device->lock);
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
#define LOCKED(device, call) (device_lock(device), device_unlock_with(device, call))

/* Drops a reference, then the lock. The last one destroys the device. */
void device_release_and_unlock(hal_device *device);

/* Passes on what a plugin returned, and latches the loss of the device. */
hal_status device_check(hal_device *device, hal_status status);

static inline hal_status device_usable(const hal_device *device)
{
    return device->lost ? FAIL(HAL_ERROR_DEVICE_LOST, "the device is lost: %s", device->loss)
                        : HAL_OK;
}

/* Frees blocks and kernels that are no longer wanted, but only if the device is idle, since a
 * driver may wait for all work before it frees anything. */
void device_collect_garbage(hal_device *device);

#endif
