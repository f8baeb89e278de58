#include "command.h"

#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const struct command *const commands[] = {&info_command, &run_command, &compile_command,
                                                 &check_command, &bench_command};

static void print_help(void)
{
    puts("Usage: hal COMMAND [OPTION]...\n"
         "Runs and inspects compute kernels on CUDA, Vulkan and OpenCL.\n\n"
         "Commands:");
    for (size_t i = 0; i < COUNT_OF(commands); i++)
        printf("  %-9s %s\n", commands[i]->name, commands[i]->summary);
    puts("\nOptions:\n"
         "  -h, --help     show this, or after a command, that command's options\n"
         "      --version  show libhal's version\n\n"
         "Environment:\n"
         "  HAL_BACKEND       a section of plugins.conf, or several with commas between\n"
         "  HAL_DEVICE        an index, a UUID, a PCI address, part of a name, or local-rank\n"
         "  HAL_PLUGINS_CONF  the plugins.conf to read\n\n"
         "Exit status: 0 for success, 1 for a failure, 2 for wrong usage.");
}

static bool run(int argc, char **argv)
{
    if (argc < 2)
        usage_error("name a command: info, run, compile, check or bench");
    const char *name = argv[1];
    if (strcmp(name, "--help") == 0 || strcmp(name, "-h") == 0 || strcmp(name, "help") == 0) {
        print_help();
        return true;
    }
    if (strcmp(name, "--version") == 0) {
        printf("hal %s\n", hal_version());
        return true;
    }
    for (size_t i = 0; i < COUNT_OF(commands); i++) {
        if (strcmp(name, commands[i]->name) == 0) {
            command_begin(commands[i], argv + 1);
            return commands[i]->run(argc - 1, argv + 1);
        }
    }
    usage_error("unknown %s '%s'", name[0] == '-' ? "option" : "command", name);
}

int main(int argc, char **argv)
{
    /* Past a file size limit, a write then fails, and its temporary file can be removed. */
    signal(SIGXFSZ, SIG_IGN);

    bool ok = run(argc, argv);
    if (ok && (fflush(stdout) != 0 || ferror(stdout)))
        ok = FAILURE("cannot write standard output: %s", strerror(errno));
    return ok ? EXIT_SUCCESS : EXIT_FAILURE;
}
