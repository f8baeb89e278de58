/* Finds the loads that a tiled loop starts early, to hide their latency behind its other work.
 *
 * With bounds checks, `if (more) next = buffer[i];` is too long for NVIDIA's assembler to
 * predicate. It then moves the work on shared memory that follows ahead of the branch, and the loop
 * waits for every load. So such a construct is pinned in its place. That also hinders scheduling,
 * so it is done only directly within a loop that has a barrier anyway.
 * CUDA C needs no pin, as its checks choose an address. In OpenCL C, that is slower than a pin. */
#include "translate/structure.h"

enum activity { LOADS_BUFFER = 1 << 0, USES_SHARED = 1 << 1, WAITS = 1 << 2 };

static uint32_t activity_of(const struct translator *t, const struct instruction *in)
{
    if (in->opcode == SpvOpControlBarrier)
        return WAITS;
    if (in->opcode != SpvOpLoad && in->opcode != SpvOpStore)
        return 0;
    uint32_t pointer = word(in, in->opcode == SpvOpLoad ? 3 : 1);
    const struct variable *variable = definition_of(t->module, pointer)->variable;
    if (variable && variable->storage == SpvStorageClassWorkgroup)
        return USES_SHARED;
    return variable && variable->buffer_count && in->opcode == SpvOpLoad ? LOADS_BUFFER : 0;
}

static uint32_t block_activity(const struct translator *t, const struct block *block)
{
    uint32_t activity = 0;
    for (const struct instruction *in = block->label; in < block->terminator; in++)
        activity |= activity_of(t, in);
    return activity;
}

uint32_t plan_prefetches(const struct translator *t, const struct construct *construct)
{
    bool is_iteration = construct->kind == CONSTRUCT_ITERATION;
    uint32_t own = is_iteration ? block_activity(t, construct->header) : 0;
    for (const struct block *block = construct->blocks; block; block = block->next)
        own |= block_activity(t, block);

    uint32_t all = own;
    for (const struct block *block = construct->blocks; block; block = block->next) {
        uint32_t nested = 0;
        for (struct construct *inner = block->inner; inner != construct; inner = inner->parent) {
            nested |= plan_prefetches(t, inner);
            if (inner->parent == construct)
                inner->pinned = is_iteration && own & WAITS && nested == LOADS_BUFFER;
        }
        all |= nested;
    }
    return all;
}
