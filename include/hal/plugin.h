/* For backend authors. A plugin is a shared object that exports one constant, `hal_plugin`. It does
 * not link libhal: it uses these headers' types, and reports through the hal_host table.
 *
 * What the core guarantees, so that a plugin checks none of it:
 * - Every span lies within its block. Copies, fills, transfers and grids are never empty, the two
 *   sides of a copy never overlap, and the device's limits are kept.
 * - No block or kernel is destroyed while unfinished work uses it.
 * - Calls for one device never overlap, except for the entries marked "Concurrent". They may come
 *   from any thread.
 *
 * An entry that fails returns host->fail(...) and leaves things as they were, so that the core can
 * call it again later. After HAL_ERROR_DEVICE_LOST the core only destroys things, queues first. */
#ifndef HAL_PLUGIN_H
#define HAL_PLUGIN_H

#include <hal/base.h>
#include <hal/device.h>
#include <hal/mapping.h>
#include <hal/native.h>
#include <hal/pipeline.h>

#define HAL_PLUGIN_ABI_MAJOR 1

/* A queue's timeline counts its flushes, from 1. The core records nothing for value v until it has
 * seen v - HAL_MAX_IN_FLIGHT finish and no thread polls or sleeps on that any more. So a plugin can
 * keep its fences and command buffers in a ring indexed by v % HAL_MAX_IN_FLIGHT, with no lock. */
#define HAL_MAX_IN_FLIGHT 32

#define HAL_MAX_QUEUES 32 /* that the core makes on one device */

/* Timestamp slots in each queue. One is used again only after it was read. */
#define HAL_MAX_TIMESTAMPS 1024

/* Each plugin defines these structs as it likes. */
typedef struct hal_plugin_backend hal_plugin_backend;
typedef struct hal_plugin_device hal_plugin_device;
typedef struct hal_plugin_queue hal_plugin_queue;
typedef struct hal_plugin_kernel hal_plugin_kernel;
typedef struct hal_plugin_memory hal_plugin_memory;
typedef struct hal_plugin_graph hal_plugin_graph;

/* Lasts for the whole process, and may be used from any thread. */
typedef struct hal_host {
    uint32_t size; /* of this table; new entries are appended */
    /* Sets the calling thread's error message, and returns `status`. */
    hal_status (*fail)(hal_status status, const char *format, ...)
        __attribute__((format(printf, 2, 3)));
    void (*log)(hal_log_level level, const char *format, ...) __attribute__((format(printf, 2, 3)));
} hal_host;

/* What probe() found. The core copies `devices`, and fills in `backend`, `index` and `native_api`.
 * For a device whose first portable format is "cuda" or "opencl", `features` need only hold the
 * hardware's part (f64, int64, atomic_int64): the core adds what the translator provides. */
typedef struct hal_probe {
    hal_plugin_backend *backend;
    const hal_device_info *devices;
    uint32_t device_count;
} hal_probe;

enum hal_block_flag {
    /* From the core, with HAL_MEMORY_HOST: the block is one side of uploads and downloads, and is
     * used for nothing else. Every plugin provides these, with a coherent `host` pointer. */
    HAL_BLOCK_STAGING = 1 << 0,
    HAL_BLOCK_ATTACH_HOST = 1 << 1, /* from the core: see HAL_BUFFER_ATTACH_HOST */

    /* From the plugin. `host` is coherent, and usable whenever no unfinished command conflicts: */
    HAL_BLOCK_DIRECT = 1 << 2,       /* it is as fast as ordinary memory, so transfers use it */
    HAL_BLOCK_DIRECT_WRITE = 1 << 3, /* it is only good for small writes (write-combined) */
    /* From the plugin: even a mapping for reading must keep every command from its atoms. */
    HAL_BLOCK_EXCLUSIVE_MAP = 1 << 4,
    /* From the core: the native memory is the program's, so block_free() must leave it. The core
     * also adds this to a block of device memory that the program has taken out. */
    HAL_BLOCK_FOREIGN = 1 << 5,
};

