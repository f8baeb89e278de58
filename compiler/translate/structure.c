#include "translate/structure.h"

#include "input_limits.h"

struct block *block_of(const struct translator *t, uint32_t id)
{
    struct block *block = symbol_of(t, id)->block;
    if (!block)
        MALFORMED(t->job, "id %u is not a block", id);
    return block;
}

struct targets targets_of(const struct translator *t, const struct instruction *terminator)
{
    switch (terminator->opcode) {
    case SpvOpBranch:
        return (struct targets){1, 1, 2};
    case SpvOpBranchConditional: {
        /* Specialization leaves many of these, and their dead sides can be most of a kernel. */
        const struct constant *known = definition_of(t->module, word(terminator, 1))->constant;
        if (known)
            return known->bits ? (struct targets){2, 1, 3} : (struct targets){3, 1, 4};
        return (struct targets){2, 1, 4};
    }
    case SpvOpSwitch:
        return (struct targets){2, operand_type(t, terminator, 1)->width == 64 ? 3 : 2,
                                terminator->length};
    default:
        return (struct targets){0, 1, 0};
    }
}

struct construct *construct_left(struct construct *from, const struct block *to)
{
    for (; from; from = from->parent)
        if (from->end == to || (from->kind == CONSTRUCT_LOOP && from->header == to))
            return from;
    return nullptr;
}

static bool is_terminator(uint32_t opcode)
{
    return (opcode >= SpvOpBranch && opcode <= SpvOpUnreachable) ||
           opcode == SpvOpTerminateInvocation;
}

static void split_into_blocks(struct translator *t)
{
    struct block *block = nullptr;
    for (const struct instruction *in = t->function->first; in < t->function->end; in++) {
        if (in->opcode == SpvOpLabel) {
            block = NEW(t->job, struct block, 1);
            *block = (struct block){.id = in->result, .label = in};
            symbol_of(t, in->result)->block = block;
        } else if (block && (in->opcode == SpvOpLoopMerge || in->opcode == SpvOpSelectionMerge)) {
            block->merge = in;
        } else if (block && is_terminator(in->opcode)) {
            block->terminator = in;
        }
    }
    for (const struct instruction *in = t->function->first; in < t->function->end; in++) {
        for (uint32_t i = 3; in->opcode == SpvOpPhi && i < in->length; i += 2) {
            struct block *predecessor = block_of(t, word(in, i + 1));
            struct phi_source *source = NEW(t->job, struct phi_source, 1);
            *source = (struct phi_source){predecessor->phi_sources, in->result, word(in, i)};
            predecessor->phi_sources = source;
        }
    }
}

static struct construct *open_construct(struct translator *t, enum construct_kind kind,
                                        struct construct *parent, struct block *header,
                                        struct block *end)
{
    struct construct *construct = NEW(t->job, struct construct, 1);
    *construct =
        (struct construct){.kind = kind,
                           .number = ++t->temporaries,
                           .depth = parent ? parent->depth + (kind != CONSTRUCT_ITERATION) : 0,
                           .parent = parent,
                           .header = header,
                           .end = end,
                           .blocks_end = &construct->blocks};
    if (construct->depth > MAX_CONTROL_NESTING)
        fail_for_control_nesting(t->job);
    return construct;
}

static void reach(struct construct *from, struct block *to)
{
    struct construct *left = construct_left(from, to);
    if (left) {
        left->end_reached |= left->end == to;
    } else if (!to->inner) {
        to->inner = from;
        *from->blocks_end = to;
        from->blocks_end = &to->next;
    }
}

static void note_subgroup_operations(const struct translator *t, const struct block *block,
                                     struct construct *construct)
{
    if (t->request->subgroup_size == 1)
        return;
    for (const struct instruction *in = block->label; in < block->terminator; in++)
        if (is_subgroup_operation(t, in))
            for (; construct && !construct->tracked; construct = construct->parent)
                construct->tracked = true;
}

static void place_blocks(struct translator *t, struct construct *construct);

static void close_construct(struct translator *t, struct construct *construct)
{
    place_blocks(t, construct);
    if (construct->end_reached)
        reach(construct->parent, construct->end);
}

static void place_block(struct translator *t, struct construct *owner, struct block *block)
{
    const struct instruction *merge = block->merge;
    if (merge && merge->opcode == SpvOpLoopMerge) {
        block->inner = open_construct(t, CONSTRUCT_LOOP, owner, block, block_of(t, word(merge, 1)));
        if (word(merge, 2) != block->id)
            block->inner = open_construct(t, CONSTRUCT_ITERATION, block->inner, block,
                                          block_of(t, word(merge, 2)));
        note_subgroup_operations(t, block, block->inner);
    } else {
        note_subgroup_operations(t, block, owner);
        if (merge)
            block->inner =
                open_construct(t, CONSTRUCT_SELECTION, owner, block, block_of(t, word(merge, 1)));
    }

    struct targets targets = targets_of(t, block->terminator);
    for (uint32_t i = targets.first; i < targets.end; i += targets.step)
        reach(block->inner, block_of(t, word(block->terminator, i)));
    for (struct construct *open = block->inner; open != owner; open = open->parent)
        close_construct(t, open);
    if (merge && block->inner->kind == CONSTRUCT_ITERATION)
        block->inner->tracked = block->inner->parent->tracked;
}

/* The list grows while it is walked. */
static void place_blocks(struct translator *t, struct construct *construct)
{
    for (struct block *block = construct->blocks; block; block = block->next)
        place_block(t, construct, block);
}

struct construct *find_structure(struct translator *t)
{
    split_into_blocks(t);
    const struct instruction *first = t->function->first;
    while (first < t->function->end && first->opcode != SpvOpLabel)
        first++;
    struct construct *function = open_construct(t, CONSTRUCT_FUNCTION, nullptr, nullptr, nullptr);
    reach(function, block_of(t, first->result));
    place_blocks(t, function);
    return function;
}
