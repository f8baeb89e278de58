#include "error.h"

#include <stdarg.h>
#include <stdio.h>

static thread_local char draft[ERROR_CAPACITY];
static thread_local char published[ERROR_CAPACITY];

static void write_at(size_t position, const char *format, va_list arguments)
{
    vsnprintf(draft + position, sizeof draft - position, format, arguments);
}

#define WRITE_AT(position, format)                                                                 \
    do {                                                                                           \
        va_list arguments;                                                                         \
        va_start(arguments, format);                                                               \
        write_at(position, format, arguments);                                                     \
        va_end(arguments);                                                                         \
    } while (0)

void error_set(const char *format, ...)
{
    WRITE_AT(0, format);
}

hal_status error_fail(hal_status status, const char *format, ...)
{
    WRITE_AT(0, format);
    return status;
}

void error_append(const char *format, ...)
{
    WRITE_AT(strlen(draft), format);
}

void error_prepend(const char *format, ...)
{
    char rest[ERROR_CAPACITY];
    memcpy(rest, draft, sizeof rest);
    WRITE_AT(0, format);
    error_append("%s", rest);
}

const char *error_draft(void)
{
    return draft;
}

void error_publish(const char *call)
{
    error_prepend("%s: ", call);
    memcpy(published, draft, sizeof published);
}

const char *hal_last_error(void)
{
    return published;
}
