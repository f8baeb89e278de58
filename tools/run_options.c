#include "run_options.h"

#include "values.h"

#include <string.h>
#include <sys/stat.h>

const char run_help[] =
    "Usage: hal run KERNEL --groups X[,Y[,Z]] [OPTION]... [BUFFER]...\n"
    "Runs a kernel once, on the device that HAL_BACKEND and HAL_DEVICE choose.\n\n"
    "  --groups X[,Y[,Z]]          how many groups to run\n"
    "  --push TYPE:VALUE,...       push constants, in order, each at its natural alignment\n\n"
    "Buffers, bound to slots 0, 1, 2, ... in the order given:\n"
    "  --in FILE                   starts as FILE\n"
    "  --out FILE=TYPE:SHAPE       starts zeroed, and is written to FILE\n"
    "  --inout FILE=RESULT         starts as FILE, and is written to RESULT\n"
    "\n" KERNEL_OPTIONS_HELP "\n"
    "Native kernels (.cu, .ptx, .cubin, .cl), which need --entry and --group-size:\n"
    "  --group-size X[,Y[,Z]]      invocations in a group\n"
    "  --args KIND,...             the parameters in order: buffer, scalar or local:BYTES\n"
    "                              (default: the buffers, then the push values)\n"
    "  --shared BYTES              CUDA's dynamic shared memory\n\n"
    "TYPE is one of " SCALAR_TYPE_NAMES ". SHAPE is like 1024 or 64x64.\n"
    "A file that ends in .npy is a NumPy array; any other is raw bytes.\n\n"
    "Example:\n"
    "  hal run saxpy.comp --groups 4 --push f32:2,u32:1000 --in x.npy --inout y.npy=sum.npy\n";

static void add_push_values(struct run_options *run, char *list)
{
    while (list) {
        struct scalar value = parse_typed_value("--push", strsep(&list, ","));
        uint32_t size = value.type.size;
        uint32_t offset = (run->push_size + size - 1) / size * size;
        if (offset + size > HAL_MAX_PUSH_SIZE)
            usage_error("--push: the values take more than %d bytes", HAL_MAX_PUSH_SIZE);
        memcpy(run->push + offset, &value.bits, size);
        run->push_size = offset + size;
        run->push_value_sizes[run->push_count++] = (uint8_t)size;
    }
}

static void add_slot(struct run_options *run, struct slot_files slot)
{
    if (run->slot_count == HAL_MAX_SLOTS)
        usage_error("at most %d buffers can be given", HAL_MAX_SLOTS);
    if ((slot.input && !*slot.input) || (slot.result && !*slot.result))
        usage_error("the buffer in slot %u has an empty file name", run->slot_count);
    run->slots[run->slot_count++] = slot;
}

static void add_out(struct run_options *run, char *text)
{
    char *equals = strrchr(text, '=');
    if (!equals)
        usage_error("--out: expected FILE=TYPE:SHAPE, got '%s'", text);
    *equals = '\0';
    add_slot(run, (struct slot_files){.result = text, .layout = parse_layout("--out", equals + 1)});
}

/* Either name may hold '=' itself, so the input ends where it first names a file. */
static void add_inout(struct run_options *run, char *text)
{
    for (char *equals = strchr(text, '='); equals; equals = strchr(equals + 1, '=')) {
        struct stat status;
        *equals = '\0';
        if (stat(text, &status) == 0 && !S_ISDIR(status.st_mode)) {
            add_slot(run, (struct slot_files){.input = text, .result = equals + 1});
            return;
        }
        *equals = '=';
    }
    const char *result = split_value("--inout", "FILE=RESULT", text, '=');
    add_slot(run, (struct slot_files){.input = text, .result = result});
}

static void add_argument(struct run_options *run, hal_argument_kind kind, uint32_t size)
{
    hal_pipeline_desc *desc = &run->kernel.desc;
    if (desc->argument_count == RUN_MAX_ARGUMENTS)
        usage_error("--args: at most %d can be given", RUN_MAX_ARGUMENTS);
    run->arguments[desc->argument_count++] = (hal_argument){.kind = kind, .size = size};
    desc->arguments = run->arguments;
}

