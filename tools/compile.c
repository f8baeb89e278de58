#include "command.h"
#include "files.h"
#include "kernel_options.h"

#include <string.h>
#include <unistd.h>

static const char help[] =
    "Usage: hal compile KERNEL --to spirv|cuda|opencl [-o FILE] [OPTION]...\n"
    "Turns GLSL or SPIR-V into SPIR-V, CUDA C or OpenCL C. Needs no device.\n\n"
    "  --to FORMAT                 what to make\n"
    "  -o, --output FILE           where to write it (default: standard output)\n"
    "\n" KERNEL_OPTIONS_HELP;

static bool compile(int argc, char **argv)
{
    enum { OPTION_TO = FIRST_COMMAND_OPTION };
    static const struct option options[] = {KERNEL_OPTIONS,
                                            {"to", required_argument, NULL, OPTION_TO},
                                            {"output", required_argument, NULL, 'o'},
                                            {0}};
    static struct kernel_options kernel;
    const char *format = NULL, *output_name = "-";
    for (int option; (option = next_option(argc, argv, KERNEL_OPTION_LETTERS "o:", options)) > 0;) {
        if (option == OPTION_TO)
            format = optarg;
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

    struct output output;
    if (!kernel_prepare_output(&kernel, &output, output_name))
        return false;
    if (binary && output.kind == OUTPUT_STDOUT && isatty(STDOUT_FILENO))
        usage_error("SPIR-V is binary: write it to a pipe, or to a file with -o");

    hal_code *code = NULL;
    bool ok = succeeded(hal_compile(&kernel.desc, format, NULL, &code)) &&
              output_write(&output, "", 0, code->data, code->size) && output_commit(&output);
    output_discard(&output);
    hal_code_release(code);
    return ok;
}

const struct command compile_command = {"compile", "turn a kernel into SPIR-V, CUDA C or OpenCL C",
                                        help, compile};
