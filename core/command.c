#include "command.h"

#include "plan.h"
#include "queue.h"

hal_status command_prepare(struct command *command, enum command_type type, size_t argument_size)
{
    static const char *const labels[COMMAND_NATIVE + 1] = {
        [COMMAND_UPLOAD] = "upload",     [COMMAND_DOWNLOAD] = "download",
        [COMMAND_COPY] = "copy",         [COMMAND_FILL] = "fill",
        [COMMAND_PREFETCH] = "prefetch", [COMMAND_NATIVE] = "native work",
    };
    if (argument_size > command->argument_capacity) {
        void *arguments = realloc(command->arguments, argument_size);
        if (!arguments)
            return FAIL_NO_MEMORY();
        command->arguments = arguments;
        command->argument_capacity = argument_size;
    }
    command->type = type;
    command->plain.type = (hal_command_type)type;
    command->label = labels[type];
    command->fenced = false;
    return HAL_OK;
}

/* After a failure, the next try goes on where this one stopped. */
static hal_status replay(hal_queue *queue, struct command *command)
{
    const struct plan *plan = command->graph.plan;
    if (plan->native)
        return queue->device->plugin.graph_launch(queue->native, plan->native);
    for (; command->graph.replayed < plan->command_count; command->graph.replayed++)
        TRY(command_issue(queue, &plan->commands[command->graph.replayed]));
    return HAL_OK;
}

hal_status command_issue(hal_queue *queue, struct command *command)
{
    const hal_compute_device *plugin = &queue->device->plugin;
    const hal_transfer *transfer = &command->plain.transfer;
    hal_plugin_queue *native = queue->native;
    if (plugin->barrier && (command->fenced || queue->owes_barrier))
        TRY(plugin->barrier(native, HAL_STAGE_BOTH, HAL_STAGE_BOTH));
    else if (plugin->barrier && command->plain.barrier)
        TRY(plugin->barrier(native, command->plain.barrier, 1U << command_stage(command->type)));
    queue->owes_barrier = false;

    switch (command->type) {
    case COMMAND_DISPATCH:
        return plugin->dispatch(native, &command->plain.launch);
    case COMMAND_UPLOAD:
        return plugin->upload(native, &transfer->to, &transfer->from);
    case COMMAND_DOWNLOAD:
        return plugin->download(native, &transfer->to, &transfer->from);
    case COMMAND_COPY:
        return plugin->copy(native, &transfer->to, &transfer->from);
    case COMMAND_FILL:
        return plugin->fill(native, &transfer->to, transfer->pattern);
    case COMMAND_PREFETCH:
        return plugin->prefetch(native, &transfer->to, command->to_host);
    case COMMAND_INDIRECT:
        return plugin->dispatch_indirect(native, &command->plain.launch, &command->groups);
    case COMMAND_WAIT:
        return command->wait.value <= command->wait.queue->finished_value
                   ? HAL_OK
                   : plugin->queue_wait(native, command->wait.queue->native, command->wait.value);
    case COMMAND_TIMESTAMP:
        return stamps_issue(queue, command->event, nullptr);
    case COMMAND_GRAPH:
        return replay(queue, command);
    case COMMAND_NATIVE:
        break;
    }
    return HAL_OK;
}