/* One native allocation, which the core divides among buffers. It stays at one address. */
typedef struct hal_block {
    /* Set by the core. */
    uint64_t size;
    hal_memory_kind kind;
    uint32_t flags; /* hal_block_flag bits; the plugin adds its own */
    /* Set by the plugin. */
    hal_plugin_memory *memory;
    void *host;       /* aligned to 256; required for every kind but HAL_MEMORY_DEVICE */
    uint64_t address; /* as native kernels see it, or 0 */
    /* 0 for coherent memory. Else the core calls map and unmap around host accesses, with ranges
     * rounded to this many bytes: a power of two up to 256, or the size of a managed block. */
    uint64_t atom_size;
} hal_block;

typedef struct hal_span {
    const hal_block *block;
    uint64_t offset;
    uint64_t size;
} hal_span;

typedef enum hal_parameter_kind {
    HAL_PARAMETER_STORAGE = 0,  /* the launch's next buffer */
    HAL_PARAMETER_UNIFORM = 1,  /* the same, which SPIR-V declares as a uniform buffer */
    HAL_PARAMETER_CONSTANT = 2, /* `size` bytes at `offset` of the launch's constants */
    HAL_PARAMETER_SHARED = 3,   /* a pointer to `size` bytes of group-local memory */
} hal_parameter_kind;

typedef struct hal_parameter {
    hal_parameter_kind kind;
    uint32_t offset;
    uint32_t size;
    uint32_t element; /* in a SPIR-V array of buffers, whose elements are consecutive parameters */
} hal_parameter;

#define HAL_MAX_PARAMETERS 128
#define HAL_MAX_CONSTANTS_SIZE (HAL_MAX_PUSH_SIZE + 12 * HAL_MAX_SLOTS)

/* A kernel in one of the device's formats. `parameters` is all that a plugin needs to launch it,
 * whether it is native or was made from a portable kernel. The latter look like this:
 *
 * "spirv": validated and specialized. Buffer parameter i is binding (i - element) of set 0, and the
 * constants are the push constants.
 *
 * "cuda" and "opencl": self-contained source that needs no compiler option, with the entry point
 *
 *     hal_main(unsigned char *buffer0, ..., unsigned char *bufferN-1, struct {
 *         uint64_t offset[N];   only in "opencl", where each span is a whole block
 *         uint32_t size[N];     of each binding, in bytes
 *         uint32_t push[];      padded so that the struct's size is a multiple of 8, and not 0
 *     } constants)
 *
 * In "opencl", a buffer may be passed as NULL if it is the same block as the one before it. */
typedef struct hal_kernel_desc {
    const char *format;
    const void *code; /* aligned to 8, and followed by a NUL that `code_size` does not count */
    uint64_t code_size;
    /* What kernel_binary() gave for the same code on this device and driver, or NULL. If the plugin
     * fails with it, the core calls again without. */
    const void *binary;
    uint64_t binary_size;
    const char *entry;
    const char *label;
    const char *const *include_dirs;
    const hal_parameter *parameters;
    uint32_t include_dir_count;
    uint32_t parameter_count;
    uint32_t constants_size;
    uint32_t group_size[3];
    uint32_t shared_size;   /* CUDA's dynamic shared memory */
    uint32_t subgroup_size; /* the size that the kernel must get, or 0 for any */
    uint32_t flags;         /* hal_pipeline_flag bits */
    bool portable;          /* made by the core from GLSL or SPIR-V */
} hal_kernel_desc;

/* Valid only during the call. */
typedef struct hal_launch {
    hal_plugin_kernel *kernel;
    const hal_parameter *parameters; /* as the kernel was made */
    const hal_span *buffers;         /* one for each buffer parameter; a size may be 0 */
    const hal_span *reached;         /* what the kernel reaches through pointers */
    const void *constants;           /* aligned to 8 */
    uint32_t parameter_count;
    uint32_t buffer_count;
    uint32_t reached_count;
    uint32_t constants_size;
    uint32_t groups[3];
} hal_launch;

enum hal_stage {
    HAL_STAGE_DISPATCH = 1 << 0,
    HAL_STAGE_TRANSFER = 1 << 1, /* upload, download, copy and fill */
    HAL_STAGE_BOTH = HAL_STAGE_DISPATCH | HAL_STAGE_TRANSFER,
};

typedef enum hal_command_type {
    HAL_COMMAND_DISPATCH = 0,
    HAL_COMMAND_UPLOAD = 1,
    HAL_COMMAND_DOWNLOAD = 2,
    HAL_COMMAND_COPY = 3,
    HAL_COMMAND_FILL = 4,
} hal_command_type;

