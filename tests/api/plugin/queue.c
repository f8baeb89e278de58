/* Queues, whose work runs as late and in as wrong an order as barriers and waits allow. */
#include "internal.h"

#include <stdlib.h>
#include <string.h>
#include <time.h>

/* The first two are the bit numbers of hal_stage. */
enum lane { DISPATCH, TRANSFER, GRAPH, MARKER, LANE_COUNT };

/* What a barrier must name to order a lane. Markers, which are waits and timestamps, need none. */
static const uint32_t lane_stages[] = {HAL_STAGE_DISPATCH, HAL_STAGE_TRANSFER,
                                       HAL_STAGE_DISPATCH | HAL_STAGE_TRANSFER};

struct work {
    struct work *earlier; /* among that of its lane which has not run */
    uint64_t number;
    uint64_t after[LANE_COUNT]; /* by lane: the work up to this number must run first */
    hal_command *command;
    hal_plugin_graph *snapshot;
    hal_plugin_queue *other;
    uint64_t other_value;
    uint64_t *time;
};

struct hal_plugin_queue {
    hal_plugin_device *device;
    struct work *latest[LANE_COUNT];
    uint64_t recorded;                      /* the latest work's number */
    uint64_t after[LANE_COUNT][LANE_COUNT]; /* for the next work of each lane */
    uint64_t batch_ends[HAL_MAX_IN_FLIGHT];
    uint64_t flushed;
    uint64_t finished;
    uint64_t vain_polls;
    uint64_t times[HAL_MAX_TIMESTAMPS];
};

static void work_destroy(struct work *work)
{
    if (work->command) {
        command_count_users(work->command, -1);
        command_free(work->command);
    }
    if (work->snapshot)
        snapshot_destroy(work->snapshot);
    free(work->command);
    free(work);
}

hal_status queue_create(hal_plugin_device *device, hal_plugin_queue **queue)
{
    MAY_FAIL(device);
    *queue = allocate(sizeof **queue);
    (*queue)->device = device;
    device->queues[device->queue_count++] = *queue;
    COUNTER(queues)++;
    return HAL_OK;
}

void queue_destroy(hal_plugin_queue *queue)
{
    for (enum lane lane = 0; lane < LANE_COUNT; lane++) {
        GUARANTEED(!queue->latest[lane] || queue->device->failed || *queue->device->backend->flaw);
        for (struct work *work; (work = queue->latest[lane]); work_destroy(work))
            queue->latest[lane] = work->earlier;
    }
    queue->device->queue_count--;
    COUNTER(queues)--;
    free(queue);
}

void queue_native(hal_plugin_queue *queue, hal_native_queue *native)
{
    native->handles[0] = queue;
}

static hal_status record(hal_plugin_queue *queue, enum lane lane, struct work given)
{
    struct work *work = memcpy(allocate(sizeof given), &given, sizeof given);
    pthread_mutex_lock(&queue->device->lock);
    GUARANTEED(queue->flushed - queue->finished < HAL_MAX_IN_FLIGHT ||
               *queue->device->backend->flaw);
    for (enum lane before = 0; before < LANE_COUNT; before++)
        work->after[before] =
            before == MARKER || work->time ? queue->recorded : queue->after[lane][before];
    work->number = ++queue->recorded;
    work->earlier = queue->latest[lane];
    queue->latest[lane] = work;
    pthread_mutex_unlock(&queue->device->lock);
    return HAL_OK;
}

static hal_status record_command(hal_plugin_queue *queue, hal_command given)
{
    MAY_FAIL(queue->device);
    hal_command *command = allocate(sizeof *command);
    *command = command_copy(&given);
    command_count_users(command, 1);
    COUNTER(commands)++;
    COUNTER(staged_transfers) +=
        given.type == HAL_COMMAND_UPLOAD || given.type == HAL_COMMAND_DOWNLOAD;
    return record(queue, given.type == HAL_COMMAND_DISPATCH ? DISPATCH : TRANSFER,
                  (struct work){.command = command});
}

hal_status queue_upload(hal_plugin_queue *queue, const hal_span *to, const hal_span *staging)
{
    return record_command(queue, (hal_command){HAL_COMMAND_UPLOAD, .transfer = {*to, *staging, 0}});
}

hal_status queue_download(hal_plugin_queue *queue, const hal_span *staging, const hal_span *from)
{
    return record_command(queue,
                          (hal_command){HAL_COMMAND_DOWNLOAD, .transfer = {*staging, *from, 0}});
}

hal_status queue_copy(hal_plugin_queue *queue, const hal_span *to, const hal_span *from)
{
    return record_command(queue, (hal_command){HAL_COMMAND_COPY, .transfer = {*to, *from, 0}});
}

hal_status queue_fill(hal_plugin_queue *queue, const hal_span *to, uint32_t pattern)
{
    return record_command(
        queue, (hal_command){HAL_COMMAND_FILL, .transfer = {.to = *to, .pattern = pattern}});
}

hal_status queue_dispatch(hal_plugin_queue *queue, const hal_launch *launch)
{
    if (!launch->kernel->function)
        return host->fail(HAL_ERROR_UNSUPPORTED, "the test plugin cannot run SPIR-V");
    return record_command(queue, (hal_command){HAL_COMMAND_DISPATCH, .launch = *launch});
}

hal_status queue_prefetch(hal_plugin_queue *queue, const hal_span *span, bool)
{
    MAY_FAIL(queue->device);
    GUARANTEED(span->block->kind == HAL_MEMORY_MANAGED);
    COUNTER(prefetches)++;
    return HAL_OK;
}

