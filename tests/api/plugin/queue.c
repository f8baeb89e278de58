/* Commands, which run as late and in as wrong an order as the barriers allow. */
#include "internal.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

enum { DISPATCH, TRANSFER, STAGE_COUNT }; /* the bit numbers of hal_stage */

struct command {
    struct command *earlier; /* among those of its stage that have not run */
    uint64_t number;
    uint64_t after[STAGE_COUNT]; /* by stage: the commands up to this number must run first */
    void (*run)(const struct command *command);

    uint32_t pattern;
    hal_plugin_kernel *kernel;
    struct cpu_group group;
    void **arguments;
    void *constants;

    uint32_t span_count;
    hal_span spans[];
};

struct hal_plugin_queue {
    pthread_mutex_t lock; /* since poll and sleep are concurrent */
    struct command *latest[STAGE_COUNT];
    uint64_t recorded;                        /* the latest command's number */
    uint64_t after[STAGE_COUNT][STAGE_COUNT]; /* for the next command of each stage */
    uint64_t batch_ends[HAL_MAX_IN_FLIGHT];
    uint64_t flushed;
    uint64_t finished;
};

hal_status queue_create(hal_plugin_device *device, hal_plugin_queue **queue)
{
    (void)device;
    *queue = allocate(sizeof **queue);
    pthread_mutex_init(&(*queue)->lock, NULL);
    COUNTER(queues)++;
    return HAL_OK;
}

void queue_destroy(hal_plugin_queue *queue)
{
    GUARANTEED(!queue->latest[DISPATCH] && !queue->latest[TRANSFER]);
    pthread_mutex_destroy(&queue->lock);
    COUNTER(queues)--;
    free(queue);
}

static struct command *command_create(void (*run)(const struct command *), uint32_t max_spans)
{
    struct command *command = allocate(sizeof *command + max_spans * sizeof(hal_span));
    command->run = run;
    return command;
}

static void command_use(struct command *command, const hal_span *span)
{
    command->spans[command->span_count++] = *span;
    span->block->memory->users++;
}

static void command_destroy(struct command *command)
{
    for (uint32_t i = 0; i < command->span_count; i++)
        command->spans[i].block->memory->users--;
    if (command->kernel)
        command->kernel->users--;
    free(command->arguments);
    free(command->constants);
    free(command);
}

static hal_status record(hal_plugin_queue *queue, int stage, struct command *command)
{
    pthread_mutex_lock(&queue->lock);
    GUARANTEED(queue->flushed - queue->finished < HAL_MAX_IN_FLIGHT);
    command->number = ++queue->recorded;
    memcpy(command->after, queue->after[stage], sizeof command->after);
    command->earlier = queue->latest[stage];
    queue->latest[stage] = command;
    pthread_mutex_unlock(&queue->lock);
    COUNTER(commands)++;
    return HAL_OK;
}

static void run_copy(const struct command *command)
{
    const hal_span *spans = command->spans;
    memcpy(device_bytes(&spans[0]), device_bytes(&spans[1]), spans[0].size);
}

static hal_status record_copy(hal_plugin_queue *queue, const hal_span *to, const hal_span *from)
{
    GUARANTEED(to->size > 0 && to->size == from->size);
    GUARANTEED(to->block != from->block || to->offset + to->size <= from->offset ||
               from->offset + from->size <= to->offset);
    struct command *command = command_create(run_copy, 2);
    command_use(command, to);
    command_use(command, from);
    return record(queue, TRANSFER, command);
}

hal_status queue_upload(hal_plugin_queue *queue, const hal_span *to, const hal_span *staging)
{
    GUARANTEED(staging->block->flags & HAL_BLOCK_STAGING);
    COUNTER(staged_transfers)++;
    return record_copy(queue, to, staging);
}

hal_status queue_download(hal_plugin_queue *queue, const hal_span *staging, const hal_span *from)
{
    GUARANTEED(staging->block->flags & HAL_BLOCK_STAGING);
    COUNTER(staged_transfers)++;
    return record_copy(queue, staging, from);
}

hal_status queue_copy(hal_plugin_queue *queue, const hal_span *to, const hal_span *from)
{
    GUARANTEED(!((to->block->flags | from->block->flags) & HAL_BLOCK_STAGING));
    return record_copy(queue, to, from);
}

static void run_fill(const struct command *command)
{
    uint8_t *bytes = device_bytes(command->spans);
    for (uint64_t at = 0; at < command->spans->size; at += sizeof command->pattern)
        memcpy(bytes + at, &command->pattern, sizeof command->pattern);
}

hal_status queue_fill(hal_plugin_queue *queue, const hal_span *to, uint32_t pattern)
{
    GUARANTEED(to->size > 0 && to->offset % 4 == 0 && to->size % 4 == 0);
    struct command *command = command_create(run_fill, 1);
    command->pattern = pattern;
    command_use(command, to);
    return record(queue, TRANSFER, command);
}

