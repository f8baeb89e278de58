#include "command.h"
#include "kernel_options.h"
#include "output.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const char help[] =
    "Usage: hal compile KERNEL --to spirv|cuda|opencl [-o FILE] [OPTION]...\n"
    "Turns GLSL or SPIR-V into SPIR-V, CUDA C or OpenCL C. Needs no device.\n\n"
    "  --to FORMAT                 what to make\n"
    "  -o, --output FILE           where to write it (default: standard output)\n"
    "  --depfile FILE              also write a Make rule that lists the included files\n"
    "\n" KERNEL_OPTIONS_HELP;

static void write_for_make(FILE *rule, const char *path)
{
    for (; *path; path++)
        fprintf(rule, "%s%c", *path == '$' ? "$" : strchr(" #\t", *path) ? "\\" : "", *path);
}

static bool write_rule(struct output *output, const char *target, const char *kernel,
                       const char *includes)
{
    char *text = nullptr;
    size_t size;
    FILE *rule = open_memstream(&text, &size);
    if (!rule)
        return FAILURE("out of memory");
    write_for_make(rule, target);
    fputs(": ", rule);
    write_for_make(rule, kernel);
    for (; *includes; includes += strlen(includes) + 1) {
        fputc(' ', rule);
        write_for_make(rule, includes);
    }
    bool ok = (fclose(rule) == 0 || FAILURE("out of memory")) &&
              output_write(output, text, size, "\n", 1) && output_commit(output);
    output_discard(output);
    free(text);
    return ok;
}

static bool compile(int argc, char **argv)
{
    enum { OPTION_TO = FIRST_COMMAND_OPTION, OPTION_DEPFILE };
    static const struct option options[] = {KERNEL_OPTIONS,
                                            {"to", required_argument, nullptr, OPTION_TO},
                                            {"output", required_argument, nullptr, 'o'},
                                            {"depfile", required_argument, nullptr, OPTION_DEPFILE},
                                            {}};
    static struct kernel_options kernel;
    const char *format = nullptr, *output_name = "-", *rule_name = nullptr;
    for (int option; (option = next_option(argc, argv, KERNEL_OPTION_LETTERS "o:", options)) > 0;) {
        if (option == OPTION_TO)
            format = optarg;
        else if (option == OPTION_DEPFILE)
            rule_name = optarg;
        else if (option == 'o')
            output_name = optarg;
        else
            kernel_take_option(&kernel, option, optarg);
    }
    kernel_take_operand(&kernel, argc, argv);
    if (!format)
        usage_error("--to is required: spirv, cuda or opencl");
    bool binary = strcmp(format, HAL_FORMAT_SPIRV) == 0;
    if (!binary && strcmp(format, HAL_FORMAT_CUDA) != 0 && strcmp(format, HAL_FORMAT_OPENCL) != 0)
        usage_error("--to: expected spirv, cuda or opencl, got '%s'", format);

    struct output output, rule;
    if (!kernel_prepare_output(&kernel, &output, output_name) ||
        (rule_name && !kernel_prepare_output(&kernel, &rule, rule_name)))
        return false;
    if (binary && output.kind == OUTPUT_STDOUT && isatty(STDOUT_FILENO))
        usage_error("SPIR-V is binary: write it to a pipe, or to a file with -o");

    hal_code *code = nullptr;
    bool ok = succeeded(hal_compile(&kernel.desc, format, nullptr, &code)) &&
              output_write(&output, "", 0, code->data, code->size) && output_commit(&output) &&
              (!rule_name || write_rule(&rule, output_name, kernel.desc.path, code->includes));
    output_discard(&output);
    hal_code_release(code);
    return ok;
}

const struct command compile_command = {"compile", "turn a kernel into SPIR-V, CUDA C or OpenCL C",
                                        help, compile};
