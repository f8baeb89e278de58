/* A graph is a secondary command buffer. */
#include "recorder.h"

static hal_status record(hal_plugin_device *device, const hal_graph_desc *desc,
                         struct recorder *recorder)
{
    TRY(recorder_begin(recorder, device, VK_COMMAND_BUFFER_LEVEL_SECONDARY));
    for (uint32_t i = 0; i < desc->command_count; i++) {
        const hal_command *command = desc->commands[i];
        bool dispatches = command->type == HAL_COMMAND_DISPATCH;
        if (command->barrier)
            record_barrier(recorder, command->barrier,
                           dispatches ? HAL_STAGE_DISPATCH : HAL_STAGE_TRANSFER);
        if (dispatches)
            TRY(record_dispatch(recorder, &command->launch, nullptr));
        else if (command->type == HAL_COMMAND_FILL)
            record_fill(recorder, &command->transfer.to, command->transfer.pattern);
        else
            record_copy(recorder, &command->transfer.to, &command->transfer.from);
    }
    return recorder_end(recorder);
}

hal_status graph_create(hal_plugin_device *device, const hal_graph_desc *desc,
                        hal_plugin_graph **graph)
{
    hal_plugin_graph *made = calloc(1, sizeof *made);
    if (!made)
        return FAIL_NO_MEMORY();
    hal_status status = record(device, desc, &made->recorder);
    if (status == HAL_OK)
        *graph = made;
    else
        graph_destroy(device, made);
    return status;
}

void graph_destroy(hal_plugin_device *, hal_plugin_graph *graph)
{
    recorder_destroy(&graph->recorder);
    free(graph);
}