static void add_default_arguments(struct run_options *run)
{
    for (uint32_t i = 0; i < run->slot_count; i++)
        add_argument(run, HAL_ARGUMENT_BUFFER, 0);
    for (uint32_t i = 0; i < run->push_count; i++)
        add_argument(run, HAL_ARGUMENT_SCALAR, run->push_value_sizes[i]);
}

static void add_listed_arguments(struct run_options *run, char *list)
{
    static const char local[] = "local:";
    uint32_t buffers = 0, scalars = 0;
    while (list) {
        const char *kind = strsep(&list, ",");
        if (strcmp(kind, "buffer") == 0) {
            add_argument(run, HAL_ARGUMENT_BUFFER, 0);
            buffers++;
        } else if (strcmp(kind, "scalar") == 0) {
            add_argument(run, HAL_ARGUMENT_SCALAR,
                         scalars < run->push_count ? run->push_value_sizes[scalars] : 0);
            scalars++;
        } else if (strncmp(kind, local, strlen(local)) == 0) {
            add_argument(run, HAL_ARGUMENT_SHARED, parse_count("--args", kind + strlen(local)));
        } else {
            usage_error("--args: expected buffer, scalar or local:BYTES, got '%s'", kind);
        }
    }
    if (buffers != run->slot_count || scalars != run->push_count)
        usage_error("--args lists %u buffers and %u scalars, but %u and %u are given", buffers,
                    scalars, run->slot_count, run->push_count);
}

static void describe_arguments(struct run_options *run, char *list)
{
    const hal_pipeline_desc *desc = &run->kernel.desc;
    if (!kernel_is_native(&run->kernel)) {
        if (list || desc->group_size[0] || desc->shared_size)
            usage_error("--group-size, --args and --shared are only for native kernels");
    } else if (!desc->entry || !desc->group_size[0]) {
        usage_error("a kernel in the format '%s' needs --entry and --group-size", desc->format);
    } else if (list) {
        add_listed_arguments(run, list);
    } else {
        add_default_arguments(run);
    }
}

void run_options_parse(struct run_options *run, int argc, char **argv)
{
    enum { GROUPS = FIRST_COMMAND_OPTION, PUSH, IN, OUT, INOUT, GROUP_SIZE, ARGS, SHARED };
    static const struct option options[] = {KERNEL_OPTIONS,
                                            {"groups", required_argument, nullptr, GROUPS},
                                            {"push", required_argument, nullptr, PUSH},
                                            {"in", required_argument, nullptr, IN},
                                            {"out", required_argument, nullptr, OUT},
                                            {"inout", required_argument, nullptr, INOUT},
                                            {"group-size", required_argument, nullptr, GROUP_SIZE},
                                            {"args", required_argument, nullptr, ARGS},
                                            {"shared", required_argument, nullptr, SHARED},
                                            {}};
    char *groups = nullptr, *argument_list = nullptr;
    for (int option; (option = next_option(argc, argv, KERNEL_OPTION_LETTERS, options)) > 0;) {
        switch (option) {
        case GROUPS:
            groups = optarg;
            break;
        case PUSH:
            add_push_values(run, optarg);
            break;
        case IN:
            add_slot(run, (struct slot_files){.input = optarg});
            break;
        case OUT:
            add_out(run, optarg);
            break;
        case INOUT:
            add_inout(run, optarg);
            break;
        case GROUP_SIZE:
            parse_extent("--group-size", optarg, run->kernel.desc.group_size);
            break;
        case ARGS:
            argument_list = optarg;
            break;
        case SHARED:
            run->kernel.desc.shared_size = parse_count("--shared", optarg);
            break;
        default:
            kernel_take_option(&run->kernel, option, optarg);
        }
    }
    kernel_take_operand(&run->kernel, argc, argv);
    if (!groups)
        usage_error("--groups is required");
    parse_extent("--groups", groups, run->groups);
    describe_arguments(run, argument_list);
}
