/* One command, as a queue holds it back or a graph keeps it. */
#ifndef HAL_CORE_COMMAND_H
#define HAL_CORE_COMMAND_H

#include "hazards.h"

#include <hal/plugin.h>

/* NOLINTNEXTLINE(cert-int09-c): it goes on from hal_command_type */
enum command_type {
    COMMAND_DISPATCH = HAL_COMMAND_DISPATCH,
    COMMAND_UPLOAD = HAL_COMMAND_UPLOAD,
    COMMAND_DOWNLOAD = HAL_COMMAND_DOWNLOAD,
    COMMAND_COPY = HAL_COMMAND_COPY,
    COMMAND_FILL = HAL_COMMAND_FILL,
    /* These cannot be nodes of a plugin's graph. */
    COMMAND_PREFETCH,
    COMMAND_INDIRECT,
    COMMAND_WAIT,
    COMMAND_TIMESTAMP,
    COMMAND_GRAPH,
    COMMAND_NATIVE, /* stands for the program's own native work */
};

struct command {
    hal_command plain; /* the barrier, and the arguments of a dispatch or a transfer */
    enum command_type type;
    bool fenced;       /* everything earlier must finish before anything later starts */
    bool portable;     /* of a dispatch: its kernel was made from GLSL or SPIR-V */
    recent after;      /* the commands that it conflicts with */
    const char *label; /* for the trace; lasts until the command has finished */
    union {
        bool to_host;
        hal_span groups;
        hal_event *event;
        struct {
            hal_queue *queue;
            uint64_t value;
        } wait;
        struct {
            const struct plan *plan;
            uint32_t replayed;
        } graph;
    };
    void *arguments; /* what `plain.launch` points into; kept for the next command in its place */
    size_t argument_capacity;
};

static inline enum stage command_stage(enum command_type type)
{
    return type == COMMAND_DISPATCH || type == COMMAND_INDIRECT ? STAGE_DISPATCH : STAGE_TRANSFER;
}

/* What a graph's node cannot change: its kernel, or its kind of transfer. */
static inline uint64_t command_identity(const struct command *command)
{
    return command->type == COMMAND_DISPATCH ? (uintptr_t)command->plain.launch.kernel
                                             : command->type;
}

hal_status command_prepare(struct command *command, enum command_type type, size_t argument_size);

/* Hands the command, with its barrier, to the plugin. */
hal_status command_issue(hal_queue *queue, struct command *command);

#endif
