/* Handles, statuses, error text and logging. */
#ifndef HAL_BASE_H
#define HAL_BASE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define HAL_VERSION_MAJOR 0
#define HAL_VERSION_MINOR 1
#define HAL_VERSION_PATCH 0

#ifdef __cplusplus
#define HAL_API extern "C" __attribute__((visibility("default")))
#else
#define HAL_API extern __attribute__((visibility("default")))
#endif

typedef struct hal_device hal_device;
typedef struct hal_queue hal_queue;
typedef struct hal_buffer hal_buffer;
typedef struct hal_budget hal_budget;
typedef struct hal_pipeline hal_pipeline;
typedef struct hal_event hal_event;
typedef struct hal_graph hal_graph;

typedef enum hal_status {
    HAL_OK = 0,
    HAL_ERROR_INVALID_ARGUMENT = 1,
    HAL_ERROR_OUT_OF_RANGE = 2,  /* a byte range leaves its buffer, or wraps */
    HAL_ERROR_LIMIT = 3,         /* past a limit of the device or of libhal */
    HAL_ERROR_UNSUPPORTED = 4,   /* a feature or format that the device lacks */
    HAL_ERROR_UNAVAILABLE = 5,   /* a backend, driver, device or file that cannot be had */
    HAL_ERROR_CONFIG = 6,        /* plugins.conf or a HAL_ variable is malformed */
    HAL_ERROR_COMPILE = 7,       /* a kernel is invalid; the message holds the compiler's log */
    HAL_ERROR_OUT_OF_MEMORY = 8, /* on the device or the host */
    HAL_ERROR_OVER_BUDGET = 9,
    HAL_ERROR_MAPPED = 10,      /* the range is reserved by a mapping */
    HAL_ERROR_DRIVER = 11,      /* the native API failed; the message holds its code */
    HAL_ERROR_DEVICE_LOST = 12, /* final: only releases and hal_device_close() still work */
    HAL_ERROR_TIMEOUT = 13,
} hal_status;

/* What a kernel, command or mapping does to a range of bytes. */
typedef enum hal_access {
    HAL_ACCESS_NONE = 0,
    HAL_ACCESS_READ = 1,
    HAL_ACCESS_WRITE = 2,
    HAL_ACCESS_READ_WRITE = 3,
} hal_access;

typedef enum hal_log_level {
    HAL_LOG_ERROR = 1,
    HAL_LOG_WARNING = 2,
    HAL_LOG_INFO = 3,
    HAL_LOG_DEBUG = 4,
} hal_log_level;

/* May be called from any thread, with libhal's locks held: it must not call libhal. */
typedef void (*hal_log_callback)(void *user, hal_log_level level, const char *message);

/* The version of the library that is loaded, such as "0.1.0". */
HAL_API const char *hal_version(void);

/* The enumerator's own name, such as "HAL_ERROR_LIMIT". */
HAL_API const char *hal_status_name(hal_status status);

/* The message of the last call that failed on this thread, or "". It begins with the call's name,
 * and stays valid until another call fails on this thread. */
HAL_API const char *hal_last_error(void);

/* Sends messages up to `level` to `callback`. NULL restores the default, which writes to standard
 * error. A level of 0 keeps the one that HAL_LOG names (default: warnings). */
HAL_API void hal_log_set_callback(hal_log_callback callback, void *user, hal_log_level level);

#endif
