#include "kernel_options.h"

#include "input.h"
#include "values.h"

#include <string.h>

static uint32_t next_index(const char *option, uint32_t *count, uint32_t limit)
{
    if (*count == limit)
        usage_error("%s: at most %u can be given", option, limit);
    return (*count)++;
}

static void add_define(struct kernel_options *kernel, char *text)
{
    const char *name = strsep(&text, "=");
    uint32_t index = next_index("-D", &kernel->desc.define_count, KERNEL_MAX_LIST);
    kernel->defines[index] = (hal_define){name, text};
}

static void add_constant(struct kernel_options *kernel, char *text)
{
    char *typed_value = split_value("--spec", "ID=TYPE:VALUE", text, '=');
    struct scalar value = parse_typed_value("--spec", typed_value);
    uint32_t index = next_index("--spec", &kernel->desc.constant_count, KERNEL_MAX_LIST);
    kernel->constants[index] = (hal_constant){
        .id = parse_count("--spec", text), .size = value.type.size, .value.u64 = value.bits};
}

static void add_bindings(struct kernel_options *kernel, char *list)
{
    static const char option[] = "--bindings";
    while (list) {
        char *set = strsep(&list, ",");
        char *rest = split_value(option, "SET:BINDING[:ELEMENT]", set, ':');
        hal_binding *binding =
            &kernel->bindings[next_index(option, &kernel->desc.binding_count, HAL_MAX_SLOTS)];
        binding->set = parse_count(option, set);
        binding->binding = parse_count(option, strsep(&rest, ":"));
        binding->element = rest ? parse_count(option, rest) : 0;
    }
}

void kernel_take_option(struct kernel_options *kernel, int option, char *value)
{
    hal_pipeline_desc *desc = &kernel->desc;
    switch (option) {
    case 'D':
        add_define(kernel, value);
        break;
    case 'I':
        kernel->include_dirs[next_index("-I", &desc->include_dir_count, KERNEL_MAX_LIST)] = value;
        break;
    case OPTION_ENTRY:
        desc->entry = value;
        break;
    case OPTION_FORMAT:
        desc->format = value;
        break;
    case OPTION_SPEC:
        add_constant(kernel, value);
        break;
    case OPTION_BINDINGS:
        add_bindings(kernel, value);
        break;
    case OPTION_SUBGROUP_SIZE:
        desc->subgroup_size = parse_count("--subgroup-size", value);
        break;
    case OPTION_UNCHECKED:
        desc->flags |= HAL_PIPELINE_UNCHECKED;
        break;
    default:
        break;
    }
}

static const char *format_by_suffix(const char *path)
{
    static const char *const formats[][2] = {{".spv", HAL_FORMAT_SPIRV},
                                             {".cu", HAL_FORMAT_CUDA},
                                             {".ptx", HAL_FORMAT_PTX},
                                             {".cubin", HAL_FORMAT_CUBIN},
                                             {".cl", HAL_FORMAT_OPENCL}};
    for (size_t i = 0; i < COUNT_OF(formats); i++) {
        if (path_has_suffix(path, formats[i][0]))
            return formats[i][1];
    }
    return nullptr;
}

void kernel_take_operand(struct kernel_options *kernel, int argc, char **argv)
{
    if (optind == argc)
        usage_error("name a kernel file");
    hal_pipeline_desc *desc = &kernel->desc;
    desc->path = argv[optind++];
    expect_no_operands(argc, argv);

    if (!desc->format)
        desc->format = format_by_suffix(desc->path);
    desc->defines = desc->define_count ? kernel->defines : nullptr;
    desc->include_dirs = desc->include_dir_count ? kernel->include_dirs : nullptr;
    desc->constants = desc->constant_count ? kernel->constants : nullptr;
    desc->bindings = desc->binding_count ? kernel->bindings : nullptr;
}

bool kernel_is_native(const struct kernel_options *kernel)
{
    const char *format = kernel->desc.format;
    return format && strcmp(format, HAL_FORMAT_GLSL) != 0 && strcmp(format, HAL_FORMAT_SPIRV) != 0;
}

bool kernel_prepare_output(const struct kernel_options *kernel, struct output *output,
                           const char *name)
{
    if (!output_prepare(output, name))
        return false;
    if (output_replaces(output, kernel->desc.path))
        usage_error("the output %s would replace the kernel", name);
    return true;
}
