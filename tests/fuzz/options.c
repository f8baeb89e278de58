/* A libFuzzer target for the command line of `hal run`, with one argument on each line. */
#include "command.h"
#include "libfuzzer.h"
#include "run_options.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static jmp_buf refused;

/* These stand in for command.c, whose versions exit. */
void usage_error(const char *format, ...)
{
    char message[256];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    longjmp(refused, 1);
}

int next_option(int argc, char **argv, const char *letters, const struct option *options)
{
    int option = getopt_long(argc, argv, letters, options, nullptr);
    if (option == '?' || option == 'h')
        longjmp(refused, 1);
    return option;
}

void expect_no_operands(int argc, char **argv)
{
    if (optind < argc)
        usage_error("%s", argv[optind]);
}

void print_message(const char *, ...)
{
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static struct run_options run;
    static char *arguments[256] = {"hal"};
    char *text = strndup((const char *)data, size), *rest = text;
    int count = 1;
    while (rest && count + 1 < (int)COUNT_OF(arguments))
        arguments[count++] = strsep(&rest, "\n");
    arguments[count] = nullptr;
    memset(&run, 0, sizeof run);
    optind = opterr = 0;
    if (setjmp(refused) == 0) {
        run_options_parse(&run, count, arguments);
        if (run.push_size > HAL_MAX_PUSH_SIZE || run.slot_count > HAL_MAX_SLOTS)
            abort();
    }
    free(text);
    return 0;
}
