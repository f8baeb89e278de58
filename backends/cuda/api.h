/* The driver API, loaded at run time, and its errors as libhal's. */
#ifndef HAL_CUDA_API_H
#define HAL_CUDA_API_H

#include "common.h"

#include <cuda.h>

/* Each entry with the version of its signature, which is what the driver is asked for. Toolkits
 * rename and drop entries, so the signatures are spelled out. */
#define REQUIRED_ENTRIES(X)                                                                        \
    X(Init, 2000, (unsigned))                                                                      \
    X(GetErrorName, 6000, (CUresult, const char **))                                               \
    X(DriverGetVersion, 2020, (int *))                                                             \
    X(DeviceGetCount, 2000, (int *))                                                               \
    X(DeviceGet, 2000, (CUdevice *, int))                                                          \
    X(DeviceGetName, 2000, (char *, int, CUdevice))                                                \
    X(DeviceGetUuid, 11040, (CUuuid *, CUdevice))                                                  \
    X(DeviceGetAttribute, 2000, (int *, CUdevice_attribute, CUdevice))                             \
    X(DeviceTotalMem, 3020, (size_t *, CUdevice))                                                  \
    X(DevicePrimaryCtxRetain, 7000, (CUcontext *, CUdevice))                                       \
    X(DevicePrimaryCtxRelease, 11000, (CUdevice))                                                  \
    X(CtxGetCurrent, 4000, (CUcontext *))                                                          \
    X(CtxSetCurrent, 4000, (CUcontext))                                                            \
    X(MemGetInfo, 3020, (size_t *, size_t *))                                                      \
    X(MemAlloc, 3020, (CUdeviceptr *, size_t))                                                     \
    X(MemAllocManaged, 6000, (CUdeviceptr *, size_t, unsigned))                                    \
    X(MemFree, 3020, (CUdeviceptr))                                                                \
    X(MemHostAlloc, 2020, (void **, size_t, unsigned))                                             \
    X(MemFreeHost, 2000, (void *))                                                                 \
    X(PointerGetAttributes, 7000, (unsigned, CUpointer_attribute *, void **, CUdeviceptr))         \
    X(MemAdvise, 8000, (CUdeviceptr, size_t, CUmem_advise, CUdevice))                              \
    X(MemPrefetchAsync, 8000, (CUdeviceptr, size_t, CUdevice, CUstream))                           \
    X(MemcpyAsync, 4000, (CUdeviceptr, CUdeviceptr, size_t, CUstream))                             \
    X(MemsetD32Async, 3020, (CUdeviceptr, unsigned, size_t, CUstream))                             \
    X(ModuleLoadDataEx, 2010, (CUmodule *, const void *, unsigned, CUjit_option *, void **))       \
    X(ModuleUnload, 2000, (CUmodule))                                                              \
    X(ModuleGetFunction, 2000, (CUfunction *, CUmodule, const char *))                             \
    X(FuncGetAttribute, 2020, (int *, CUfunction_attribute, CUfunction))                           \
    X(FuncSetAttribute, 9000, (CUfunction, CUfunction_attribute, int))                             \
    X(LaunchKernel, 4000,                                                                          \
      (CUfunction, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, CUstream, \
       void **, void **))                                                                          \
    X(StreamCreate, 2000, (CUstream *, unsigned))                                                  \
    X(StreamDestroy, 4000, (CUstream))                                                             \
    X(StreamSynchronize, 2000, (CUstream))                                                         \
    X(StreamWaitEvent, 3020, (CUstream, CUevent, unsigned))                                        \
    X(StreamWriteValue32, 11070, (CUstream, CUdeviceptr, cuuint32_t, unsigned))                    \
    X(StreamAttachMemAsync, 6000, (CUstream, CUdeviceptr, size_t, unsigned))                       \
    X(EventCreate, 2000, (CUevent *, unsigned))                                                    \
    X(EventDestroy, 4000, (CUevent))                                                               \
    X(EventRecord, 2000, (CUevent, CUstream))                                                      \
    X(EventQuery, 2000, (CUevent))                                                                 \
    X(EventElapsedTime, 2000, (float *, CUevent, CUevent))                                         \
    X(GraphCreate, 10000, (CUgraph *, unsigned))                                                   \
    X(GraphDestroy, 10000, (CUgraph))                                                              \
    X(GraphAddKernelNode, 12000,                                                                   \
      (CUgraphNode *, CUgraph, const CUgraphNode *, size_t, const CUDA_KERNEL_NODE_PARAMS_v2 *))   \
    X(GraphAddDependencies, 10000, (CUgraph, const CUgraphNode *, const CUgraphNode *, size_t))    \
    X(GraphInstantiateWithFlags, 11040, (CUgraphExec *, CUgraph, unsigned long long))              \
    X(GraphExecKernelNodeSetParams, 12000,                                                         \
      (CUgraphExec, CUgraphNode, const CUDA_KERNEL_NODE_PARAMS_v2 *))                              \
    X(GraphExecDestroy, 10000, (CUgraphExec))                                                      \
    X(GraphLaunch, 10000, (CUgraphExec, CUstream))

/* CUgraphEdgeData, which toolkits before 12.3 lack. */
struct edge_data {
    unsigned char from_port;
    unsigned char to_port;
    unsigned char type;
    unsigned char reserved[5];
};

#define DECLARE_ENTRY(name, version, parameters)                                                   \
    CUresult(*name) parameters; /* NOLINT(bugprone-macro-parentheses) */

struct driver {
    int version; /* 12040 for CUDA 12.4 */
    REQUIRED_ENTRIES(DECLARE_ENTRY)
    /* Only for a driver of 12.3, and of 12.4. */
    CUresult (*GraphAddTypedDependencies)(CUgraph, const CUgraphNode *, const CUgraphNode *,
                                          const struct edge_data *, size_t);
    CUresult (*FuncGetParamInfo)(CUfunction, size_t, size_t *, size_t *);
};

extern struct driver cu;

/* Loads and starts the driver. */
hal_status api_load(void);

hal_status api_fail(CUresult result, const char *call);

static inline hal_status api_check(CUresult result, const char *call)
{
    return result == CUDA_SUCCESS ? HAL_OK : api_fail(result, call);
}

#define CU(name, ...) api_check(cu.name(__VA_ARGS__), "cu" #name)

#endif
