#include "api.h"

static const char *code_name(cl_int code)
{
#define NAME(error)                                                                                \
    case error:                                                                                    \
        return #error
    switch (code) {
        NAME(CL_DEVICE_NOT_AVAILABLE);
        NAME(CL_COMPILER_NOT_AVAILABLE);
        NAME(CL_MEM_OBJECT_ALLOCATION_FAILURE);
        NAME(CL_OUT_OF_RESOURCES);
        NAME(CL_OUT_OF_HOST_MEMORY);
        NAME(CL_BUILD_PROGRAM_FAILURE);
        NAME(CL_MAP_FAILURE);
        NAME(CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
        NAME(CL_INVALID_VALUE);
        NAME(CL_INVALID_COMMAND_QUEUE);
        NAME(CL_INVALID_MEM_OBJECT);
        NAME(CL_INVALID_BINARY);
        NAME(CL_INVALID_BUILD_OPTIONS);
        NAME(CL_INVALID_ARG_VALUE);
        NAME(CL_INVALID_ARG_SIZE);
        NAME(CL_INVALID_WORK_GROUP_SIZE);
        NAME(CL_INVALID_OPERATION);
        NAME(CL_INVALID_BUFFER_SIZE);
        NAME(CL_PLATFORM_NOT_FOUND_KHR);
    default:
        return "error";
    }
#undef NAME
}

static hal_status status_of(cl_int code)
{
    switch (code) {
    case CL_MEM_OBJECT_ALLOCATION_FAILURE:
    case CL_OUT_OF_HOST_MEMORY:
        return HAL_ERROR_OUT_OF_MEMORY;
    /* Our queue is never invalid, unless a faulting kernel has ended it. */
    case CL_INVALID_COMMAND_QUEUE:
    case CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST:
        return HAL_ERROR_DEVICE_LOST;
    default:
        return HAL_ERROR_DRIVER;
    }
}

hal_status api_fail(cl_int code, const char *call)
{
    return FAIL(status_of(code), "%s: %s (%d)", call, code_name(code), code);
}
