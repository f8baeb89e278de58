/* Pinned memory that transfers pass through. All of these need the device's lock. */
#ifndef HAL_CORE_STAGING_H
#define HAL_CORE_STAGING_H

#include "hazards.h"
#include "pool.h"

/* A device may copy many times faster between addresses that are multiples of this. */
#define COPY_ALIGNMENT 64

struct staged {
    struct staged *next;
    struct allocation allocation;
    uint32_t lead; /* unused bytes at the start of the allocation */
    uint64_t size;
    uint64_t command;
    bool holds_groups; /* a struct guarded_groups, to be looked at once the command has finished */
    void *destination; /* of a download that is delivered when its command is seen to finish */
};

struct staged_fifo {
    struct staged *first;
    struct staged *last;
};

/* What a queue's unfinished commands hold, in their order. */
struct staging_queue {
    struct staged_fifo uploads;
    struct staged_fifo downloads;
    struct extent destinations; /* spans those of all `downloads` */
};

/* May wait, since staging memory is bounded. */
hal_status staging_acquire(hal_device *device, uint64_t size, struct staged **staged);
/* The same, for a transfer of these bytes. The two sides start equally far past an alignment. */
hal_status staging_acquire_for(hal_device *device, const struct touch *touch,
                               struct staged **staged);
/* The last small one is kept for the next transfer, until a trim. */
void staging_release(struct staged *staged);
void staging_trim(hal_device *device);

static inline hal_span staged_span(const struct staged *staged)
{
    return (hal_span){&staged->allocation.block->native, staged->allocation.offset + staged->lead,
                      staged->size};
}

static inline void *staged_data(const struct staged *staged)
{
    hal_span span = staged_span(staged);
    return (char *)span.block->host + span.offset;
}

/* Record a command between staging memory and a buffer. May wait. An upload takes `staged` over,
 * even when it fails. A download leaves it with the caller. */
hal_status staging_upload(hal_queue *queue, struct staged *staged, const struct touch *touch);
hal_status staging_download(hal_queue *queue, struct staged *staged, const struct touch *touch);

/* Hands the queue's latest command's staging memory to the queue, which releases it once the
 * command has finished, after copying it to `destination` unless that is NULL. */
void staging_hand_over(hal_queue *queue, struct staged *staged, void *destination);

/* Waits for the downloads that will write any of these bytes, apart from those of `except`. */
hal_status staging_settle(hal_device *device, const void *data, uint64_t size,
                          const hal_queue *except);

void staging_retire(hal_queue *queue);
void staging_abandon(hal_queue *queue);

#endif
