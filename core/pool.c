#include "pool.h"

#include "device.h"
#include "error.h"
#include "names.h"
#include "staging.h"

/* Blocks double from the first size, so a small program stays small and a large one needs few. */
#define FIRST_BLOCK_SIZE (2 * MIB)
#define DEVICE_BLOCK_SIZE (128 * MIB)
#define PINNED_BLOCK_SIZE (32 * MIB)

/* Measured in whole blocks. A request above the first could leave a quarter of a block unusable. */
#define LARGE_REQUEST(pool) ((pool)->block_size / 4)
#define EMPTY_LIMIT(pool) ((pool)->block_size * 2)

/* Under a budget, blocks are small enough that partly filled ones take little of it. */
#define BLOCKS_PER_BUDGET 32

static uint64_t round_to_granule(const struct pool *pool, uint64_t size)
{
    uint64_t mask = (UINT64_C(1) << pool->granule_bits) - 1;
    return (max_u64(size, 1) + mask) & ~mask;
}

void pool_init(struct pool *pool, hal_device *device, hal_memory_kind kind, uint32_t block_flags)
{
    const hal_limits *limits = &device->info.limits;
    pool->device = device;
    pool->kind = kind;
    pool->block_flags = block_flags;
    pool->granule_bits =
        (unsigned)__builtin_ctzll(max_u64(MIN_GRANULE, limits->native_binding_alignment));

    uint64_t size = kind == HAL_MEMORY_DEVICE ? DEVICE_BLOCK_SIZE : PINNED_BLOCK_SIZE;
    if (!(block_flags & HAL_BLOCK_STAGING))
        size = min_u64(size, device->budget.limit / BLOCKS_PER_BUDGET);
    pool->block_size = round_to_granule(pool, min_u64(size, limits->max_buffer_size / 2));
}

static void merge_quick_ranges(struct pool *pool)
{
    for (size_t word = 0; word < COUNT_OF(pool->quick_sizes); word++) {
        for (uint64_t bits = pool->quick_sizes[word]; bits; bits &= bits - 1) {
            size_t stack = word * 64 + (size_t)__builtin_ctzll(bits);
            while (pool->quick_counts[stack])
                tlsf_free(&pool->tlsf, pool->quick[stack][--pool->quick_counts[stack]].range);
        }
        pool->quick_sizes[word] = 0;
    }
}

static struct allocation cut_range(struct pool *pool, struct tlsf_range *range, uint64_t size)
{
    tlsf_take(&pool->tlsf, range, size);
    return (struct allocation){range->region, range, range->offset, size};
}

static bool is_shared(const struct pool *pool, const struct pool_request *request)
{
    return !request->exclusive && request->size <= LARGE_REQUEST(pool);
}

static struct allocation occupy(struct pool *pool, struct block *block, uint64_t size, bool shared)
{
    if (!shared)
        return (struct allocation){.block = block, .size = size};
    return cut_range(pool, tlsf_add(&pool->tlsf, block, block->native.size), size);
}

static struct block *take_empty(struct pool *pool, uint64_t least, uint64_t most)
{
    for (struct block **link = &pool->empty; *link; link = &(*link)->next) {
        struct block *block = *link;
        if (block->native.size >= least && block->native.size <= most) {
            *link = block->next;
            pool->empty_size -= block->native.size;
            return block;
        }
    }
    return nullptr;
}

static bool find_room(struct pool *pool, uint64_t size, bool shared, struct allocation *allocation)
{
    uint64_t stack = (size >> pool->granule_bits) - 1;
    if (shared && stack < QUICK_SIZES && pool->quick_counts[stack]) {
        *allocation = pool->quick[stack][--pool->quick_counts[stack]];
        return true;
    }
    if (shared) {
        if (!tlsf_prepare(&pool->tlsf))
            return false;
        struct tlsf_range *range = tlsf_find(&pool->tlsf, size);
        if (!range) {
            merge_quick_ranges(pool);
            range = tlsf_find(&pool->tlsf, size);
        }
        if (range) {
            *allocation = cut_range(pool, range, size);
            return true;
        }
    }
    struct block *block = take_empty(pool, size, shared ? pool->block_size : size + size / 8);
    if (block)
        *allocation = occupy(pool, block, size, shared);
    return block;
}

bool pool_take(struct pool *pool, const struct pool_request *request, struct allocation *allocation)
{
    if (request->exclusive || !find_room(pool, round_to_granule(pool, request->size),
                                         is_shared(pool, request), allocation))
        return false;
    allocation->block->allocation_count++;
    return true;
}

static uint64_t budget_room(const struct pool *pool)
{
    if (pool->block_flags & HAL_BLOCK_STAGING)
        return UINT64_MAX;
    uint64_t room = pool->device->budget.limit;
    for (int kind = 0; kind < HAL_MEMORY_KIND_COUNT; kind++)
        room -= min_u64(room, pool->device->pools[kind].stats.reserved);
    return room;
}

static uint64_t next_block_size(const struct pool *pool, uint64_t size)
{
    uint64_t wanted = FIRST_BLOCK_SIZE;
    while (wanted < pool->stats.reserved || wanted < 4 * size)
        wanted *= 2;
    /* Where gaps force a pool to grow, it stays within one block of a quarter above its peak. */
    uint64_t fair =
        (pool->stats.peak_used + pool->stats.peak_used / 4 + pool->block_size) / MIB * MIB;
    if (!(pool->block_flags & HAL_BLOCK_STAGING) && pool->stats.reserved + size <= fair)
        wanted = min_u64(wanted, fair - pool->stats.reserved);
    wanted = min_u64(min_u64(wanted, pool->block_size), budget_room(pool));
    return max_u64(size, wanted >> pool->granule_bits << pool->granule_bits);
}

