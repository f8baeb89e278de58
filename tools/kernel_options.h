/* The kernel operand, and the options that `hal run` and `hal compile` share. */
#ifndef HAL_TOOLS_KERNEL_OPTIONS_H
#define HAL_TOOLS_KERNEL_OPTIONS_H

#include "command.h"
#include "output.h"

#define KERNEL_MAX_LIST 1024 /* of defines, of include folders and of constants */

struct kernel_options {
    hal_pipeline_desc desc;
    hal_define defines[KERNEL_MAX_LIST];
    const char *include_dirs[KERNEL_MAX_LIST];
    hal_constant constants[KERNEL_MAX_LIST];
    hal_binding bindings[HAL_MAX_SLOTS];
};

enum {
    OPTION_ENTRY = 256,
    OPTION_FORMAT,
    OPTION_SPEC,
    OPTION_BINDINGS,
    OPTION_SUBGROUP_SIZE,
    OPTION_UNCHECKED,
    FIRST_COMMAND_OPTION,
};

#define KERNEL_OPTION_LETTERS "hD:I:"

/* clang-format off */
#define KERNEL_OPTIONS                                                \
    {"help", no_argument, nullptr, 'h'},                                 \
    {"entry", required_argument, nullptr, OPTION_ENTRY},                 \
    {"format", required_argument, nullptr, OPTION_FORMAT},               \
    {"spec", required_argument, nullptr, OPTION_SPEC},                   \
    {"bindings", required_argument, nullptr, OPTION_BINDINGS},           \
    {"subgroup-size", required_argument, nullptr, OPTION_SUBGROUP_SIZE}, \
    {"unchecked", no_argument, nullptr, OPTION_UNCHECKED}
/* clang-format on */

#define KERNEL_OPTIONS_HELP                                                                        \
    "Kernel:\n"                                                                                    \
    "  -D NAME[=VALUE]             define a macro\n"                                               \
    "  -I DIR                      look for includes in DIR too\n"                                 \
    "  --spec ID=TYPE:VALUE        set a specialization constant; a bool is a u32\n"               \
    "  --entry NAME                the entry point (default: the only one, else main)\n"           \
    "  --format NAME               the kernel's format (default: by its name and contents)\n"      \
    "  --bindings SET:BINDING,...  where each slot goes (default: slot i to 0:i)\n"                \
    "  --subgroup-size N           require this subgroup size\n"                                   \
    "  --unchecked                 let bounds checks be left out\n"

void kernel_take_option(struct kernel_options *kernel, int option, char *value);

/* Takes the one operand that is left after the options, and completes `desc`. */
void kernel_take_operand(struct kernel_options *kernel, int argc, char **argv);

bool kernel_is_native(const struct kernel_options *kernel);

/* output_prepare(), for any file but the kernel's own. */
bool kernel_prepare_output(const struct kernel_options *kernel, struct output *output,
                           const char *name);

#endif
