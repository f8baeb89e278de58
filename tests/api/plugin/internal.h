#ifndef HAL_TESTS_TEST_PLUGIN_INTERNAL_H
#define HAL_TESTS_TEST_PLUGIN_INTERNAL_H

#include "test_plugin.h"

#include <cpu_kernel.h>
#include <hal/plugin.h>
#include <pthread.h>
#include <string.h>

#define MAX_DEVICES 8

struct hal_plugin_backend {
    hal_device_info devices[MAX_DEVICES];
    uint64_t atom_size;
    uint64_t compilers;
    uint32_t block_flags;
    uint64_t patience;
    const char *failing_entry;
    const char *flaw;
};

struct hal_plugin_device {
    const hal_plugin_backend *backend;
    const hal_device_info *info;
    uint64_t memory_used;
    pthread_mutex_t lock; /* for all queues, since poll and sleep are concurrent */
    hal_plugin_queue *queues[HAL_MAX_QUEUES];
    unsigned queue_count;
    _Atomic bool failed;
    _Atomic bool lost;
};

struct hal_plugin_memory {
    uint8_t *bytes; /* the device's side */
    bool wrapped;
    uint8_t *map_counts;   /* by atom, where maps come in pairs */
    _Atomic int64_t users; /* commands that have not run yet */
};

struct hal_plugin_kernel {
    cpu_kernel *function; /* NULL for SPIR-V */
    uint32_t group_size[3];
    uint64_t code_hash;
    _Atomic uint64_t users;
};

extern const hal_host *host;
HAL_API struct test_plugin_counters test_plugin_counters;
#define COUNTER(name) (test_plugin_counters.name)

/* Checks something that the core guarantees. */
#define GUARANTEED(condition)                                                                      \
    ((condition) ? (void)0 : host->log(HAL_LOG_ERROR, "%s: broken: %s", __func__, #condition))

static inline bool has_flaw(const hal_plugin_backend *backend, const char *flaw)
{
    return strcmp(backend->flaw, flaw) == 0;
}

/* Fails when `calls_to_failure` runs out, and for good if that loses the device. */
hal_status inject_failure(hal_plugin_device *device, const char *entry);
#define MAY_FAIL(device)                                                                           \
    do {                                                                                           \
        hal_status injected_ = inject_failure(device, __func__);                                   \
        if (injected_ != HAL_OK)                                                                   \
            return injected_;                                                                      \
    } while (0)

/* Zeroed memory. The tests never run out of it twice in a row. */
void *allocate(size_t size);

hal_status block_allocate(hal_plugin_device *device, hal_block *block);
void block_free(hal_plugin_device *device, const hal_block *block);
void block_native(const hal_block *block, hal_native_memory *native);
hal_status block_wrap(hal_plugin_device *device, const hal_native_memory *native, hal_block *block,
                      uint64_t *offset);
hal_status memory_info(hal_plugin_device *device, uint64_t *free_size, uint64_t *total_size);
hal_status map(hal_plugin_device *device, const hal_span *span, hal_access access);
hal_status unmap(hal_plugin_device *device, const hal_span *span, hal_access access);
hal_status advise(hal_plugin_device *device, const hal_span *span, hal_advice advice,
                  hal_plugin_device *location);
uint8_t *device_bytes(const hal_span *span);

hal_status kernel_create(hal_plugin_device *device, const hal_kernel_desc *desc,
                         hal_plugin_kernel **kernel);
void kernel_destroy(hal_plugin_device *device, hal_plugin_kernel *kernel);
hal_status kernel_binary(hal_plugin_device *device, hal_plugin_kernel *kernel, void **binary,
                         uint64_t *size);

/* A copy owns its arguments, and counts as a user of its kernel. */
hal_command command_copy(const hal_command *command);
void command_free(const hal_command *command);
/* Of its blocks. */
void command_count_users(const hal_command *command, int change);
void command_run(const hal_plugin_backend *backend, const hal_command *command);

hal_status graph_create(hal_plugin_device *device, const hal_graph_desc *desc,
                        hal_plugin_graph **made);
hal_status graph_update(hal_plugin_device *device, hal_plugin_graph *graph, uint32_t first,
                        const hal_command *const *commands, uint32_t count);
void graph_destroy(hal_plugin_device *device, hal_plugin_graph *graph);
/* A graph as it was when it was launched. These need the device's lock. */
hal_plugin_graph *snapshot_create(hal_plugin_graph *graph);
void snapshot_run(const hal_plugin_backend *backend, const hal_plugin_graph *snapshot);
void snapshot_destroy(hal_plugin_graph *snapshot);

/* Before something is freed, finishes the work that a flaw has left behind. */
void outrun_flaw(hal_plugin_device *device);

hal_status queue_create(hal_plugin_device *device, hal_plugin_queue **queue);
void queue_destroy(hal_plugin_queue *queue);
void queue_native(hal_plugin_queue *queue, hal_native_queue *native);
hal_status queue_upload(hal_plugin_queue *queue, const hal_span *to, const hal_span *staging);
hal_status queue_download(hal_plugin_queue *queue, const hal_span *staging, const hal_span *from);
hal_status queue_copy(hal_plugin_queue *queue, const hal_span *to, const hal_span *from);
hal_status queue_fill(hal_plugin_queue *queue, const hal_span *to, uint32_t pattern);
hal_status queue_dispatch(hal_plugin_queue *queue, const hal_launch *launch);
hal_status queue_prefetch(hal_plugin_queue *queue, const hal_span *span, bool to_host);
hal_status queue_launch(hal_plugin_queue *queue, hal_plugin_graph *graph);
hal_status queue_wait(hal_plugin_queue *queue, hal_plugin_queue *other, uint64_t value);
hal_status queue_timestamp(hal_plugin_queue *queue, uint32_t slot);
hal_status queue_read_timestamp(hal_plugin_queue *queue, uint32_t slot, uint64_t *nanoseconds);
hal_status queue_barrier(hal_plugin_queue *queue, uint32_t before, uint32_t after);
hal_status queue_flush(hal_plugin_queue *queue, uint64_t value);
hal_status queue_poll(hal_plugin_queue *queue, uint64_t value, bool *finished);
hal_status queue_finish(hal_plugin_queue *queue);
hal_status queue_sleep(hal_plugin_queue *queue, uint64_t value);

#endif
