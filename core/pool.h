/* A pool divides one kind of native block among allocations. It knows nothing of work in flight:
 * callers free only what the device has finished with. All of it needs the device's lock. */
#ifndef HAL_CORE_POOL_H
#define HAL_CORE_POOL_H

#include "tlsf.h"

#include <hal/memory.h>
#include <hal/plugin.h>

/* Keeps bound offsets legal, and covers what drivers round a bound range or a flush up to. */
#define MIN_GRANULE 256

/* Freed ranges of up to this many granules wait, unmerged, for a request of the same size. That
 * spares the cache misses of reaching their neighbours, which dominate with many live buffers. */
#define QUICK_SIZES 256
#define QUICK_DEPTH 16

struct block {
    hal_block native;
    struct pool *pool;
    struct block *next;          /* among the empty or the surplus ones */
    struct block *older, **link; /* among all of the device's */
    hal_buffer *root;            /* of a foreign block */
    uint64_t number;
    uint32_t allocation_count;
    uint32_t handle_count; /* buffers and views that the program holds */
    bool reusable;
};

struct allocation {
    struct block *block;
    struct tlsf_range *range; /* NULL when it has the block to itself */
    uint64_t offset;
    uint64_t size;
};

struct pool_request {
    uint64_t size;
    uint32_t block_flags;
    bool exclusive; /* wants a new block, which nothing else will ever use */
};

struct pool {
    hal_device *device;
    hal_memory_kind kind;
    uint32_t block_flags;
    unsigned granule_bits;
    uint64_t block_size; /* the largest shared block */
    hal_pool_stats stats;

    struct block *empty; /* kept for reuse, newest first */
    uint64_t empty_size;
    struct block *surplus; /* to go back to the driver */

    struct tlsf tlsf;
    uint64_t quick_sizes[QUICK_SIZES / 64]; /* a bit for each stack that may hold something */
    uint8_t quick_counts[QUICK_SIZES];
    struct allocation quick[QUICK_SIZES][QUICK_DEPTH];
};

void pool_init(struct pool *pool, hal_device *device, hal_memory_kind kind, uint32_t block_flags);

/* Allocates from what the pool already has, if it can. */
bool pool_take(struct pool *pool, const struct pool_request *request,
               struct allocation *allocation);

/* Allocates from a new block. */
hal_status pool_grow(struct pool *pool, const struct pool_request *request,
                     struct allocation *allocation);

/* Takes over a block that the plugin has made, and frees that if it fails. */
hal_status pool_adopt(struct pool *pool, const hal_block *native, struct allocation *allocation);

/* Never calls the driver, which may wait for the device when it frees a block. */
void pool_free(const struct allocation *allocation);

/* Give back the surplus blocks, or all empty ones. */
void pool_shed(struct pool *pool);
void pool_trim(struct pool *pool);
/* The same for all of a device's pools, and its spare staging memory. */
void pools_trim(hal_device *device);

uint64_t pool_largest_free(struct pool *pool);

#endif
