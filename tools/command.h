/* What the commands of `hal` share. */
#ifndef HAL_TOOLS_COMMAND_H
#define HAL_TOOLS_COMMAND_H

#include "basics.h"

#include <getopt.h>
#include <hal/hal.h>

struct command {
    const char *name;
    const char *summary;
    const char *help;
    bool (*run)(int argc, char **argv);
};

extern const struct command info_command, run_command, compile_command, check_command,
    bench_command;

/* Names the command in later messages, and gives --help its text. */
void command_begin(const struct command *command, char **argv);

/* Like getopt_long(), but deals with 'h' and with unknown options, and exits after either. */
int next_option(int argc, char **argv, const char *letters, const struct option *options);

/* Refuses whatever is left once the options and operands have been taken. */
void expect_no_operands(int argc, char **argv);

/* Exits with status 2. Only for use before anything has been opened or written. */
PRINTF_LIKE(1) [[noreturn]] void usage_error(const char *format, ...);

PRINTF_LIKE(1) void print_message(const char *format, ...);

/* Prints a message, and is false. */
#define FAILURE(...) (print_message(__VA_ARGS__), false)

/* Prints libhal's message unless the status is HAL_OK. */
bool succeeded(hal_status status);

#endif