void pools_trim(hal_device *device)
{
    staging_trim(device);
    for (size_t i = 0; i < COUNT_OF(device->pools); i++)
        pool_trim(&device->pools[i]);
}

static hal_status allocate_native(struct pool *pool, uint64_t size, uint32_t flags,
                                  hal_block *block)
{
    hal_device *device = pool->device;
    *block = (hal_block){.size = size, .kind = pool->kind, .flags = pool->block_flags | flags};
    return device_check(device, device->plugin.block_allocate(device->native, block));
}

static void enlist(struct pool *pool, struct block *block)
{
    hal_device *device = pool->device;
    block->pool = pool;
    block->number = ++device->blocks_made;
    block->allocation_count = 1;
    block->older = device->blocks;
    if (block->older)
        block->older->link = &block->older;
    block->link = &device->blocks;
    device->blocks = block;
    pool->stats.block_count++;
    pool->stats.reserved += block->native.size;
    pool->stats.peak_reserved = max_u64(pool->stats.peak_reserved, pool->stats.reserved);
}

hal_status pool_grow(struct pool *pool, const struct pool_request *request,
                     struct allocation *allocation)
{
    hal_device *device = pool->device;
    uint64_t size = round_to_granule(pool, request->size);
    bool shared = is_shared(pool, request);
    pool_shed(pool);
    if (size > budget_room(pool))
        pools_trim(device);

    struct block *block = tlsf_prepare(&pool->tlsf) ? calloc(1, sizeof *block) : nullptr;
    if (!block)
        return FAIL_NO_MEMORY();
    hal_status status = allocate_native(pool, shared ? next_block_size(pool, size) : size,
                                        request->block_flags, &block->native);
    if (status == HAL_ERROR_OUT_OF_MEMORY) {
        pools_trim(device);
        status = tlsf_prepare(&pool->tlsf)
                     ? allocate_native(pool, size, request->block_flags, &block->native)
                     : FAIL_NO_MEMORY();
    }
    if (status != HAL_OK) {
        free(block);
        error_prepend("cannot allocate %" PRIu64 " bytes of %s memory, with %" PRIu64 " in use: ",
                      request->size, memory_kind_name(pool->kind), pool->stats.used);
        return status;
    }

    enlist(pool, block);
    block->reusable = !request->exclusive;
    *allocation = occupy(pool, block, size, shared);
    return HAL_OK;
}

hal_status pool_adopt(struct pool *pool, const hal_block *native, struct allocation *allocation)
{
    struct block *block = calloc(1, sizeof *block);
    if (!block) {
        pool->device->plugin.block_free(pool->device->native, native);
        return FAIL_NO_MEMORY();
    }
    block->native = *native;
    enlist(pool, block);
    *allocation = occupy(pool, block, native->size, false);
    return HAL_OK;
}

static void mark_surplus(struct pool *pool, struct block *block)
{
    block->next = pool->surplus;
    pool->surplus = block;
    pool->device->has_garbage = true;
}

static void limit_empty_blocks(struct pool *pool, uint64_t limit)
{
    while (pool->empty && pool->empty_size > limit) {
        struct block **oldest = &pool->empty;
        while ((*oldest)->next)
            oldest = &(*oldest)->next;
        struct block *block = *oldest;
        *oldest = nullptr;
        pool->empty_size -= block->native.size;
        mark_surplus(pool, block);
    }
}

void pool_free(const struct allocation *allocation)
{
    struct block *block = allocation->block;
    struct pool *pool = block->pool;
    if (--block->allocation_count > 0) {
        uint64_t stack = (allocation->size >> pool->granule_bits) - 1;
        if (stack < QUICK_SIZES && pool->quick_counts[stack] < QUICK_DEPTH) {
            pool->quick[stack][pool->quick_counts[stack]++] = *allocation;
            pool->quick_sizes[stack / 64] |= UINT64_C(1) << stack % 64;
        } else {
            tlsf_free(&pool->tlsf, allocation->range);
        }
        return;
    }

    if (allocation->range) {
        merge_quick_ranges(pool);
        tlsf_remove(&pool->tlsf, tlsf_free(&pool->tlsf, allocation->range));
    }
    if (!block->reusable || block->native.size > EMPTY_LIMIT(pool)) {
        mark_surplus(pool, block);
        return;
    }
    block->next = pool->empty;
    pool->empty = block;
    pool->empty_size += block->native.size;
    limit_empty_blocks(pool, EMPTY_LIMIT(pool));
}

void pool_shed(struct pool *pool)
{
    for (struct block *block; (block = pool->surplus);) {
        pool->surplus = block->next;
        *block->link = block->older;
        if (block->older)
            block->older->link = block->link;
        pool->stats.block_count--;
        pool->stats.reserved -= block->native.size;
        pool->device->plugin.block_free(pool->device->native, &block->native);
        free(block);
    }
}

void pool_trim(struct pool *pool)
{
    limit_empty_blocks(pool, 0);
    pool_shed(pool);
    tlsf_trim(&pool->tlsf);
}

uint64_t pool_largest_free(struct pool *pool)
{
    merge_quick_ranges(pool);
    uint64_t largest = tlsf_largest_free(&pool->tlsf);
    for (const struct block *block = pool->empty; block; block = block->next)
        largest = max_u64(largest, block->native.size);
    return largest;
}
