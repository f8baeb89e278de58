/* A two-level segregated-fit allocator of offsets: constant time, and no access to the memory that
 * it divides. Sizes are at least TLSF_BINS_PER_LEVEL, and below 2^63. */
#ifndef HAL_CORE_TLSF_H
#define HAL_CORE_TLSF_H

#include <stdint.h>

/* 32 bins to each power of two, so a search passes over ranges at most 3% larger than asked. */
#define TLSF_BIN_BITS 5
#define TLSF_BINS_PER_LEVEL (1u << TLSF_BIN_BITS)
#define TLSF_LEVELS 64

struct tlsf_range {
    uint64_t offset;
    uint64_t size;
    void *region;                       /* as given to tlsf_add() */
    struct tlsf_range *before, *after;  /* neighbours in the region */
    struct tlsf_range *previous, *next; /* in its bin */
    bool is_free;
};

/* All zero is an empty allocator. */
struct tlsf {
    uint64_t used_levels;
    uint32_t used_bins[TLSF_LEVELS];
    struct tlsf_range *bins[TLSF_LEVELS][TLSF_BINS_PER_LEVEL];
    struct tlsf_range *spares;
};

/* Readies the records that one tlsf_add() and one tlsf_take() need. False without host memory. */
bool tlsf_prepare(struct tlsf *tlsf);

/* Adds a region, and returns the free range that spans it. */
struct tlsf_range *tlsf_add(struct tlsf *tlsf, void *region, uint64_t size);

/* Removes a region through the free range that spans it. */
void tlsf_remove(struct tlsf *tlsf, struct tlsf_range *whole);

/* A free range of at least `size`, or NULL. */
struct tlsf_range *tlsf_find(const struct tlsf *tlsf, uint64_t size);

/* Cuts a free range down to `size`, and marks it used. */
void tlsf_take(struct tlsf *tlsf, struct tlsf_range *range, uint64_t size);

/* Returns the free range that `range` has become part of. */
struct tlsf_range *tlsf_free(struct tlsf *tlsf, struct tlsf_range *range);

uint64_t tlsf_largest_free(const struct tlsf *tlsf);

/* Frees the spare records. Once every region is removed, nothing else is left. */
void tlsf_trim(struct tlsf *tlsf);

#endif
