#include "log.h"

#include "error.h"
#include "variables.h"

#include <pthread.h>
#include <stdarg.h>
#include <stdio.h>
#include <strings.h>

static const char *const level_names[] = {"off", "error", "warning", "info", "debug"};

/* Held during the callback, so that one which was replaced is no longer running. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static hal_log_callback chosen_callback;
static void *chosen_user;
static _Atomic hal_log_level chosen_level;

void hal_log_set_callback(hal_log_callback callback, void *user, hal_log_level level)
{
    pthread_mutex_lock(&lock);
    chosen_callback = callback;
    chosen_user = user;
    chosen_level = level;
    pthread_mutex_unlock(&lock);
}

void log_after_fork(void)
{
    lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
}

/* The index of the level that HAL_LOG names, or -1. "warn" will do for "warning". */
static int level_from_variable(void)
{
    const char *name = variable("HAL_LOG");
    if (!name)
        return HAL_LOG_WARNING;
    for (int level = 0; level < (int)COUNT_OF(level_names); level++)
        if (strncasecmp(name, level_names[level], strlen(name)) == 0)
            return level;
    return -1;
}

hal_status log_check_variable(void)
{
    if (level_from_variable() < 0)
        return FAIL(HAL_ERROR_CONFIG, "HAL_LOG is \"%s\": use off, error, warning, info or debug",
                    variable("HAL_LOG"));
    return HAL_OK;
}

bool log_enabled(hal_log_level level)
{
    return (int)level <= (chosen_level ? (int)chosen_level : level_from_variable());
}

void log_message(hal_log_level level, const char *format, ...)
{
    if (level < HAL_LOG_ERROR || level > HAL_LOG_DEBUG || !log_enabled(level))
        return;
    char message[ERROR_CAPACITY];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);

    pthread_mutex_lock(&lock);
    if (chosen_callback)
        chosen_callback(chosen_user, level, message);
    else
        fprintf(stderr, "hal: %s: %s\n", level_names[level], message);
    pthread_mutex_unlock(&lock);
}