typedef struct hal_transfer {
    hal_span to;
    hal_span from;    /* unless it is a fill */
    uint32_t pattern; /* of a fill */
} hal_transfer;

/* One node of a graph. It holds what the entry of the same name would get. */
typedef struct hal_command {
    hal_command_type type;
    uint32_t barrier; /* hal_stage bits of the earlier commands that must finish first, or 0 */
    union {
        hal_launch launch;
        hal_transfer transfer;
    };
} hal_command;

/* Command `to` must not touch memory until command `from` has finished. */
typedef struct hal_edge {
    uint32_t from;
    uint32_t to;
} hal_edge;

/* Valid only during the call. The order is given twice, and a plugin keeps to either: the commands
 * in sequence with their barriers, or the edges, which are sorted by `to` and lead forwards. */
typedef struct hal_graph_desc {
    const hal_command *const *commands;
    const hal_edge *edges;
    uint32_t command_count; /* never 0 */
    uint32_t edge_count;
} hal_graph_desc;

typedef struct hal_compute_device {
    uint32_t abi_major; /* HAL_PLUGIN_ABI_MAJOR */
    uint32_t size;      /* sizeof(hal_compute_device); entries past it count as NULL */
    /* The keys that the plugin's section may hold, in lower case and ended by NULL; or NULL. */
    const char *const *option_keys;

    /* Starts the driver and lists its devices. `options` holds a value or NULL for each of
     * `option_keys`. After one success it is not called again with the same options, and the
     * options, the backend and the devices' `formats` last for the whole process. */
    hal_status (*probe)(const hal_host *host, const char *const *options, hal_probe *probe);
    /* Concurrent. One index may be open several times. */
    hal_status (*open)(hal_plugin_backend *backend, uint32_t index, hal_plugin_device **device);
    void (*close)(hal_plugin_device *device);

    /* HAL_ERROR_OUT_OF_MEMORY makes the core free what it can and ask again, perhaps for less. */
    hal_status (*block_allocate)(hal_plugin_device *device, hal_block *block);
    void (*block_free)(hal_plugin_device *device, const hal_block *block);

    /* Both are concurrent. */
    hal_status (*kernel_create)(hal_plugin_device *device, const hal_kernel_desc *desc,
                                hal_plugin_kernel **kernel);
    void (*kernel_destroy)(hal_plugin_device *device, hal_plugin_kernel *kernel);

    hal_status (*queue_create)(hal_plugin_device *device, hal_plugin_queue **queue);
    /* After a failure, work may be unfinished: this must not return while any can still run. */
    void (*queue_destroy)(hal_plugin_queue *queue);

    /* Commands. Each may start at once, or as late as the next flush. */
    hal_status (*upload)(hal_plugin_queue *queue, const hal_span *to, const hal_span *staging);
    hal_status (*download)(hal_plugin_queue *queue, const hal_span *staging, const hal_span *from);
    hal_status (*copy)(hal_plugin_queue *queue, const hal_span *to, const hal_span *from);
    /* The offset and size are multiples of 4. */
    hal_status (*fill)(hal_plugin_queue *queue, const hal_span *to, uint32_t pattern);
    hal_status (*dispatch)(hal_plugin_queue *queue, const hal_launch *launch);

    /* Starts the commands since the last flush. `value` is one more than last time. It has
     * finished once these and all earlier commands have, and the host can see their writes. */
    hal_status (*flush)(hal_plugin_queue *queue, uint64_t value);
    /* Concurrent. Says, without blocking, whether a flushed value has finished. */
    hal_status (*poll)(hal_plugin_queue *queue, uint64_t value, bool *finished);

    /* The remaining entries are optional. */

    /* Concurrent. Blocks until a flushed value has finished. Without it, or if it returns
     * HAL_ERROR_UNSUPPORTED, the core polls between short sleeps. */
    hal_status (*sleep)(hal_plugin_queue *queue, uint64_t value);
    /* Orders earlier commands of the `before` stages, in this batch or an earlier one, ahead of
     * later commands of the `after` stages. Without it, commands must run in order. */
    hal_status (*barrier)(hal_plugin_queue *queue, uint32_t before, uint32_t after);
    /* Concurrent. Gives bytes from malloc(), which the core caches and frees. */
    hal_status (*kernel_binary)(hal_plugin_device *device, hal_plugin_kernel *kernel, void **binary,
                                uint64_t *size);
    /* The driver's own figures for device memory; both 0 if it has none. */
    hal_status (*memory_info)(hal_plugin_device *device, uint64_t *free_size, uint64_t *total_size);

    /* Required for blocks with an atom size. Both block until they are done, but must not wait for
     * unrelated commands. map() lets the host see the device's bytes (an invalidate); unmap() lets
     * the device see the host's if `access` has HAL_ACCESS_WRITE (a flush). For a kind without
     * HAL_MEMORY_PERSISTENT they come in pairs with the same arguments. Pairs may overlap, and then
     * the later map() leaves alone the atoms that are mapped already. */
    hal_status (*map)(hal_plugin_device *device, const hal_span *span, hal_access access);
    hal_status (*unmap)(hal_plugin_device *device, const hal_span *span, hal_access access);

    /* Hints for managed blocks, called only where the memory traits promise an effect.
     * `location` is NULL for the host. A prefetch is a command. */
    hal_status (*advise)(hal_plugin_device *device, const hal_span *span, hal_advice advice,
                         hal_plugin_device *location);
    hal_status (*prefetch)(hal_plugin_queue *queue, const hal_span *span, bool to_host);

    /* A command: the queue's later commands run after a value of `other` that was flushed, and that
     * the core has not yet seen finish. Without it, the host waits. */
    hal_status (*queue_wait)(hal_plugin_queue *queue, hal_plugin_queue *other, uint64_t value);

    /* Both are required with HAL_FEATURE_TIMESTAMPS. timestamp() is a command that notes when all
     * earlier ones have finished. timestamp_read() gives that time once its batch has finished, on
     * a clock that the device's queues share. */
    hal_status (*timestamp)(hal_plugin_queue *queue, uint32_t slot);
    hal_status (*timestamp_read)(hal_plugin_queue *queue, uint32_t slot, uint64_t *nanoseconds);

    /* Required with HAL_FEATURE_NATIVE_INDIRECT. Like dispatch(), but with the three counts in
     * staging memory, where an earlier dispatch has checked and written them. So such a
     * device's kernels must be able to write staging blocks, and this entry needs no barrier. */
    hal_status (*dispatch_indirect)(hal_plugin_queue *queue, const hal_launch *launch,
                                    const hal_span *groups);

    /* All three, or none: then the core replays graphs command by command. A launch is one command
     * of both stages, on any of the device's queues, and may be repeated before it has finished.
     * No graph is destroyed while it is unfinished, nor outlives its kernels. */
    hal_status (*graph_create)(hal_plugin_device *device, const hal_graph_desc *desc,
                               hal_plugin_graph **graph);
    hal_status (*graph_launch)(hal_plugin_queue *queue, hal_plugin_graph *graph);
    void (*graph_destroy)(hal_plugin_device *device, hal_plugin_graph *graph);
    /* Gives the `count` commands from `first` on new arguments, for later launches only. Types stay
     * as they were, and so do the edges, which such a plugin must go by. A kernel may give way to
     * another, if both are portable or neither is. A failure may leave some commands changed.
     * Offer it only if it is much cheaper than the commands themselves are: with it, the core turns
     * ordinary batches into graphs. */
    hal_status (*graph_update)(hal_plugin_device *device, hal_plugin_graph *graph, uint32_t first,
                               const hal_command *const *commands, uint32_t count);

    /* Concurrent. Starts the commands so far and blocks until the host can see their writes, in
     * place of a flush and its polls. It may spin: the core uses it for brief work. */
    hal_status (*finish)(hal_plugin_queue *queue);

    /* For <hal/native.h>: a name such as "cuda", and all three entries; or none of them. */
    const char *native_api;
    /* These fill in a zeroed struct: a block's `handle`, which no other has, and its `backing`. */
    void (*queue_native)(hal_plugin_queue *queue, hal_native_queue *native);
    void (*block_native)(const hal_block *block, hal_native_memory *native);
    /* Makes a block of the whole allocation that the program's memory lies in, with its `size`, and
     * gives the offset of that memory. Overlap is seen where block_native() gives one handle. */
    hal_status (*block_wrap)(hal_plugin_device *device, const hal_native_memory *native,
                             hal_block *block, uint64_t *offset);
    uint64_t dlpack_type; /* the DLDeviceType whose data pointers are those handles, or 0 */
} hal_compute_device;

HAL_API const hal_compute_device hal_plugin;

#endif
