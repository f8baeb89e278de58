/* Commands that are kept, to be run later. */
#include "internal.h"

#include <stdlib.h>
#include <string.h>

static void *duplicate(const void *bytes, size_t size)
{
    void *copy = allocate(size + 1);
    return size ? memcpy(copy, bytes, size) : copy;
}

hal_command command_copy(const hal_command *command)
{
    hal_command copy = *command;
    hal_launch *launch = &copy.launch;
    if (command->type == HAL_COMMAND_DISPATCH) {
        launch->buffers = duplicate(launch->buffers, launch->buffer_count * sizeof(hal_span));
        launch->reached = duplicate(launch->reached, launch->reached_count * sizeof(hal_span));
        launch->constants = duplicate(launch->constants, launch->constants_size);
        launch->kernel->users++;
    }
    return copy;
}

void command_free(const hal_command *command)
{
    if (command->type == HAL_COMMAND_DISPATCH) {
        free((void *)command->launch.buffers);
        free((void *)command->launch.reached);
        free((void *)command->launch.constants);
        command->launch.kernel->users--;
    }
}

static void count_users(const hal_span *spans, uint32_t count, int change)
{
    for (uint32_t i = 0; i < count; i++)
        spans[i].block->memory->users += change;
}

void command_count_users(const hal_command *command, int change)
{
    if (command->type == HAL_COMMAND_DISPATCH) {
        count_users(command->launch.buffers, command->launch.buffer_count, change);
        count_users(command->launch.reached, command->launch.reached_count, change);
    } else {
        count_users(&command->transfer.to, 1, change);
        count_users(&command->transfer.from, command->type != HAL_COMMAND_FILL, change);
    }
}

static void run_dispatch(const hal_launch *launch)
{
    GUARANTEED(launch->groups[0] && launch->groups[1] && launch->groups[2]);
    void *arguments[HAL_MAX_PARAMETERS];
    const hal_span *buffer = launch->buffers;
    for (uint32_t i = 0; i < launch->parameter_count; i++)
        arguments[i] = launch->parameters[i].kind == HAL_PARAMETER_CONSTANT
                           ? (uint8_t *)launch->constants + launch->parameters[i].offset
                           : device_bytes(buffer++);

    struct cpu_group group = {.arguments = arguments};
    memcpy(group.count, launch->groups, sizeof group.count);
    memcpy(group.size, launch->kernel->group_size, sizeof group.size);
    for (group.id[2] = 0; group.id[2] < group.count[2]; group.id[2]++)
        for (group.id[1] = 0; group.id[1] < group.count[1]; group.id[1]++)
            for (group.id[0] = 0; group.id[0] < group.count[0]; group.id[0]++)
                launch->kernel->function(&group);
}

static void run_fill(const hal_span *to, uint32_t pattern)
{
    GUARANTEED(to->size > 0 && to->offset % 4 == 0 && to->size % 4 == 0);
    uint8_t *bytes = device_bytes(to);
    for (uint64_t at = 0; at < to->size; at += sizeof pattern)
        memcpy(bytes + at, &pattern, sizeof pattern);
}

static void run_copy(const hal_plugin_backend *backend, const hal_command *command)
{
    hal_span to = command->transfer.to, from = command->transfer.from;
    GUARANTEED(to.size > 0 && to.size == from.size);
    GUARANTEED(to.block != from.block || to.offset + to.size <= from.offset ||
               from.offset + from.size <= to.offset);
    GUARANTEED(!(to.block->flags & HAL_BLOCK_STAGING) == (command->type != HAL_COMMAND_DOWNLOAD));
    GUARANTEED(!(from.block->flags & HAL_BLOCK_STAGING) == (command->type != HAL_COMMAND_UPLOAD));
    if (command->type == HAL_COMMAND_COPY && has_flaw(backend, "short_copy"))
        to.size -= to.size % 4;
    if (command->type == HAL_COMMAND_DOWNLOAD && has_flaw(backend, "wrong_offset"))
        from.offset -= from.offset % 4;
    memcpy(device_bytes(&to), device_bytes(&from), to.size);
}

void command_run(const hal_plugin_backend *backend, const hal_command *command)
{
    if (command->type == HAL_COMMAND_DISPATCH)
        run_dispatch(&command->launch);
    else if (command->type == HAL_COMMAND_FILL)
        run_fill(&command->transfer.to, command->transfer.pattern);
    else
        run_copy(backend, command);
    COUNTER(executed)++;
}
