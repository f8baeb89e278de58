#include "repeats.h"

#include "batch.h"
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

/* Dispatches that never repeat still gain from a graph: a plain chain, whose kernels are swapped.
 * Its length is a power of two, so that few are needed. A short program is spared making them. */
#define SHORTEST_CHAIN 4
#define COMMANDS_BEFORE_CHAINS 1024

struct repeat {
    XXH128_hash_t shape;
    hal_plugin_graph *graph;
    uint64_t last_launch; /* in the device's count */
    uint64_t last_command;
    unsigned queue;
    uint32_t count;
    bool uncertain;        /* an update failed halfway, so it may name any kernel */
    uint64_t identities[]; /* that it was made with, then those that it has now */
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
    return nullptr;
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

static void note_identities(struct sequence run, uint64_t *identities)
{
    for (uint32_t i = 0; i < run.count; i++)
        identities[i] = command_identity((const struct command *)run.commands[i]);
}

static struct repeat *build(hal_queue *queue, struct sequence run, XXH128_hash_t shape, bool chain)
{
    hal_device *device = queue->device;
    struct repeats *repeats = &device->repeats;
    if (!seen_before(repeats, shape) || repeats->debt > DEBT_LIMIT || !make_room(device))
        return nullptr;
    repeats->debt += BUILD_COST(run.count);
    struct repeat *repeat = calloc(1, sizeof *repeat + 2 * run.count * sizeof *repeat->identities);
    if (!repeat ||
        (chain ? shape_build_chain : shape_build)(device, run, &repeat->graph) != HAL_OK) {
        free(repeat);
        return nullptr;
    }
    repeat->shape = shape;
    repeat->queue = queue->index;
    repeat->count = run.count;
    note_identities(run, repeat->identities);
    repeats->keys[repeats->count] = shape.low64;
    return repeats->cached[repeats->count++] = repeat;
}

/* The barriers within the run were meant for commands outside it too. */
static hal_status launch(hal_queue *queue, struct repeat *repeat, struct sequence run)
{
    hal_device *device = queue->device;
    const hal_compute_device *plugin = &device->plugin;
    repeat->uncertain = true;
    TRY(plugin->graph_update(device->native, repeat->graph, 0, run.commands, run.count));
    repeat->uncertain = false;
    note_identities(run, repeat->identities + run.count);
    if (plugin->barrier)
        TRY(plugin->barrier(queue->native, HAL_STAGE_BOTH, HAL_STAGE_BOTH));
    TRY(plugin->graph_launch(queue->native, repeat->graph));
    queue->issued += run.count;
    queue->owes_barrier = plugin->barrier;
    repeat->last_command = queue->issued;
    repeat->last_launch = ++device->repeats.launches;
    return HAL_OK;
}

/* Whatever goes wrong with a graph, the commands can still run one by one. */
static bool try_graph(hal_queue *queue, struct sequence run, XXH128_hash_t shape, bool chain)
{
    hal_device *device = queue->device;
    struct repeat *repeat = find(&device->repeats, shape);
    if (!repeat)
        repeat = build(queue, run, shape, chain);
    return repeat && device_check(device, launch(queue, repeat, run)) == HAL_OK;
}

/* How many of the next commands, up to `last`, are dispatches that one chain can take. */
static uint32_t count_alike(hal_queue *queue, uint64_t last)
{
    const struct command *first = queue_command(queue, queue->issued + 1);
    uint32_t count = 0;
    for (; queue->issued + count < last; count++) {
        const struct command *command = queue_command(queue, queue->issued + count + 1);
        if (command->type != COMMAND_DISPATCH || command->portable != first->portable)
            break;
    }
    return count;
}

static hal_status issue_in_chains(hal_queue *queue, struct sequence run)
{
    uint64_t first = queue->issued, last = first + run.count;
    while (queue->issued < last) {
        TRY(device_usable(queue->device));
        uint32_t alike = first < COMMANDS_BEFORE_CHAINS ? 0 : count_alike(queue, last);
        if (alike >= SHORTEST_CHAIN) {
            struct sequence chain = {run.commands + (queue->issued - first),
                                     1U << (31 - __builtin_clz(alike))};
            uint32_t key[] = {chain.count, queue->index,
                              queue_command(queue, queue->issued + 1)->portable};
            if (try_graph(queue, chain, XXH3_128bits(key, sizeof key), true))
                continue;
            alike = chain.count;
        }
        for (uint32_t i = 0; i < alike || i == 0; i++)
            TRY(queue_issue_next(queue));
    }
    return HAL_OK;
}

hal_status repeats_issue(hal_queue *queue, uint64_t last)
{
    hal_device *device = queue->device;
    const hal_command *commands[BATCH_LENGTH];
    struct sequence run = {commands, 0};
    uint64_t issued = queue->issued;
    for (; issued + run.count < last && can_join(queue_command(queue, issued + run.count + 1));
         run.count++)
        commands[run.count] = &queue_command(queue, issued + run.count + 1)->plain;
    if (run.count < 2)
        return queue_issue_next(queue);

    /* Launches of one graph run in turn, so each queue has its own. */
    bool launched = try_graph(queue, run, shape_hash(run, queue->index), false);
    uint64_t credit =
        launched ? run.count / 2
                 : (issued + run.count) / LAUNCHES_PER_CREDIT - issued / LAUNCHES_PER_CREDIT;
    device->repeats.debt -= min_u64(device->repeats.debt, credit);
    return launched ? HAL_OK : issue_in_chains(queue, run);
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

static bool names_kernel(const struct repeat *repeat, const hal_plugin_kernel *kernel)
{
    for (uint32_t i = 0; i < 2 * repeat->count; i++)
        if (repeat->identities[i] == (uintptr_t)kernel)
            return true;
    return repeat->uncertain;
}

bool repeats_forget(hal_device *device, const hal_plugin_kernel *kernel)
{
    bool all = true;
    for (uint32_t i = device->repeats.count; i-- > 0;) {
        const struct repeat *repeat = device->repeats.cached[i];
        if (kernel && !names_kernel(repeat, kernel))
            continue;
        if (has_finished(device, repeat))
            drop(device, i);
        else
            all = false;
    }
    return all;
}
