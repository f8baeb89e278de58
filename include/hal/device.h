/* Listing, choosing and opening devices. */
#ifndef HAL_DEVICE_H
#define HAL_DEVICE_H

#include <hal/base.h>
#include <hal/features.h>

/* In order of preference. */
typedef enum hal_device_type {
    HAL_DEVICE_DISCRETE_GPU = 0,
    HAL_DEVICE_INTEGRATED_GPU = 1,
    HAL_DEVICE_CPU = 2,
} hal_device_type;

typedef enum hal_memory_kind {
    HAL_MEMORY_DEVICE = 0,  /* fastest for kernels; never spills to the host; cannot be mapped */
    HAL_MEMORY_HOST = 1,    /* pinned and cached host memory that kernels can use */
    HAL_MEMORY_MANAGED = 2, /* one allocation for both sides, which the driver may move */
} hal_memory_kind;

#define HAL_MEMORY_KIND_COUNT 3

/* What a device really gives for one kind of memory. */
enum hal_memory_trait {
    HAL_MEMORY_AVAILABLE = 1 << 0,    /* buffers of this kind can be made */
    HAL_MEMORY_SHADOWED = 1 << 1,     /* the host sees a copy, which mapping keeps up to date */
    HAL_MEMORY_PERSISTENT = 1 << 2,   /* hal_buffer_map_persistent() is allowed */
    HAL_MEMORY_COHERENT = 1 << 3,     /* flushing and invalidating do nothing */
    HAL_MEMORY_SAME_ADDRESS = 1 << 4, /* a mapped pointer is valid in native kernels too */
    HAL_MEMORY_ADVICE = 1 << 5,       /* read-mostly and preferred-location hints have an effect */
    HAL_MEMORY_ACCESSED_BY = 1 << 6,  /* so has the accessed-by hint, for this device */
    HAL_MEMORY_PREFETCH = 1 << 7,     /* hal_queue_prefetch() has an effect */
};

typedef struct hal_limits {
    uint64_t max_buffer_size;
    uint64_t max_binding_size; /* of a storage buffer, in a portable kernel */
    uint64_t max_uniform_size;
    uint32_t binding_alignment;        /* of a bound offset, in a portable kernel; at most 256 */
    uint32_t native_binding_alignment; /* the same, in a kernel of the backend's own format */
    uint32_t max_bindings;             /* that one kernel uses */
    uint32_t max_push_size;
    uint32_t max_shared_size;
    uint32_t max_group_invocations;
    uint32_t max_group_size[3];
    uint32_t max_group_count[3];
    uint32_t subgroup_size;     /* what a pipeline gets unless it requires a size */
    uint32_t min_subgroup_size; /* the powers of two in this range can be required */
    uint32_t max_subgroup_size;
    uint32_t reserved[13];
} hal_limits;

typedef struct hal_device_info {
    char name[256];
    char driver[256];     /* the driver's and kernel compiler's versions */
    char backend[64];     /* its section in plugins.conf, in lower case */
    char pci_address[16]; /* like "0000:3b:00.0", or "" */
    uint8_t uuid[16];     /* all zero when unknown */
    uint32_t index;       /* within the backend */
    hal_device_type type;
    hal_features features;
    hal_limits limits;
    uint64_t memory_size;
    const char *native_api;     /* see <hal/native.h>; NULL where the plugin shares nothing */
    const char *const *formats; /* the code formats that the plugin takes, ended by NULL */
    uint32_t memory_traits[HAL_MEMORY_KIND_COUNT]; /* hal_memory_trait bits, by hal_memory_kind */
    uint32_t spirv_version; /* the newest that the driver takes, as in a module's header, or 0 */
    uint32_t cuda_arch;     /* 90 for sm_90; set where kernels may hold PTX, else 0 */
    uint32_t hidden;        /* by a scheduler, so that it is taken only when it is named */
    uint32_t reserved[14];
} hal_device_info;

enum hal_device_flag {
    /* Every buffer is a native allocation of its own, which memory checkers need. */
    HAL_DEVICE_NO_POOLING = 1 << 0,
};

typedef struct hal_device_desc {
    const char *backend;      /* section names, separated by commas; default: $HAL_BACKEND */
    const char *device;       /* as $HAL_DEVICE, which is the default */
    const char *plugins_conf; /* default: $HAL_PLUGINS_CONF, the user's, then the installed one */
    hal_features required_features;
    uint64_t memory_budget; /* for all buffers, in bytes; default: $HAL_MEMORY_BUDGET, else none */
    uint64_t flags;         /* hal_device_flag bits */
    uint64_t reserved[10];
} hal_device_desc;

/* Opens the device that `desc` (which may be NULL) or the environment names, else the best one.
 * What was named and cannot be had is HAL_ERROR_UNAVAILABLE, never a fallback. */
HAL_API hal_status hal_device_open(const hal_device_desc *desc, hal_device **device);

/* Waits for the device's work and gives up the handle. The native device stays open until its
 * last buffer, pipeline and budget are released. */
HAL_API void hal_device_close(hal_device *device);

/* Valid for as long as the handle is. */
HAL_API const hal_device_info *hal_device_get_info(const hal_device *device);

typedef struct hal_backend_info {
    const char *name;
    const char *library; /* the file that was loaded, or the name that was looked for */
    const char *error;   /* why the backend cannot be used, or NULL */
    const hal_device_info *devices;
    uint32_t device_count;
} hal_backend_info;

typedef struct hal_backend_list {
    const char *plugins_conf; /* the file that was read */
    const hal_backend_info *backends;
    uint32_t backend_count;
} hal_backend_list;

/* Loads every plugin of `plugins_conf` (NULL: the default file) and lists its devices, in the
 * file's order. A plugin that fails is listed with its error. */
HAL_API hal_status hal_backend_list_create(const char *plugins_conf, hal_backend_list **list);
HAL_API void hal_backend_list_release(hal_backend_list *list);

#endif
