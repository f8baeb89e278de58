#include "shape.h"

#include "device.h"

/* A driver runs each branch of a graph as a stream, and more than this many cost more than they
 * give. So commands are dealt into lanes, each of which runs in order. */
#define MAX_LANES 8

/* Counted from 1, so that 0 is none: by lane, the last command that is known to come before. */
struct clock {
    uint32_t seen[MAX_LANES];
};

struct place {
    struct clock clock;
    uint32_t lane;
    uint32_t depth; /* of the longest chain of hazards that ends here */
};

struct lanes {
    uint32_t count;
    uint32_t tails[MAX_LANES];
    struct place *places; /* by command, from 1 */
    hal_edge *edges;
    uint32_t edge_count;
};

static const struct command *command_at(struct sequence sequence, uint32_t index)
{
    return (const struct command *)sequence.commands[index];
}

/* Leaves out the commands before the sequence, which have all finished when a graph starts. */
static recent hazards_within(struct sequence sequence, uint32_t index)
{
    recent after = command_at(sequence, index)->after;
    return index + 1 < RECENT_COUNT ? after & (((recent)2 << index) - 1) : after;
}

XXH128_hash_t shape_hash(struct sequence sequence, uint64_t seed)
{
    XXH128_hash_t hash = {seed, 0};
    for (uint32_t index = 0; index < sequence.count;) {
        uint64_t words[2 + 3 * RECENT_COUNT], *word = words;
        *word++ = hash.low64;
        *word++ = hash.high64;
        for (; index < sequence.count && word < words + COUNT_OF(words); index++) {
            recent after = hazards_within(sequence, index);
            *word++ = command_identity(command_at(sequence, index));
            *word++ = (uint64_t)after;
            *word++ = (uint64_t)(after >> 64);
        }
        hash = XXH3_128bits(words, (size_t)(word - words) * sizeof *words);
    }
    return hash;
}

static uint32_t nearest(recent commands)
{
    return (uint64_t)commands ? (uint32_t)__builtin_ctzll((uint64_t)commands)
                              : 64 + (uint32_t)__builtin_ctzll((uint64_t)(commands >> 64));
}

/* An edge between lanes costs more than one within a lane, so a few forks are not worth taking. */
static uint32_t count_lanes(struct sequence sequence, struct place *places)
{
    uint32_t deepest = 1;
    for (uint32_t number = 1; number <= sequence.count; number++) {
        uint32_t depth = 0;
        for (recent after = hazards_within(sequence, number - 1); after; after &= after - 1)
            depth = (uint32_t)max_u64(depth, places[number - nearest(after)].depth);
        places[number].depth = depth + 1;
        deepest = (uint32_t)max_u64(deepest, depth + 1);
    }
    return (uint32_t)min_u64(sequence.count / deepest, MAX_LANES);
}

/* A lane that ends in one of its hazards, else the one that has stood still the longest. */
static uint32_t choose_lane(const struct lanes *lanes, uint32_t number, recent after)
{
    for (; after; after &= after - 1) {
        uint32_t earlier = number - nearest(after);
        if (lanes->tails[lanes->places[earlier].lane] == earlier)
            return lanes->places[earlier].lane;
    }
    uint32_t oldest = 0;
    for (uint32_t lane = 1; lane < lanes->count; lane++)
        if (lanes->tails[lane] < lanes->tails[oldest])
            oldest = lane;
    return oldest;
}

static void follow(struct lanes *lanes, uint32_t number, uint32_t earlier)
{
    struct clock *clock = &lanes->places[number].clock;
    const struct place *other = &lanes->places[earlier];
    if (clock->seen[other->lane] >= earlier)
        return;
    lanes->edges[lanes->edge_count++] = (hal_edge){earlier - 1, number - 1};
    for (uint32_t lane = 0; lane < MAX_LANES; lane++)
        clock->seen[lane] = (uint32_t)max_u64(clock->seen[lane], other->clock.seen[lane]);
}

/* Hazards further back than `recent` can tell are kept by joining all lanes that often. */
static void deal(struct sequence sequence, struct lanes *lanes)
{
    for (uint32_t number = 1, join = 0; number <= sequence.count; number++) {
        recent after = hazards_within(sequence, number - 1);
        struct place *place = &lanes->places[number];
        place->lane = choose_lane(lanes, number, after);
        follow(lanes, number, lanes->tails[place->lane]);
        for (; after; after &= after - 1)
            follow(lanes, number, number - nearest(after));
        follow(lanes, number, join);
        if (number % RECENT_COUNT == 1) {
            for (uint32_t lane = 0; lane < lanes->count; lane++)
                follow(lanes, number, lanes->tails[lane]);
            join = number > 1 ? number : 0;
        }
        place->clock.seen[place->lane] = lanes->tails[place->lane] = number;
    }
}

hal_status shape_build(hal_device *device, struct sequence sequence, hal_plugin_graph **graph)
{
    /* Hazards are followed nearest first, so each lane gives one edge, and one more at a join. */
    struct lanes lanes = {
        .places = calloc(sequence.count + 1, sizeof *lanes.places),
        .edges = malloc((size_t)sequence.count * (2 * MAX_LANES + 2) * sizeof *lanes.edges),
    };
    hal_status status = lanes.places && lanes.edges ? HAL_OK : FAIL_NO_MEMORY();
    if (status == HAL_OK) {
        lanes.count = count_lanes(sequence, lanes.places);
        deal(sequence, &lanes);
        hal_graph_desc desc = {sequence.commands, lanes.edges, sequence.count, lanes.edge_count};
        status = device_check(device, device->plugin.graph_create(device->native, &desc, graph));
    }
    free(lanes.places);
    free(lanes.edges);
    return status;
}

hal_status shape_build_chain(hal_device *device, struct sequence sequence, hal_plugin_graph **graph)
{
    hal_edge edges[RECENT_COUNT];
    for (uint32_t i = 1; i < sequence.count; i++)
        edges[i - 1] = (hal_edge){i - 1, i};
    hal_graph_desc desc = {sequence.commands, edges, sequence.count, sequence.count - 1};
    return device_check(device, device->plugin.graph_create(device->native, &desc, graph));
}
