/* The OpenCL plugin's objects, and the entries of its table. */
#ifndef HAL_OPENCL_BACKEND_H
#define HAL_OPENCL_BACKEND_H

#include "api.h"

enum option { OPTION_VERSION, OPTION_WITHOUT, OPTION_COUNT };

/* What the probe learned about a device, beyond its hal_device_info. */
struct adapter {
    cl_platform_id platform;
    cl_device_id id;
    unsigned version; /* 1020 for OpenCL 1.2 */
    bool coarse_svm;
    bool fine_svm;
    bool unified; /* device memory is host memory, reached through fine-grained SVM */
};

struct hal_plugin_backend {
    uint32_t count;
    struct adapter adapters[MAX_DEVICES];
    hal_device_info infos[MAX_DEVICES];
};

struct hal_plugin_device {
    const struct adapter *adapter;
    const hal_device_info *info;
    cl_context context;
    /* Serves all of libhal's queues, since two native ones may not use one cl_mem at once. */
    _Atomic cl_command_queue commands;
    cl_command_queue unprofiled; /* what `commands` was before the first timestamp */
    cl_command_queue side;       /* for blocking work that must not wait behind the commands */
    uint64_t releases;           /* of cl_mem objects, after which their handles may come again */
    uint64_t allocated;          /* of device memory */
};

struct hal_plugin_memory {
    cl_mem buffer; /* NULL for staging memory */
    void *svm;
    cl_mem pinned; /* stays mapped, as staging memory or as the host's shadow of `buffer` */
    void *pinned_data;
    uint64_t device_share;
};

struct argument {
    const void *value; /* a cl_mem or an SVM pointer */
    bool valid;
};

struct hal_plugin_kernel {
    cl_program program;
    cl_kernel kernel;
    size_t group_size[3];
    bool portable;
    /* By parameter, the buffer that is set already, as of that many releases. */
    struct argument arguments[HAL_MAX_PARAMETERS];
    uint64_t releases;
};

struct hal_plugin_queue {
    hal_plugin_device *device;
    cl_event flushes[HAL_MAX_IN_FLIGHT];
    cl_event timestamps[HAL_MAX_TIMESTAMPS];
};

hal_status probe(const hal_host *given_host, const char *const *options, hal_probe *found);

hal_status device_open(hal_plugin_backend *backend, uint32_t index, hal_plugin_device **device);
void device_close(hal_plugin_device *device);

hal_status block_allocate(hal_plugin_device *device, hal_block *block);
void block_free(hal_plugin_device *device, const hal_block *block);
void block_native(const hal_block *block, hal_native_memory *native);
hal_status block_wrap(hal_plugin_device *device, const hal_native_memory *native, hal_block *block,
                      uint64_t *offset);
hal_status span_map(hal_plugin_device *device, const hal_span *span, hal_access access);
hal_status span_unmap(hal_plugin_device *device, const hal_span *span, hal_access access);

hal_status kernel_create(hal_plugin_device *device, const hal_kernel_desc *desc,
                         hal_plugin_kernel **kernel);
void kernel_destroy(hal_plugin_device *device, hal_plugin_kernel *kernel);
hal_status kernel_binary(hal_plugin_device *device, hal_plugin_kernel *kernel, void **binary,
                         uint64_t *size);

hal_status queue_create(hal_plugin_device *device, hal_plugin_queue **queue);
void queue_destroy(hal_plugin_queue *queue);
void queue_native(hal_plugin_queue *queue, hal_native_queue *native);
hal_status queue_upload(hal_plugin_queue *queue, const hal_span *to, const hal_span *staging);
hal_status queue_download(hal_plugin_queue *queue, const hal_span *staging, const hal_span *from);
hal_status queue_copy(hal_plugin_queue *queue, const hal_span *to, const hal_span *from);
hal_status queue_fill(hal_plugin_queue *queue, const hal_span *to, uint32_t pattern);
hal_status queue_prefetch(hal_plugin_queue *queue, const hal_span *span, bool to_host);
hal_status queue_dispatch(hal_plugin_queue *queue, const hal_launch *launch);
hal_status queue_wait(hal_plugin_queue *queue, hal_plugin_queue *other, uint64_t value);
hal_status queue_timestamp(hal_plugin_queue *queue, uint32_t slot);
hal_status queue_read_timestamp(hal_plugin_queue *queue, uint32_t slot, uint64_t *nanoseconds);
hal_status queue_finish(hal_plugin_queue *queue);
hal_status queue_flush(hal_plugin_queue *queue, uint64_t value);
hal_status queue_poll(hal_plugin_queue *queue, uint64_t value, bool *finished);
hal_status queue_sleep(hal_plugin_queue *queue, uint64_t value);

#endif