static void run_dispatch(const struct command *command)
{
    struct cpu_group group = command->group;
    for (group.id[2] = 0; group.id[2] < group.count[2]; group.id[2]++)
        for (group.id[1] = 0; group.id[1] < group.count[1]; group.id[1]++)
            for (group.id[0] = 0; group.id[0] < group.count[0]; group.id[0]++)
                command->kernel->function(&group);
}

hal_status queue_dispatch(hal_plugin_queue *queue, const hal_launch *launch)
{
    GUARANTEED(launch->groups[0] && launch->groups[1] && launch->groups[2]);
    if (!launch->kernel->function)
        return host->fail(HAL_ERROR_UNSUPPORTED, "the test plugin cannot run SPIR-V");
    struct command *command =
        command_create(run_dispatch, launch->buffer_count + launch->reached_count);
    command->kernel = launch->kernel;
    command->kernel->users++;
    command->constants = allocate(launch->constants_size + 1);
    if (launch->constants_size)
        memcpy(command->constants, launch->constants, launch->constants_size);
    command->arguments = allocate((launch->parameter_count + 1) * sizeof(void *));

    const hal_span *buffer = launch->buffers;
    for (uint32_t i = 0; i < launch->parameter_count; i++) {
        if (launch->parameters[i].kind == HAL_PARAMETER_CONSTANT) {
            command->arguments[i] = (char *)command->constants + launch->parameters[i].offset;
        } else {
            command->arguments[i] = device_bytes(buffer);
            command_use(command, buffer++);
        }
    }
    for (uint32_t i = 0; i < launch->reached_count; i++)
        command_use(command, &launch->reached[i]);

    command->group.arguments = command->arguments;
    memcpy(command->group.count, launch->groups, sizeof launch->groups);
    memcpy(command->group.size, launch->kernel->group_size, sizeof launch->groups);
    return record(queue, DISPATCH, command);
}

static void run_prefetch(const struct command *command)
{
    GUARANTEED(command->spans->block->kind == HAL_MEMORY_MANAGED);
}

hal_status queue_prefetch(hal_plugin_queue *queue, const hal_span *span, bool to_host)
{
    (void)to_host;
    struct command *command = command_create(run_prefetch, 1);
    command_use(command, span);
    COUNTER(prefetches)++;
    return record(queue, TRANSFER, command);
}

hal_status queue_barrier(hal_plugin_queue *queue, uint32_t before, uint32_t after)
{
    for (int later = 0; later < STAGE_COUNT; later++)
        for (int earlier = 0; earlier < STAGE_COUNT; earlier++)
            if (after >> later & before >> earlier & 1)
                queue->after[later][earlier] = queue->recorded;
    COUNTER(barriers)++;
    return HAL_OK;
}

hal_status queue_flush(hal_plugin_queue *queue, uint64_t value)
{
    pthread_mutex_lock(&queue->lock);
    GUARANTEED(value == queue->flushed + 1 && value - queue->finished <= HAL_MAX_IN_FLIGHT);
    queue->flushed = value;
    queue->batch_ends[value % HAL_MAX_IN_FLIGHT] = queue->recorded;
    pthread_mutex_unlock(&queue->lock);
    COUNTER(flushes)++;
    return HAL_OK;
}

hal_status queue_poll(hal_plugin_queue *queue, uint64_t value, bool *finished)
{
    pthread_mutex_lock(&queue->lock);
    GUARANTEED(value <= queue->flushed);
    *finished = value <= queue->finished;
    pthread_mutex_unlock(&queue->lock);
    return HAL_OK;
}

/* Runs each stage's commands up to a number: the latest first, after just those that it needs. */
static void run_up_to(hal_plugin_queue *queue, const uint64_t last[STAGE_COUNT])
{
    for (;;) {
        struct command **chosen = NULL;
        for (int stage = 0; stage < STAGE_COUNT; stage++) {
            struct command **link = &queue->latest[stage];
            while (*link && (*link)->number > last[stage])
                link = &(*link)->earlier;
            if (*link && (!chosen || (*link)->number > (*chosen)->number))
                chosen = link;
        }
        if (!chosen)
            return;
        struct command *command = *chosen;
        *chosen = command->earlier;
        run_up_to(queue, command->after);
        command->run(command);
        command_destroy(command);
        COUNTER(executed)++;
    }
}

hal_status queue_sleep(hal_plugin_queue *queue, uint64_t value)
{
    pthread_mutex_lock(&queue->lock);
    GUARANTEED(value <= queue->flushed);
    if (value > queue->finished) {
        uint64_t end = queue->batch_ends[value % HAL_MAX_IN_FLIGHT];
        run_up_to(queue, (uint64_t[]){end, end});
        queue->finished = value;
    }
    pthread_mutex_unlock(&queue->lock);
    COUNTER(sleeps)++;
    return HAL_OK;
}
