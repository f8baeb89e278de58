#include "tlsf.h"

#include <stdlib.h>

struct bin {
    unsigned level;
    unsigned index;
};

static unsigned highest_bit(uint64_t value)
{
    return 63 - (unsigned)__builtin_clzll(value);
}

static struct bin bin_of(uint64_t size)
{
    unsigned level = highest_bit(size);
    return (struct bin){level, (unsigned)(size >> (level - TLSF_BIN_BITS)) - TLSF_BINS_PER_LEVEL};
}

static void link_free(struct tlsf *tlsf, struct tlsf_range *range)
{
    struct bin bin = bin_of(range->size);
    struct tlsf_range **head = &tlsf->bins[bin.level][bin.index];
    range->is_free = true;
    range->previous = nullptr;
    range->next = *head;
    if (*head)
        (*head)->previous = range;
    *head = range;
    tlsf->used_bins[bin.level] |= 1U << bin.index;
    tlsf->used_levels |= UINT64_C(1) << bin.level;
}

static void unlink_free(struct tlsf *tlsf, struct tlsf_range *range)
{
    range->is_free = false;
    if (range->next)
        range->next->previous = range->previous;
    if (range->previous) {
        range->previous->next = range->next;
        return;
    }
    struct bin bin = bin_of(range->size);
    tlsf->bins[bin.level][bin.index] = range->next;
    if (range->next)
        return;
    tlsf->used_bins[bin.level] &= ~(1U << bin.index);
    if (!tlsf->used_bins[bin.level])
        tlsf->used_levels &= ~(UINT64_C(1) << bin.level);
}

static void keep_spare(struct tlsf *tlsf, struct tlsf_range *record)
{
    record->next = tlsf->spares;
    tlsf->spares = record;
}

static struct tlsf_range *take_spare(struct tlsf *tlsf)
{
    struct tlsf_range *record = tlsf->spares;
    tlsf->spares = record->next;
    return record;
}

bool tlsf_prepare(struct tlsf *tlsf)
{
    while (!tlsf->spares || !tlsf->spares->next) {
        struct tlsf_range *record = malloc(sizeof *record);
        if (!record)
            return false;
        keep_spare(tlsf, record);
    }
    return true;
}

struct tlsf_range *tlsf_add(struct tlsf *tlsf, void *region, uint64_t size)
{
    struct tlsf_range *whole = take_spare(tlsf);
    *whole = (struct tlsf_range){.size = size, .region = region};
    link_free(tlsf, whole);
    return whole;
}

void tlsf_remove(struct tlsf *tlsf, struct tlsf_range *whole)
{
    unlink_free(tlsf, whole);
    keep_spare(tlsf, whole);
}

struct tlsf_range *tlsf_find(const struct tlsf *tlsf, uint64_t size)
{
    /* Only some ranges in the size's own bin fit. The first is worth a look: it is the one freed
     * last, so a program that repeats itself gets the same range again. */
    struct bin bin = bin_of(size);
    struct tlsf_range *first = tlsf->bins[bin.level][bin.index];
    if (first && first->size >= size)
        return first;

    uint32_t larger_bins = tlsf->used_bins[bin.level] & (~1U << bin.index);
    if (!larger_bins) {
        uint64_t larger_levels = tlsf->used_levels & (~UINT64_C(1) << bin.level);
        if (!larger_levels)
            return nullptr;
        bin.level = (unsigned)__builtin_ctzll(larger_levels);
        larger_bins = tlsf->used_bins[bin.level];
    }
    return tlsf->bins[bin.level][__builtin_ctz(larger_bins)];
}

void tlsf_take(struct tlsf *tlsf, struct tlsf_range *range, uint64_t size)
{
    unlink_free(tlsf, range);
    if (range->size - size < TLSF_BINS_PER_LEVEL)
        return;
    struct tlsf_range *rest = take_spare(tlsf);
    *rest = (struct tlsf_range){.offset = range->offset + size,
                                .size = range->size - size,
                                .region = range->region,
                                .before = range,
                                .after = range->after};
    if (rest->after)
        rest->after->before = rest;
    range->after = rest;
    range->size = size;
    link_free(tlsf, rest);
}

static void absorb_after(struct tlsf *tlsf, struct tlsf_range *range)
{
    struct tlsf_range *absorbed = range->after;
    range->size += absorbed->size;
    range->after = absorbed->after;
    if (range->after)
        range->after->before = range;
    keep_spare(tlsf, absorbed);
}

struct tlsf_range *tlsf_free(struct tlsf *tlsf, struct tlsf_range *range)
{
    if (range->after && range->after->is_free) {
        unlink_free(tlsf, range->after);
        absorb_after(tlsf, range);
    }
    if (range->before && range->before->is_free) {
        range = range->before;
        unlink_free(tlsf, range);
        absorb_after(tlsf, range);
    }
    link_free(tlsf, range);
    return range;
}

uint64_t tlsf_largest_free(const struct tlsf *tlsf)
{
    if (!tlsf->used_levels)
        return 0;
    unsigned level = highest_bit(tlsf->used_levels);
    uint64_t largest = 0;
    for (const struct tlsf_range *range = tlsf->bins[level][highest_bit(tlsf->used_bins[level])];
         range; range = range->next)
        if (range->size > largest)
            largest = range->size;
    return largest;
}

void tlsf_trim(struct tlsf *tlsf)
{
    while (tlsf->spares)
        free(take_spare(tlsf));
}
