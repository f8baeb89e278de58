/* libhal with its default settings. */
#include "contender.h"

#include <hal/hal.h>
#include <stdio.h>

static hal_device *device;
static thread_local hal_queue *queue;

static void check(hal_status status)
{
    if (status != HAL_OK)
        FAIL("%s", hal_last_error());
}

static void open_device(const device_request *request, device_id *opened)
{
    check(hal_device_open(&(hal_device_desc){.backend = request->backend}, &device));
    queue = hal_device_queue(device);

    const hal_device_info *info = hal_device_get_info(device);
    snprintf(opened->name, sizeof opened->name, "%s", info->name);
    memcpy(opened->uuid, info->uuid, sizeof opened->uuid);
    opened->is_gpu = info->type != HAL_DEVICE_CPU;
}

static void kernel_create(kernel *created)
{
    const hal_pipeline_desc desc = {
        .code = created->code->glsl,
        .label = created->name,
        .constants = &(hal_constant){.id = 0, .value.u32 = created->constant},
        .constant_count = 1,
        .flags = created->unchecked ? HAL_PIPELINE_UNCHECKED : 0,
    };
    hal_pipeline *pipeline;
    check(hal_pipeline_create(device, &desc, &pipeline));
    created->object = pipeline;
}

static buffer buffer_create(uint64_t size)
{
    hal_buffer *created;
    check(hal_device_buffer(device, size, &created));
    return (buffer){.object = created};
}

static void buffer_release(buffer released)
{
    hal_buffer_release(released.object);
}

static void wait_idle(void)
{
    check(hal_queue_wait(queue));
}

static void upload(buffer to, uint64_t offset, const void *data, uint64_t size)
{
    check(hal_queue_upload(queue, to.object, offset, data, size));
    wait_idle();
}

static void download(buffer from, uint64_t offset, void *data, uint64_t size)
{
    check(hal_queue_download(queue, from.object, offset, data, size));
    wait_idle();
}

static void copy(buffer to, uint64_t to_offset, buffer from, uint64_t from_offset, uint64_t size)
{
    check(hal_queue_copy(queue, to.object, to_offset, from.object, from_offset, size));
}

static void fill(buffer to, uint64_t offset, uint64_t size, uint32_t word)
{
    check(hal_queue_fill(queue, to.object, offset, size, word));
}

/* The result points into `buffers` and `command`. */
static hal_dispatch_desc describe(const dispatch *command, hal_buffer *buffers[MAX_BINDINGS])
{
    for (size_t i = 0; i < command->kernel->buffer_count; i++)
        buffers[i] = command->buffers[i].object;
    return (hal_dispatch_desc){
        .pipeline = command->kernel->object,
        .buffers = buffers,
        .buffer_count = command->kernel->buffer_count,
        .push = command->push,
        .push_size = command->kernel->push_size,
    };
}

static void enqueue(const dispatch *command)
{
    hal_buffer *buffers[MAX_BINDINGS];
    const hal_dispatch_desc desc = describe(command, buffers);
    check(hal_queue_dispatch(queue, &desc, command->groups[0], command->groups[1], 1));
}

static hal_graph *graph;

static void record(const dispatch *commands, size_t count)
{
    hal_graph_release(graph);
    check(hal_graph_create(device, "replay", &graph));
    for (const dispatch *command = commands; command < commands + count; command++) {
        hal_buffer *buffers[MAX_BINDINGS];
        const hal_dispatch_desc desc = describe(command, buffers);
        check(hal_graph_dispatch(graph, &desc, command->groups[0], command->groups[1], 1));
    }
}

static void update(const dispatch *commands, size_t count)
{
    for (uint32_t i = 0; i < count; i++)
        check(hal_graph_set_push(graph, i, commands[i].push, commands[i].kernel->push_size));
}

static void replay(void)
{
    check(hal_queue_launch(queue, graph));
}

static void job(dispatch command, const void *input, void *output, uint64_t size)
{
    hal_buffer *data;
    check(hal_upload(device, input, size, &data));
    command.buffers[0].object = data;
    enqueue(&command);
    check(hal_download(data, output, size));
    hal_buffer_release(data);
}

static void use_own_queue(void)
{
    check(hal_queue_create(device, &queue));
}

static buffer view_create(buffer parent, uint64_t offset, uint64_t size)
{
    hal_buffer *view;
    check(hal_buffer_view(parent.object, offset, size, &view));
    return (buffer){.object = view};
}

static buffer managed_create(uint64_t size)
{
    hal_buffer *created;
    check(hal_buffer_create(device, &(hal_buffer_desc){.size = size, .kind = HAL_MEMORY_MANAGED},
                            &created));
    return (buffer){.object = created};
}

static hal_mapping *mapping;

static void *map(buffer managed)
{
    check(hal_buffer_map(managed.object, 0, hal_buffer_size(managed.object), HAL_ACCESS_READ_WRITE,
                         &mapping));
    return mapping->data;
}

static void unmap(void)
{
    check(hal_buffer_unmap(mapping));
}

static void prefetch(buffer managed, uint64_t size, bool to_host)
{
    check(hal_queue_prefetch(queue, managed.object, 0, size, to_host ? HAL_HOST : device));
}

static void trim(void)
{
    check(hal_device_trim(device));
}

static memory_usage memory(void)
{
    hal_memory_stats stats;
    check(hal_device_memory_stats(device, &stats));
    return (memory_usage){
        .reserved = stats.kinds[HAL_MEMORY_DEVICE].reserved,
        .block_size = stats.block_size,
        .driver_free = stats.driver_free,
    };
}

const contender libhal_contender = {
    .open = open_device,
    .kernel_create = kernel_create,
    .buffer_create = buffer_create,
    .buffer_release = buffer_release,
    .upload = upload,
    .download = download,
    .dispatch = enqueue,
    .wait = wait_idle,
    .job = job,
    .copy = copy,
    .fill = fill,
    .record = record,
    .update = update,
    .replay = replay,
    .use_own_queue = use_own_queue,
    .view_create = view_create,
    .managed_create = managed_create,
    .map = map,
    .unmap = unmap,
    .prefetch = prefetch,
    .managed_release = buffer_release,
    .trim = trim,
    .memory = memory,
};
