/* Error text. A failure is drafted where it happens, gains context on its way up, and becomes
 * hal_last_error() only if the public call fails too. */
#ifndef HAL_CORE_ERROR_H
#define HAL_CORE_ERROR_H

#include "trace.h"
#include "util.h"

/* Room for a compiler's first few dozen complaints. */
#define ERROR_CAPACITY 4096

PRINTF_LIKE(1) void error_set(const char *format, ...);
PRINTF_LIKE(1) void error_append(const char *format, ...);
PRINTF_LIKE(1) void error_prepend(const char *format, ...);
const char *error_draft(void);
void error_publish(const char *call);

/* FAIL as a function, for the plugins' host table. */
PRINTF_LIKE(2) hal_status error_fail(hal_status status, const char *format, ...);

#define FAIL(status, ...) (error_set(__VA_ARGS__), (hal_status)(status))
#define FAIL_NO_MEMORY() FAIL(HAL_ERROR_OUT_OF_MEMORY, "out of host memory")

#define FAIL_NULL(pointer) FAIL(HAL_ERROR_INVALID_ARGUMENT, #pointer " is NULL")

#define REQUIRE(condition, ...)                                                                    \
    do {                                                                                           \
        if (!(condition))                                                                          \
            return FAIL(HAL_ERROR_INVALID_ARGUMENT, __VA_ARGS__);                                  \
    } while (0)

#define REQUIRE_POINTER(pointer) REQUIRE(pointer, #pointer " is NULL")

#define REQUIRE_ZERO_TAIL(desc)                                                                    \
    REQUIRE(all_zero((desc)->reserved, sizeof(desc)->reserved),                                    \
            "the description's reserved fields are not zero")

/* Checks an out-pointer, and clears it so that a refusal leaves nothing stale. */
#define CLEAR_OUT(pointer)                                                                         \
    do {                                                                                           \
        REQUIRE_POINTER(pointer);                                                                  \
        *(pointer) = nullptr;                                                                      \
    } while (0)

/* The same for a struct. */
#define CLEAR_RESULT(pointer)                                                                      \
    do {                                                                                           \
        REQUIRE_POINTER(pointer);                                                                  \
        memset(pointer, 0, sizeof *(pointer));                                                     \
    } while (0)

static inline hal_status error_report(const char *call, uint64_t began, hal_status status)
{
    if (began)
        trace_host_span("call", call, began);
    if (status != HAL_OK)
        error_publish(call);
    return status;
}

/* Every public call that can fail returns through this. */
#define REPORT(call)                                                                               \
    ({                                                                                             \
        uint64_t began_ = tracing ? now_ns() : 0;                                                  \
        error_report(__func__, began_, call);                                                      \
    })

#endif
