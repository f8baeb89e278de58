#include "repeats.h"

#include "queue.h"
#include "shape.h"

/* A graph moves bytes with kernels. Larger transfers are left to the copy engines. */
#define HOST_TRANSFER_LIMIT (128 * KIB)
#define DEVICE_TRANSFER_LIMIT (16 * MIB)

/* Shapes that come back only by chance must not keep the driver building. So building is paid for,
 * in units of one launch, by what graphs save and by a small share of all other launches. */
#define BUILD_COST(count) (64 + 2 * (uint64_t)(count))
#define DEBT_LIMIT 16384
#define LAUNCHES_PER_CREDIT 32

struct repeat {
    XXH128_hash_t shape;
    hal_plugin_graph *graph;
    uint64_t last_launch; /* in the device's count */
    uint64_t last_command;
    unsigned queue;
    uint32_t count;
    uint64_t identities[];
};

static bool can_join(const struct command *command)
{
    const hal_transfer *transfer = &command->plain.transfer;
    if (command->type == COMMAND_DISPATCH || command->type > COMMAND_FILL)
        return command->type == COMMAND_DISPATCH;
    bool on_device =
        transfer->to.block->kind == HAL_MEMORY_DEVICE &&
        (command->type == COMMAND_FILL || transfer->from.block->kind == HAL_MEMORY_DEVICE);
    return transfer->to.size <= (on_device ? DEVICE_TRANSFER_LIMIT : HOST_TRANSFER_LIMIT);
}

static struct repeat *find(const struct repeats *repeats, XXH128_hash_t shape)
{
    for (uint32_t i = 0; i < repeats->count; i++)
        if (repeats->keys[i] == shape.low64 && repeats->cached[i]->shape.high64 == shape.high64)
            return repeats->cached[i];
    return NULL;
}

static bool seen_before(struct repeats *repeats, XXH128_hash_t shape)
{
    for (uint32_t i = 0; i < MAX_SIGHTINGS; i++)
        if (repeats->sightings[i] == shape.low64)
            return true;
    repeats->sightings[repeats->next_sighting++ % MAX_SIGHTINGS] = shape.low64;
    return false;
}

static bool has_finished(const hal_device *device, const struct repeat *repeat)
{
    return repeat->last_command <= device->finished[repeat->queue];
}

static void drop(hal_device *device, uint32_t index)
{
    struct repeats *repeats = &device->repeats;
    device->plugin.graph_destroy(device->native, repeats->cached[index]->graph);
    free(repeats->cached[index]);
    repeats->count--;
    repeats->cached[index] = repeats->cached[repeats->count];
    repeats->keys[index] = repeats->keys[repeats->count];
}

static bool make_room(hal_device *device)
{
    const struct repeats *repeats = &device->repeats;
    if (repeats->count < MAX_REPEATS)
        return true;
    uint32_t oldest = 0;
    for (uint32_t i = 1; i < MAX_REPEATS; i++)
        if (repeats->cached[i]->last_launch < repeats->cached[oldest]->last_launch)
            oldest = i;
    if (!has_finished(device, repeats->cached[oldest]))
        return false;
    drop(device, oldest);
    return true;
}

static struct repeat *build(hal_queue *queue, struct sequence run, XXH128_hash_t shape)
{
    hal_device *device = queue->device;
    struct repeats *repeats = &device->repeats;
    if (!seen_before(repeats, shape) || repeats->debt > DEBT_LIMIT || !make_room(device))
        return NULL;
    repeats->debt += BUILD_COST(run.count);
    struct repeat *repeat = calloc(1, sizeof *repeat + run.count * sizeof *repeat->identities);
    if (!repeat || shape_build(device, run, &repeat->graph) != HAL_OK) {
        free(repeat);
        return NULL;
    }
    repeat->shape = shape;
    repeat->queue = queue->index;
    repeat->count = run.count;
    for (uint32_t i = 0; i < run.count; i++)
        repeat->identities[i] = command_identity((const struct command *)run.commands[i]);
    repeats->keys[repeats->count] = shape.low64;
    return repeats->cached[repeats->count++] = repeat;
}

/* The barriers within the run were meant for commands outside it too. */
static hal_status launch(hal_queue *queue, struct repeat *repeat, struct sequence run)
{
    hal_device *device = queue->device;
    const hal_compute_device *plugin = &device->plugin;
    TRY(plugin->graph_update(device->native, repeat->graph, 0, run.commands, run.count));
    if (plugin->barrier)
        TRY(plugin->barrier(queue->native, BOTH_STAGES, BOTH_STAGES));
    TRY(plugin->graph_launch(queue->native, repeat->graph));
    queue->issued += run.count;
    queue->owes_barrier = plugin->barrier;
    repeat->last_command = queue->issued;
    repeat->last_launch = ++device->repeats.launches;
    return HAL_OK;
}

hal_status repeats_issue(hal_queue *queue, uint64_t last, uint64_t *end)
{
    hal_device *device = queue->device;
    const hal_command *commands[BATCH_LENGTH];
    struct sequence run = {commands, 0};
    uint64_t first = queue->issued + 1;
    for (; first + run.count <= last && can_join(queue_command(queue, first + run.count));
         run.count++)
        commands[run.count] = &queue_command(queue, first + run.count)->plain;
    *end = first + run.count - (run.count > 0);
    if (run.count < 2 || getenv("X_NO_GRAPHS"))
        return HAL_OK;

    /* Launches of one graph run in turn, so each queue has its own. */
    XXH128_hash_t shape = shape_hash(run, queue->index);
    struct repeat *repeat = find(&device->repeats, shape);
    if (!repeat)
        repeat = build(queue, run, shape);
    /* Whatever goes wrong with a graph, the commands can still run one by one. */
    bool launched = repeat && device_check(device, launch(queue, repeat, run)) == HAL_OK;
    uint64_t credit =
        launched ? run.count / 2 : *end / LAUNCHES_PER_CREDIT - (first - 1) / LAUNCHES_PER_CREDIT;
    device->repeats.debt -= min_u64(device->repeats.debt, credit);
    return device_usable(device);
}

/* Cut at a fixed length, a loop whose step does not divide it would give a new shape each time.
 * So the cut goes where a hash of the last 32 commands is highest, which is the same place in every
 * step. Only hazards within the batch count: whether earlier ones are seen depends on timing. */
uint64_t repeats_cut(hal_queue *queue)
{
    uint64_t hash = 0, highest = 0, cut = queue->recorded;
    for (uint32_t length = BATCH_LENGTH / 4 + 1; length <= BATCH_LENGTH; length++) {
        const struct command *command = queue_command(queue, queue->issued + length);
        uint64_t words[] = {command_identity(command), (uint32_t)command->after};
        hash = (hash << 2) + XXH3_64bits(words, sizeof words);
        if (length >= BATCH_LENGTH / 2 && hash >= highest) {
            highest = hash;
            cut = queue->issued + length;
        }
    }
    return cut;
}

static bool runs_kernel(const struct repeat *repeat, const hal_plugin_kernel *kernel)
{
    for (uint32_t i = 0; i < repeat->count; i++)
        if (repeat->identities[i] == (uintptr_t)kernel)
            return true;
    return false;
}

void repeats_forget(hal_device *device, const hal_plugin_kernel *kernel)
{
    for (uint32_t i = device->repeats.count; i-- > 0;) {
        const struct repeat *repeat = device->repeats.cached[i];
        if (has_finished(device, repeat) && (!kernel || runs_kernel(repeat, kernel)))
            drop(device, i);
    }
}
