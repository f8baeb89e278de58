/* Accounting for memory: budgets, statistics, listings and trimming. */
#ifndef HAL_MEMORY_H
#define HAL_MEMORY_H

#include <hal/base.h>
#include <hal/buffer.h>
#include <hal/device.h>

/* Makes a named budget of `limit` bytes within the device's own. A budget is charged the size of
 * each of its buffers, of any kind, until the memory can be reused. Views cost nothing. */
HAL_API hal_status hal_budget_create(hal_device *device, const char *name, uint64_t limit,
                                     hal_budget **budget);
HAL_API void hal_budget_release(hal_budget *budget);

typedef struct hal_budget_info {
    const char *name; /* borrowed from the budget */
    uint64_t limit;   /* UINT64_MAX when there is none */
    uint64_t used;
    uint64_t peak;
} hal_budget_info;

HAL_API hal_status hal_budget_query(const hal_budget *budget, hal_budget_info *info);

typedef struct hal_pool_stats {
    uint64_t used;     /* the sizes of live buffers, and of those in `pending` */
    uint64_t pending;  /* released, but still in use by the device */
    uint64_t reserved; /* taken from the driver */
    uint64_t peak_used;
    uint64_t peak_reserved;
    uint64_t buffer_count; /* that make up `used`; views are not counted */
    uint64_t block_count;
    uint64_t largest_free_range;
} hal_pool_stats;

typedef struct hal_memory_stats {
    hal_pool_stats kinds[HAL_MEMORY_KIND_COUNT]; /* by hal_memory_kind */
    hal_budget_info budget;                      /* the device's own */
    uint64_t block_size;   /* the most that a pool takes at once to share among buffers */
    uint64_t staging;      /* pinned host memory for transfers, which no budget is charged */
    uint64_t driver_free;  /* device memory, by the driver's own figures */
    uint64_t driver_total; /* 0 when the driver gives none */
    uint64_t reserved[8];
} hal_memory_stats;

/* Does not wait for the device. */
HAL_API hal_status hal_device_memory_stats(hal_device *device, hal_memory_stats *stats);

typedef struct hal_buffer_list {
    const hal_buffer_info *buffers; /* largest first; the labels belong to the list */
    uint64_t buffer_count;
} hal_buffer_list;

/* Lists the buffers and views that are alive now. */
HAL_API hal_status hal_buffer_list_create(hal_device *device, hal_buffer_list **list);
HAL_API void hal_buffer_list_release(hal_buffer_list *list);

/* Logs a warning, with label and size, for every buffer, view, mapping, pipeline, graph, queue,
 * event and budget that has not been released, and returns their number. hal_device_close() logs
 * the same as info. */
HAL_API uint64_t hal_device_report_leaks(hal_device *device);

/* Waits for the device, then gives every empty block and the staging memory back to the driver. */
HAL_API hal_status hal_device_trim(hal_device *device);

#endif
