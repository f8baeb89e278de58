#include "command.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

enum { EXIT_USAGE = 2 };

static char program[32] = "hal";
static const char *help;

void command_begin(const struct command *command, char **argv)
{
    snprintf(program, sizeof program, "hal %s", command->name);
    argv[0] = program; /* for getopt's own messages */
    help = command->help;
}

[[noreturn]] static void exit_with_hint(void)
{
    fprintf(stderr, "Try '%s --help'.\n", program);
    exit(EXIT_USAGE);
}

int next_option(int argc, char **argv, const char *letters, const struct option *options)
{
    int option = getopt_long(argc, argv, letters, options, nullptr);
    if (option == '?')
        exit_with_hint();
    if (option == 'h') {
        fputs(help, stdout);
        exit(EXIT_SUCCESS);
    }
    return option;
}

void expect_no_operands(int argc, char **argv)
{
    if (optind < argc)
        usage_error("unexpected argument '%s'", argv[optind]);
}

static void print_line(const char *format, va_list arguments)
{
    fprintf(stderr, "%s: ", program);
    vfprintf(stderr, format, arguments);
    fputc('\n', stderr);
}

void usage_error(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    print_line(format, arguments);
    va_end(arguments);
    exit_with_hint();
}

void print_message(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    print_line(format, arguments);
    va_end(arguments);
}

bool succeeded(hal_status status)
{
    return status == HAL_OK || FAILURE("%s", hal_last_error());
}
