/* The CUDA plugin's objects, and the entries of its table. */
#ifndef HAL_CUDA_BACKEND_H
#define HAL_CUDA_BACKEND_H

#include "api.h"
#include "compiler.h"

enum option { OPTION_NVRTC, OPTION_VERSION, OPTION_WITHOUT, OPTION_COUNT };

/* What the probe learned about a device, beyond its hal_device_info. */
struct adapter {
    CUdevice id;
    int version; /* of the driver, or the older one that the options name */
    uint32_t multiprocessors;
    bool concurrent_managed;
    struct compiler compiler;
};

struct hal_plugin_backend {
    struct adapter adapters[MAX_DEVICES];
    hal_device_info infos[MAX_DEVICES];
};

struct hal_plugin_device {
    const struct adapter *adapter;
    const hal_device_info *info;
    CUcontext context;
    CUstream side;                       /* for attaching managed memory */
    hal_plugin_memory *attached_to_host; /* since it was made, and no kernel has run since */

    /* The kernel of transfers.ptx, once a graph has needed it. */
    CUmodule transfers;
    CUfunction transfer;

    /* Events give only differences, as floats, so times are measured from a recent one. */
    CUevent anchor;
    uint64_t anchor_time;
};

/* Only for managed memory whose attachment changes. */
struct hal_plugin_memory {
    uint32_t map_count;
    CUdeviceptr address;
    hal_plugin_memory *next; /* in attached_to_host */
};

struct hal_plugin_kernel {
    CUmodule module;
    CUfunction function;
    uint32_t group_size[3];
    uint32_t shared_size;
    bool waits_itself; /* for the kernel before it, so it may start early */
    char *binary;      /* until the core takes it */
    size_t binary_size;
};

struct hal_plugin_queue {
    hal_plugin_device *device;
    CUstream stream;
    _Atomic uint32_t *last_mark; /* pinned; the stream writes each finish's number there */
    _Atomic uint32_t mark_count;
    CUevent flushes[HAL_MAX_IN_FLIGHT];
    CUevent timestamps[HAL_MAX_TIMESTAMPS];
};

struct context_scope {
    CUcontext previous;
    bool switched;
};

static inline struct context_scope context_enter(const hal_plugin_device *device)
{
    struct context_scope scope = {};
    cu.CtxGetCurrent(&scope.previous);
    /* A failure shows in the call that needs the context. */
    if (scope.previous != device->context)
        scope.switched = cu.CtxSetCurrent(device->context) == CUDA_SUCCESS;
    return scope;
}

static inline void context_leave(const struct context_scope *scope)
{
    if (scope->switched)
        cu.CtxSetCurrent(scope->previous);
}

/* Makes the device's context current until the end of the block, then restores the caller's. */
#define IN_CONTEXT(device)                                                                         \
    [[gnu::cleanup(context_leave), maybe_unused]] struct context_scope scope_ =                    \
        context_enter(device)

static inline CUdeviceptr span_address(const hal_span *span)
{
    return span->block->address + span->offset;
}

/* What cuLaunchKernel() and a kernel node take. It points into itself and into the launch. */
struct arguments {
    CUDA_KERNEL_NODE_PARAMS_v2 node;
    void *pointers[HAL_MAX_PARAMETERS];
    CUdeviceptr addresses[HAL_MAX_SLOTS];
};

hal_status probe(const hal_host *given_host, const char *const *options, hal_probe *found);

hal_status device_open(hal_plugin_backend *backend, uint32_t index, hal_plugin_device **device);
void device_close(hal_plugin_device *device);

hal_status memory_info(hal_plugin_device *device, uint64_t *free_size, uint64_t *total_size);
hal_status block_allocate(hal_plugin_device *device, hal_block *block);
void block_free(hal_plugin_device *device, const hal_block *block);
void block_native(const hal_block *block, hal_native_memory *native);
hal_status block_wrap(hal_plugin_device *device, const hal_native_memory *native, hal_block *block,
                      uint64_t *offset);
hal_status span_map(hal_plugin_device *device, const hal_span *span, hal_access access);
hal_status span_unmap(hal_plugin_device *device, const hal_span *span, hal_access access);
hal_status attach_for_kernels(hal_plugin_device *device);
hal_status span_advise(hal_plugin_device *device, const hal_span *span, hal_advice advice,
                       hal_plugin_device *location);

hal_status module_load(const void *image, CUmodule *module);
hal_status kernel_create(hal_plugin_device *device, const hal_kernel_desc *desc,
                         hal_plugin_kernel **kernel);
void kernel_destroy(hal_plugin_device *device, hal_plugin_kernel *kernel);
hal_status kernel_binary(hal_plugin_device *device, hal_plugin_kernel *kernel, void **binary,
                         uint64_t *size);
void kernel_arguments(const hal_launch *launch, struct arguments *arguments);

hal_status queue_create(hal_plugin_device *device, hal_plugin_queue **queue);
void queue_destroy(hal_plugin_queue *queue);
void queue_native(hal_plugin_queue *queue, hal_native_queue *native);
hal_status queue_copy(hal_plugin_queue *queue, const hal_span *to, const hal_span *from);
hal_status queue_fill(hal_plugin_queue *queue, const hal_span *to, uint32_t pattern);
hal_status queue_prefetch(hal_plugin_queue *queue, const hal_span *span, bool to_host);
hal_status queue_dispatch(hal_plugin_queue *queue, const hal_launch *launch);
hal_status queue_wait(hal_plugin_queue *queue, hal_plugin_queue *other, uint64_t value);
hal_status queue_timestamp(hal_plugin_queue *queue, uint32_t slot);
hal_status queue_read_timestamp(hal_plugin_queue *queue, uint32_t slot, uint64_t *nanoseconds);
hal_status queue_flush(hal_plugin_queue *queue, uint64_t value);
hal_status queue_finish(hal_plugin_queue *queue);
hal_status queue_poll(hal_plugin_queue *queue, uint64_t value, bool *finished);

hal_status graph_create(hal_plugin_device *device, const hal_graph_desc *desc,
                        hal_plugin_graph **graph);
hal_status graph_update(hal_plugin_device *device, hal_plugin_graph *graph, uint32_t first,
                        const hal_command *const *commands, uint32_t count);
hal_status graph_launch(hal_plugin_queue *queue, hal_plugin_graph *graph);
void graph_destroy(hal_plugin_device *device, hal_plugin_graph *graph);

#endif
