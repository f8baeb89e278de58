/* Which unfinished commands use which bytes of an allocation. Commands are numbered from 1 within
 * their queue. */
#ifndef HAL_CORE_HAZARDS_H
#define HAL_CORE_HAZARDS_H

#include <hal/base.h>

#define MAX_QUEUES 8

enum stage { STAGE_DISPATCH, STAGE_TRANSFER, STAGE_COUNT };

/* Offsets are within the block, so every view of an allocation speaks of the same bytes. */
struct extent {
    uint64_t begin;
    uint64_t end;
};

#define EVERY_BYTE ((struct extent){0, UINT64_MAX})

/* What an empty binding uses. It is in no other range, yet keeps its buffer from being freed. */
#define NO_BYTES ((struct extent){UINT64_MAX - 1, UINT64_MAX})

/* One range that a command reads or writes. */
struct touch {
    hal_buffer *root;
    struct extent extent;
    bool writes;
    bool claimed; /* by the caller: see claims.h */
};

struct use {
    struct extent extent;
    uint64_t command;
    uint8_t queue;
    uint8_t stage;
    bool writes;
};

struct uses {
    struct use *items; /* oldest first */
    uint32_t count;
    uint32_t capacity;
};

/* The latest commands that an access must come after. */
struct hazards {
    uint32_t queues; /* a bit for each queue whose row below is valid */
    uint64_t latest[MAX_QUEUES][STAGE_COUNT];
};

static inline bool extents_overlap(struct extent a, struct extent b)
{
    return a.begin < b.end && b.begin < a.end;
}

static inline struct touch touch_part(const struct touch *touch, uint64_t start, uint64_t size)
{
    struct touch part = *touch;
    part.extent = (struct extent){touch->extent.begin + start, touch->extent.begin + start + size};
    return part;
}

/* Adds what conflicts with an access to `hazards`, and forgets the uses that have finished.
 * `finished` holds each queue's last finished command. */
void uses_find_hazards(struct uses *uses, const uint64_t *finished, struct extent extent,
                       bool writes, struct hazards *hazards);

hal_status uses_reserve(struct uses *uses, uint32_t extra);

/* Needs room, and a command that is ordered after its hazards. */
void uses_add(struct uses *uses, const struct use *use);

/* The latest command among the hazards on one queue, or 0. */
uint64_t hazards_latest(const struct hazards *hazards, unsigned queue);

#endif
