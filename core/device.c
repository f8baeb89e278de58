#include "device.h"

#include "accounting.h"
#include "ending.h"
#include "graph.h"
#include "log.h"
#include "pipeline.h"
#include "timeline.h"

#include <stdio.h>

static void device_destroy(hal_device *device)
{
    ending_forget(device);
    workers_destroy(&device->workers);
    device_lock(device);
    if (device_wait_all(device) != HAL_OK)
        log_message(HAL_LOG_INFO, "closing with unfinished work: %s", error_draft());
    while (device->queue_count > 0)
        queue_destroy(device->queues[device->queue_count - 1]);
    loans_return(device);
    if (device->guard)
        device->guard->holds--;
    device_trim(device);
    handles_destroy(&device->handles);
    if (device->native)
        device->plugin.close(device->native);
    device_unlock(device);
    pthread_mutex_destroy(&device->lock);
    free(device);
}

static hal_status device_start(hal_device *device)
{
    hal_plugin_device *native;
    TRY(device->plugin.open(device->backend->native, device->info.index, &native));
    device->native = native;
    static atomic_uint opened;
    device->number = ++opened;
    if (tracing)
        trace_device(device->number, &device->info);
    ending_watch(device);
    return LOCKED(device, queue_create(device));
}

hal_status device_create(const struct backend *backend, const hal_device_info *info,
                         const hal_device_desc *desc, hal_device **device)
{
    hal_device *made = calloc(1, sizeof *made);
    if (!made)
        return FAIL_NO_MEMORY();
    /* Copy threads take the lock for microseconds at a time: too briefly to sleep for. */
    made->lock = (pthread_mutex_t)PTHREAD_ADAPTIVE_MUTEX_INITIALIZER_NP;
    made->changed = (pthread_cond_t)PTHREAD_COND_INITIALIZER;
    made->references = 1;
    made->backend = backend;
    made->plugin = backend->plugin;
    made->info = *info;
    made->budget = (hal_budget){
        .device = made,
        .name = "device",
        .limit = desc->memory_budget ? desc->memory_budget : UINT64_MAX,
    };
    /* Without exact bounds, only a native buffer of its own keeps a kernel from its neighbours. */
    bool strays = (info->features & HAL_FEATURE_PORTABLE_KERNELS) &&
                  !(info->features & HAL_FEATURE_EXACT_BOUNDS);
    made->pooling = !strays && !(desc->flags & HAL_DEVICE_NO_POOLING);
    for (hal_memory_kind kind = 0; kind < HAL_MEMORY_KIND_COUNT; kind++)
        pool_init(&made->pools[kind], made, kind, 0);
    pool_init(&made->pools[STAGING_POOL], made, HAL_MEMORY_HOST, HAL_BLOCK_STAGING);
    pool_init(&made->pools[FOREIGN_POOL], made, HAL_MEMORY_DEVICE, HAL_BLOCK_FOREIGN);
    workers_init(&made->workers);

    hal_status status = device_start(made);
    if (status == HAL_OK)
        *device = made;
    else
        device_destroy(made);
    return status;
}

void device_release_and_unlock(hal_device *device)
{
    if (device->loans.first)
        loans_return(device);
    bool last = --device->references == 0;
    if (device->has_garbage)
        device_collect_garbage(device);
    device_unlock(device);
    if (last)
        device_destroy(device);
}

hal_status device_check(hal_device *device, hal_status status)
{
    if (status == HAL_ERROR_DEVICE_LOST && !device->lost) {
        snprintf(device->loss, sizeof device->loss, "%s", error_draft());
        device->lost = true;
    }
    return status;
}

void device_await_change(hal_device *device)
{
    device->change_waiters++;
    pthread_cond_wait(&device->changed, &device->lock);
    device->change_waiters--;
    device_await_section(device);
}

void device_await_section(hal_device *device)
{
    device->change_waiters++;
    while (device->section && !pthread_equal(device->section_thread, pthread_self()))
        pthread_cond_wait(&device->changed, &device->lock);
    device->change_waiters--;
}

hal_status device_refuse(const hal_device *device)
{
    if (device->lost)
        return FAIL(HAL_ERROR_DEVICE_LOST, "the device is lost: %s", device->loss);
    return FAIL(HAL_ERROR_INVALID_ARGUMENT, "native work was begun: call hal_queue_end_native()");
}

bool device_has_finished(const hal_device *device, const uint64_t commands[HAL_MAX_QUEUES])
{
    for (unsigned i = 0; i < device->queue_count; i++)
        if (commands[i] > device->finished[i])
            return false;
    return true;
}

void device_trim(hal_device *device)
{
    repeats_forget(device, nullptr);
    graphs_collect(device);
    pipelines_collect(device);
    pools_trim(device);
}

void device_collect_garbage(hal_device *device)
{
    if (!device_is_idle(device))
        return;
    device->has_garbage = false;
    graphs_collect(device);
    pipelines_collect(device);
    for (size_t i = 0; i < COUNT_OF(device->pools); i++)
        pool_shed(&device->pools[i]);
}

void hal_device_close(hal_device *device)
{
    if (!device || forked)
        return;
    device_lock(device);
    device->section = nullptr;
    device_announce_change(device);
    bool was_lost = device->lost;
    if (device_wait_all(device) != HAL_OK && !was_lost)
        log_message(HAL_LOG_WARNING, "hal_device_close: %s", error_draft());
    if (log_enabled(HAL_LOG_INFO))
        report_leaks(device, HAL_LOG_INFO);
    device_release_and_unlock(device);
    trace_save();
}

const hal_device_info *hal_device_get_info(const hal_device *device)
{
    return device ? &device->info : nullptr;
}

hal_queue *hal_device_queue(hal_device *device)
{
    return device ? device->queues[0] : nullptr;
}
