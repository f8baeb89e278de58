/* Which unfinished commands use which bytes of an allocation. Commands are numbered from 1 within
 * their queue. */
#ifndef HAL_CORE_HAZARDS_H
#define HAL_CORE_HAZARDS_H

#include <hal/plugin.h>

/* A set of commands, in which bit d is the one that came d before a given command. */
typedef unsigned __int128 recent;
#define RECENT_COUNT 128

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
    recent stands_for; /* `command`, and the earlier uses that were folded into this one */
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

static_assert(HAL_MAX_QUEUES <= 32, "a set of queues is a word");

/* The latest commands that an access must come after. */
struct hazards {
    uint32_t queues; /* a bit for each queue whose row below is valid */
    uint64_t latest[HAL_MAX_QUEUES][STAGE_COUNT];
    /* The command that asks, and all the recent ones of its own queue that it conflicts with. */
    unsigned queue;
    uint64_t command;
    recent after;
};

/* [before][after]: barriers put the `before` stage's commands, up to this one, ahead of all that
 * the `after` stage will get. */
struct barriers {
    uint64_t ordered[STAGE_COUNT][STAGE_COUNT];
};

/* `command` is 0 for an access by the host. */
static inline void hazards_clear(struct hazards *hazards, unsigned queue, uint64_t command)
{
    hazards->queues = 0;
    hazards->queue = queue;
    hazards->command = command;
    hazards->after = 0;
}

static inline bool extents_overlap(struct extent a, struct extent b)
{
    return a.begin < b.end && b.begin < a.end;
}

static inline struct extent host_extent(const void *data, uint64_t size)
{
    return (struct extent){(uintptr_t)data, (uintptr_t)data + size};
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

/* Adds a use by the command that asked for these hazards, and is ordered after them. Needs room. */
void uses_add(struct uses *uses, const struct touch *touch, const struct hazards *hazards,
              enum stage stage);

/* Whether an access by the host would have to wait. */
bool uses_conflict(struct uses *uses, const uint64_t *finished, struct extent extent, bool writes);

/* The hal_stage bits of the barrier that the asking command needs in its own queue, or 0. */
uint32_t barriers_place(struct barriers *barriers, const struct hazards *hazards, enum stage after);

/* Notes a barrier between all stages, after this command. */
void barriers_fence(struct barriers *barriers, uint64_t command);

/* The latest command among the hazards on one queue, or 0. */
uint64_t hazards_latest(const struct hazards *hazards, unsigned queue);

#endif
