/* The command line of `hal run`. */
#ifndef HAL_TOOLS_RUN_OPTIONS_H
#define HAL_TOOLS_RUN_OPTIONS_H

#include "kernel_options.h"
#include "npy.h"

#define RUN_MAX_ARGUMENTS (HAL_MAX_SLOTS + HAL_MAX_PUSH_SIZE)

struct slot_files {
    const char *input;          /* NULL for --out */
    const char *result;         /* NULL for --in */
    struct array_layout layout; /* given for --out only */
};

struct run_options {
    struct kernel_options kernel;
    uint32_t groups[3];
    uint32_t slot_count;
    struct slot_files slots[HAL_MAX_SLOTS];
    uint32_t push_size;
    uint32_t push_count;
    uint8_t push[HAL_MAX_PUSH_SIZE];
    uint8_t push_value_sizes[HAL_MAX_PUSH_SIZE];
    hal_argument arguments[RUN_MAX_ARGUMENTS];
};

extern const char run_help[];

/* `run` starts out zeroed. */
void run_options_parse(struct run_options *run, int argc, char **argv);

#endif
