/* Which hints to unroll are passed on. The targets obey one whatever the size of the result, and a
 * long loop can then take them half a minute to compile. Everything here is an estimate. */
#include "translate/structure.h"

/* A short loop may have to be unrolled to keep an array in registers, so it gets the more room. */
#define MAX_SHORT_TRIPS 64
#define MAX_LONG_LOOP_SIZE (1u << 14)
#define MAX_SHORT_LOOP_SIZE (1u << 19)
#define UNKNOWN_TRIPS 4

/* The constant that is the second operand, or 0. */
static uint64_t constant_operand(const struct translator *t, const struct instruction *in)
{
    const struct constant *constant = definition_of(t->module, word(in, 4))->constant;
    return constant ? MIN(constant->bits, UINT32_MAX) : 0;
}

/* Knows `for (i = 0; i < limit; i += step)`, with its test in the header or in the next block. */
static uint64_t estimate_trips(const struct translator *t, const struct block *header)
{
    const struct instruction *branch = header->terminator;
    if (branch->opcode == SpvOpBranch)
        branch = block_of(t, word(branch, 1))->terminator;
    if (branch->opcode != SpvOpBranchConditional)
        return UNKNOWN_TRIPS;
    const struct instruction *test = definition_of(t->module, word(branch, 1))->instruction;
    if (test->opcode < SpvOpULessThan || test->opcode > SpvOpSLessThanEqual)
        return UNKNOWN_TRIPS;

    /* The counter is the last thing to be stepped. */
    uint64_t step = 0;
    const struct block *next = block_of(t, word(header->merge, 2));
    for (const struct instruction *in = next->label; in < next->terminator; in++)
        if (in->opcode == SpvOpIAdd)
            step = constant_operand(t, in);
    uint64_t limit = constant_operand(t, test);
    return step && limit ? (limit + step - 1) / step : UNKNOWN_TRIPS;
}

static uint64_t block_size(const struct translator *t, const struct block *block)
{
    uint64_t size = 0;
    for (const struct instruction *in = block->label; in < block->terminator; in++)
        size += in->opcode == SpvOpFunctionCall ? symbol_of(t, word(in, 3))->unrolled_size
                                                : !in->dropped;
    return size;
}

static uint64_t plan_loop(const struct translator *t, struct construct *loop, uint64_t size)
{
    if (!(word(loop->header->merge, 3) & SpvLoopControlUnrollMask) || size > MAX_SHORT_LOOP_SIZE)
        return size;
    if (t->request->target->type == HAL_DEVICE_CPU)
        return size;
    uint64_t trips = estimate_trips(t, loop->header);
    loop->unrolled =
        trips * size <= (trips > MAX_SHORT_TRIPS ? MAX_LONG_LOOP_SIZE : MAX_SHORT_LOOP_SIZE);
    return loop->unrolled ? trips * size : size;
}

uint64_t plan_unrolling(const struct translator *t, const struct construct *construct)
{
    uint64_t total = 0;
    for (const struct block *block = construct->blocks; block; block = block->next) {
        uint64_t size = block_size(t, block);
        for (struct construct *inner = block->inner; inner != construct; inner = inner->parent) {
            size += plan_unrolling(t, inner);
            if (inner->kind == CONSTRUCT_LOOP)
                size = plan_loop(t, inner, size);
        }
        total += size;
    }
    return total;
}