hal_status queue_launch(hal_plugin_queue *queue, hal_plugin_graph *graph)
{
    MAY_FAIL(queue->device);
    pthread_mutex_lock(&queue->device->lock);
    hal_plugin_graph *snapshot = snapshot_create(graph);
    pthread_mutex_unlock(&queue->device->lock);
    COUNTER(graph_launches)++;
    return record(queue, GRAPH, (struct work){.snapshot = snapshot});
}

hal_status queue_wait(hal_plugin_queue *queue, hal_plugin_queue *other, uint64_t value)
{
    MAY_FAIL(queue->device);
    GUARANTEED(other != queue && value <= other->flushed);
    COUNTER(queue_waits)++;
    if (has_flaw(queue->device->backend, "no_queue_wait"))
        return HAL_OK;
    return record(queue, MARKER, (struct work){.other = other, .other_value = value});
}

hal_status queue_timestamp(hal_plugin_queue *queue, uint32_t slot)
{
    MAY_FAIL(queue->device);
    GUARANTEED(slot < HAL_MAX_TIMESTAMPS);
    COUNTER(timestamps)++;
    return record(queue, MARKER, (struct work){.time = &queue->times[slot]});
}

hal_status queue_read_timestamp(hal_plugin_queue *queue, uint32_t slot, uint64_t *nanoseconds)
{
    MAY_FAIL(queue->device);
    pthread_mutex_lock(&queue->device->lock);
    *nanoseconds = has_flaw(queue->device->backend, "stopped_clock") ? 1 : queue->times[slot];
    pthread_mutex_unlock(&queue->device->lock);
    return HAL_OK;
}

hal_status queue_barrier(hal_plugin_queue *queue, uint32_t before, uint32_t after)
{
    MAY_FAIL(queue->device);
    for (enum lane later = 0; later < MARKER; later++)
        for (enum lane earlier = 0; earlier < MARKER; earlier++)
            if (!(lane_stages[later] & ~after) && !(lane_stages[earlier] & ~before))
                queue->after[later][earlier] = queue->recorded;
    COUNTER(barriers)++;
    return HAL_OK;
}

hal_status queue_flush(hal_plugin_queue *queue, uint64_t value)
{
    MAY_FAIL(queue->device);
    pthread_mutex_lock(&queue->device->lock);
    GUARANTEED(value == queue->flushed + 1);
    queue->flushed = value;
    queue->batch_ends[value % HAL_MAX_IN_FLIGHT] = queue->recorded;
    pthread_mutex_unlock(&queue->device->lock);
    COUNTER(flushes)++;
    return HAL_OK;
}

static void finish(hal_plugin_queue *queue, uint64_t value);

static void run(const hal_plugin_backend *backend, const struct work *work)
{
    if (work->command) {
        command_run(backend, work->command);
    } else if (work->snapshot) {
        snapshot_run(backend, work->snapshot);
    } else if (work->other) {
        finish(work->other, work->other_value);
    } else {
        struct timespec now;
        clock_gettime(CLOCK_MONOTONIC, &now);
        *work->time = (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
    }
}

/* Runs each lane's work up to a number: the latest first, after just what that needs. */
static void run_up_to(hal_plugin_queue *queue, const uint64_t last[LANE_COUNT])
{
    for (;;) {
        struct work **chosen = nullptr;
        for (enum lane lane = 0; lane < LANE_COUNT; lane++) {
            struct work **link = &queue->latest[lane];
            while (*link && (*link)->number > last[lane])
                link = &(*link)->earlier;
            if (*link && (!chosen || (*link)->number > (*chosen)->number))
                chosen = link;
        }
        if (!chosen)
            return;
        struct work *work = *chosen;
        *chosen = work->earlier;
        run_up_to(queue, work->after);
        run(queue->device->backend, work);
        work_destroy(work);
    }
}

static void finish(hal_plugin_queue *queue, uint64_t value)
{
    if (value <= queue->finished)
        return;
    uint64_t end = queue->batch_ends[value % HAL_MAX_IN_FLIGHT];
    run_up_to(queue, (uint64_t[]){end, end, end, end});
    queue->finished = value;
    queue->vain_polls = 0;
}

void outrun_flaw(hal_plugin_device *device)
{
    for (unsigned i = 0; *device->backend->flaw && i < device->queue_count; i++)
        finish(device->queues[i], device->queues[i]->flushed);
}

hal_status queue_poll(hal_plugin_queue *queue, uint64_t value, bool *finished)
{
    MAY_FAIL(queue->device);
    pthread_mutex_lock(&queue->device->lock);
    GUARANTEED(value <= queue->flushed);
    if (value > queue->finished && ++queue->vain_polls == queue->device->backend->patience)
        finish(queue, value);
    *finished = value <= queue->finished;
    pthread_mutex_unlock(&queue->device->lock);
    return HAL_OK;
}

hal_status queue_finish(hal_plugin_queue *queue)
{
    MAY_FAIL(queue->device);
    pthread_mutex_lock(&queue->device->lock);
    uint64_t end = queue->recorded;
    run_up_to(queue, (uint64_t[]){end, end, end, end});
    pthread_mutex_unlock(&queue->device->lock);
    return HAL_OK;
}

hal_status queue_sleep(hal_plugin_queue *queue, uint64_t value)
{
    MAY_FAIL(queue->device);
    pthread_mutex_lock(&queue->device->lock);
    GUARANTEED(value <= queue->flushed);
    finish(queue, value - has_flaw(queue->device->backend, "early_wait"));
    pthread_mutex_unlock(&queue->device->lock);
    COUNTER(sleeps)++;
    return HAL_OK;
}
