#include "filter.h"

#include "blur_comp.h"
#include "edges_comp.h"

#include <sys/param.h>

/* A picture goes through in bands of rows, since a device may bind as little as 128 MiB and run
 * only 65,535 groups along an axis. */
enum { MAX_BAND_SIZE = 64 << 20, MAX_BAND_ROWS = 4096 };

/* Rows above and below a band that its result depends on: two for the blur, one for the edges. */
enum { HALO = 3 };

hal_status filter_create(hal_device *device, struct filter *filter)
{
    *filter = (struct filter){.device = device};
    hal_pipeline_desc blur = {.code = blur_comp, .label = "blur"};
    hal_pipeline_desc edges = {.code = edges_comp, .label = "edges"};
    hal_status status = hal_pipeline_create(device, &blur, &filter->blur);
    return status ? status : hal_pipeline_create(device, &edges, &filter->edges);
}

void filter_release(struct filter *filter)
{
    hal_pipeline_release(filter->blur);
    hal_pipeline_release(filter->edges);
}

/* Runs an invocation for each word of `buffers[1]`, whose rows are `stride` bytes apart. */
static hal_status enqueue(hal_queue *queue, hal_pipeline *pipeline, hal_buffer *const buffers[2],
                          const uint32_t size[2], size_t stride)
{
    const uint32_t *group = hal_pipeline_get_info(pipeline)->group_size;
    hal_dispatch_desc desc = {.pipeline = pipeline,
                              .buffers = buffers,
                              .buffer_count = 2,
                              .push = size,
                              .push_size = 2 * sizeof *size};
    return hal_queue_dispatch(queue, &desc, howmany((uint32_t)(stride / 4), group[0]),
                              howmany(size[1], group[1]), 1);
}

static hal_status enqueue_band(const struct filter *filter, const struct picture *source,
                               struct picture *result, uint32_t first, uint32_t end)
{
    hal_device *device = filter->device;
    hal_queue *queue = hal_device_queue(device);
    uint32_t top = first - MIN(first, HALO);
    uint32_t rows = MIN(end + HALO, source->height) - top;
    uint32_t size[2] = {source->width, rows};

    /* Each step reads what the one before wrote. libhal finds that out, and orders them. */
    hal_buffer *stages[3] = {nullptr};
    hal_status status =
        hal_upload(device, source->bytes + top * source->stride, rows * source->stride, &stages[0]);
    if (!status)
        status = hal_device_buffer(device, rows * source->stride, &stages[1]);
    if (!status)
        status = hal_device_buffer(device, rows * result->stride, &stages[2]);
    if (!status)
        status = enqueue(queue, filter->blur, &stages[0], size, source->stride);
    if (!status)
        status = enqueue(queue, filter->edges, &stages[1], size, result->stride);
    if (!status)
        status = hal_queue_download(queue, stages[2], (first - top) * result->stride,
                                    result->bytes + first * result->stride,
                                    (end - first) * result->stride);

    /* Safe while the device still works on them. */
    for (int i = 0; i < 3; i++)
        hal_buffer_release(stages[i]);
    return status;
}

hal_status filter_apply(const struct filter *filter, const struct picture *source,
                        struct picture *result)
{
    uint32_t band_rows = (uint32_t)MIN(howmany(MAX_BAND_SIZE, source->stride), MAX_BAND_ROWS);
    for (uint32_t first = 0; first < source->height; first += band_rows) {
        hal_status status =
            enqueue_band(filter, source, result, first, MIN(first + band_rows, source->height));
        if (status)
            return status;
    }
    return hal_device_wait(filter->device);
}
