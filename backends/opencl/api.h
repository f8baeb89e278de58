/* OpenCL's headers, and its errors as libhal's. */
#ifndef HAL_OPENCL_API_H
#define HAL_OPENCL_API_H

#include "common.h"

#define CL_TARGET_OPENCL_VERSION 300
#define CL_USE_DEPRECATED_OPENCL_1_2_APIS
#include <CL/cl.h>
#include <CL/cl_ext.h>

hal_status api_fail(cl_int code, const char *call);

static inline hal_status api_check(cl_int code, const char *call)
{
    return code == CL_SUCCESS ? HAL_OK : api_fail(code, call);
}

#define CL(function, ...) api_check(function(__VA_ARGS__), #function)

#endif
