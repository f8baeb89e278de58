#include "command.h"

#include "conformance.h"

#include <stdio.h>

static const char help[] =
    "Usage: hal check [--kernels DIR]\n"
    "Runs the conformance suite on the device that HAL_BACKEND and HAL_DEVICE choose.\n\n"
    "  --kernels DIR  the suite's kernels in the plugin's own format, for a plugin that takes\n"
    "                 no portable kernels\n";

static bool check(int argc, char **argv)
{
    static const struct option options[] = {
        {"help", no_argument, nullptr, 'h'}, {"kernels", required_argument, nullptr, 'k'}, {}};
    const char *kernels_dir = nullptr;
    while (next_option(argc, argv, "h", options) > 0)
        kernels_dir = optarg;
    expect_no_operands(argc, argv);
    return conformance_run(kernels_dir, stdout);
}

const struct command check_command = {"check", "run the conformance suite on the chosen backend",
                                      help, check};
