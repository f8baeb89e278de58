#include "hazards.h"

#include "error.h"

/* Past this many, old uses are merged. That may invent a hazard, but bounds the cost of a call. */
#define MAX_USES 64

/* The use's commands, as seen from a later one. */
static recent seen_from(uint64_t command, const struct use *use)
{
    uint64_t distance = command - use->command;
    return distance < RECENT_COUNT ? use->stands_for << distance : 0;
}

void uses_find_hazards(struct uses *uses, const uint64_t *finished, struct extent extent,
                       bool writes, struct hazards *hazards)
{
    uint32_t kept = 0;
    for (uint32_t i = 0; i < uses->count; i++) {
        const struct use *use = &uses->items[i];
        if (use->command <= finished[use->queue])
            continue;
        if ((writes || use->writes) && extents_overlap(extent, use->extent)) {
            uint64_t *latest = hazards->latest[use->queue];
            if (!(hazards->queues >> use->queue & 1))
                memset(latest, 0, sizeof hazards->latest[0]);
            hazards->queues |= 1U << use->queue;
            latest[use->stage] = max_u64(latest[use->stage], use->command);
            if (use->queue == hazards->queue)
                hazards->after |= seen_from(hazards->command, use);
        }
        if (kept++ != i)
            uses->items[kept - 1] = *use;
    }
    uses->count = kept;
}

bool uses_conflict(struct uses *uses, const uint64_t *finished, struct extent extent, bool writes)
{
    struct hazards hazards;
    hazards_clear(&hazards, 0, 0);
    uses_find_hazards(uses, finished, extent, writes, &hazards);
    return hazards.queues != 0;
}

hal_status uses_reserve(struct uses *uses, uint32_t extra)
{
    if (uses->count + extra <= uses->capacity || uses->capacity > MAX_USES)
        return HAL_OK;
    uint32_t capacity = (uint32_t)min_u64(2 * uses->count + extra + 1, MAX_USES + 1);
    struct use *items = realloc(uses->items, capacity * sizeof *items);
    if (!items)
        return FAIL_NO_MEMORY();
    uses->items = items;
    uses->capacity = capacity;
    return HAL_OK;
}

/* Whatever waits for the later of two such uses has waited for the earlier one too. */
static bool in_line(const struct use *a, const struct use *b)
{
    return a->queue == b->queue && a->stage == b->stage;
}

static bool supersedes(const struct use *newer, const struct use *older)
{
    return newer->extent.begin <= older->extent.begin && older->extent.end <= newer->extent.end &&
           (newer->writes || (!older->writes && in_line(newer, older)));
}

static void merge_oldest_pair(struct uses *uses)
{
    struct use *end = uses->items + uses->count;
    for (struct use *older = uses->items; older < end; older++) {
        for (struct use *newer = older + 1; newer < end; newer++) {
            if (!in_line(older, newer) || older->writes != newer->writes)
                continue;
            newer->extent.begin = min_u64(newer->extent.begin, older->extent.begin);
            newer->extent.end = max_u64(newer->extent.end, older->extent.end);
            newer->stands_for |= seen_from(newer->command, older);
            memmove(older, older + 1, (size_t)(end - older - 1) * sizeof *older);
            uses->count--;
            return;
        }
    }
}

void uses_add(struct uses *uses, const struct touch *touch, const struct hazards *hazards,
              enum stage stage)
{
    struct use use = {touch->extent, 1, hazards->command, (uint8_t)hazards->queue, (uint8_t)stage,
                      touch->writes};
    uint32_t kept = 0;
    for (uint32_t i = 0; i < uses->count; i++) {
        if (!supersedes(&use, &uses->items[i])) {
            if (kept++ != i)
                uses->items[kept - 1] = uses->items[i];
        } else if (!use.writes) {
            /* In a graph, one reader does not follow another. */
            use.stands_for |= seen_from(use.command, &uses->items[i]);
        }
    }
    uses->items[kept] = use;
    uses->count = kept + 1;
    if (uses->count > MAX_USES)
        merge_oldest_pair(uses);
}

uint64_t hazards_latest(const struct hazards *hazards, unsigned queue)
{
    if (!(hazards->queues >> queue & 1))
        return 0;
    return max_u64(hazards->latest[queue][STAGE_DISPATCH], hazards->latest[queue][STAGE_TRANSFER]);
}

uint32_t barriers_place(struct barriers *barriers, const struct hazards *hazards, enum stage after)
{
    uint32_t stages = 0;
    if (!(hazards->queues >> hazards->queue & 1))
        return 0;
    for (enum stage before = 0; before < STAGE_COUNT; before++) {
        if (hazards->latest[hazards->queue][before] > barriers->ordered[before][after]) {
            barriers->ordered[before][after] = hazards->command - 1;
            stages |= 1U << before;
        }
    }
    return stages;
}

void barriers_fence(struct barriers *barriers, uint64_t command)
{
    for (enum stage before = 0; before < STAGE_COUNT; before++)
        for (enum stage after = 0; after < STAGE_COUNT; after++)
            barriers->ordered[before][after] = command;
}
