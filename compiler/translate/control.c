/* Control flow: labels and gotos, inside real loops so that they can be unrolled.
 *
 * No target promises where invocations meet again after a branch, so `mask` is worked out from the
 * merge blocks. A branch splits it with a ballot. The end of a construct is a gate, where the mask
 * from its start is taken up again. An invocation that breaks, continues or returns notes its goal
 * in `leaving` and still passes each gate on the way, so that a ballot there tells the others that
 * it has left. Constructs that no subgroup operation can see get none of this, nor do
 * branches that a whole subgroup takes alike. */
#include "translate/structure.h"

#include <inttypes.h>

static bool has_gate(const struct construct *construct)
{
    return construct->parent && construct->parent->tracked && construct->divergence.divergent;
}

static bool splits_mask(const struct translator *t, const struct block *block)
{
    return block->inner->tracked && symbol_of(t, word(block->terminator, 1))->divergence.divergent;
}

static const char *go_to_gate(struct translator *t, struct construct *construct)
{
    construct->gate_used = true;
    return FORMAT(t, "goto end%u;", construct->number);
}

static const char *leave(struct translator *t, struct construct *from, struct construct *goal)
{
    struct construct *first_gate = goal;
    for (struct construct *passed = from; passed != goal; passed = passed->parent) {
        if (!has_gate(passed))
            continue;
        passed->escaped = true;
        if (first_gate == goal)
            first_gate = passed;
    }
    if (first_gate == goal)
        return go_to_gate(t, goal);
    goal->awaited = true;
    return FORMAT(t, "{ leaving = %u; %s }", goal->number, go_to_gate(t, first_gate));
}

/* The statement that takes a branch. */
static const char *jump(struct translator *t, struct construct *from, const struct block *to)
{
    struct construct *left = construct_left(from, to);
    if (!left)
        return FORMAT(t, "goto block%u;", to->id);
    return left->end == to ? leave(t, from, left) : "continue;";
}

static void emit_gate(struct translator *t, struct construct *construct)
{
    line(t, "end%u:;", construct->number);
    if (construct->awaited)
        line(t, "if (leaving == %u) leaving = 0;", construct->number);
    if (construct->tracked)
        line(t, "mask = mask%u;", construct->number);
    if (construct->escaped) {
        line(t, "mask = hal_ballot(mask, !leaving);");
        line(t, "if (leaving) %s", go_to_gate(t, construct->parent));
    }
    if (construct->pinned)
        line(t, "hal_pin();");
    if (construct->end_reached)
        line(t, "%s", jump(t, construct->parent, construct->end));
}

static void save_mask(struct translator *t, const struct construct *construct)
{
    if (!construct->tracked)
        return;
    text_print(&t->declarations, "    u32 mask%u;\n", construct->number);
    line(t, "mask%u = mask;", construct->number);
}

static void emit_conditional(struct translator *t, const struct block *block)
{
    const struct instruction *in = block->terminator;
    struct construct *inner = block->inner;
    const char *condition = value(t, word(in, 1));
    if (splits_mask(t, block))
        line(t, "mask = hal_split(mask, %s);", condition);

    /* While nobody waits at the iteration's gate, those that break can skip it. A loop's own
     * condition is such a break, and its trip count stays plain to see. */
    bool may_skip_gate = inner->kind == CONSTRUCT_ITERATION && inner->tracked && !inner->gate_used;
    const char *sides[2];
    for (uint32_t i = 0; i < 2; i++) {
        const struct block *to = block_of(t, word(in, 2 + i));
        if (may_skip_gate && to == inner->parent->end) {
            line(t, "mask%u = mask;", inner->number);
            sides[i] = go_to_gate(t, inner->parent);
        } else {
            sides[i] = jump(t, inner, to);
        }
    }
    line(t, "if (%s) %s else %s", condition, sides[0], sides[1]);
}

static const char *case_label(struct translator *t, const struct instruction *in,
                              struct targets targets, uint32_t at)
{
    if (at == targets.first)
        return "default";
    uint32_t width = operand_type(t, in, 1)->width;
    uint64_t literal = width == 64 ? (uint64_t)word(in, at - 1) << 32 | word(in, at - 2)
                                   : word(in, at - 1) & (UINT32_MAX >> (32 - width));
    return FORMAT(t, "case %" PRIu64 "u", literal);
}

/* Invocations stay together if they go to the same block, by whichever case. */
static void split_by_case(struct translator *t, const struct block *block, struct targets targets)
{
    const struct instruction *in = block->terminator;
    const char *key = temporary(t, "u32");
    uint32_t key_count = 0;
    line(t, "switch (%s) {", wide_component(t, word(in, 1), 0));
    for (uint32_t i = targets.first; i < targets.end; i += targets.step) {
        struct block *to = block_of(t, word(in, i));
        if (to->case_of != block) {
            to->case_of = block;
            to->case_key = key_count++;
        }
        line(t, "%s: %s = %u; break;", case_label(t, in, targets, i), key, to->case_key);
    }
    line(t, "}");
    if (key_count > 1)
        line(t, "mask = hal_match(mask, %s, %d);", key, 32 - __builtin_clz(key_count - 1));
}

static void emit_switch(struct translator *t, const struct block *block, struct targets targets)
{
    const struct instruction *in = block->terminator;
    if (splits_mask(t, block))
        split_by_case(t, block, targets);
    line(t, "switch (%s) {", wide_component(t, word(in, 1), 0));
    for (uint32_t i = targets.first; i < targets.end; i += targets.step)
        line(t, "%s: %s", case_label(t, in, targets, i),
             jump(t, block->inner, block_of(t, word(in, i))));
    line(t, "}");
}

static void emit_terminator(struct translator *t, const struct block *block)
{
    const struct instruction *in = block->terminator;
    for (const struct phi_source *source = block->phi_sources; source; source = source->next)
        line(t, "phi%u = %s;", source->phi, value(t, source->value));

    struct targets targets = targets_of(t, in);
    if (targets.end == 0) {
        if (in->opcode == SpvOpReturnValue)
            line(t, "result = %s;", value(t, word(in, 1)));
        struct construct *function = block->inner;
        while (function->parent)
            function = function->parent;
        line(t, "%s", leave(t, block->inner, function));
    } else if (targets.first + 1 == targets.end ||
               (in->opcode == SpvOpBranchConditional && word(in, 2) == word(in, 3))) {
        line(t, "%s", jump(t, block->inner, block_of(t, word(in, targets.first))));
    } else if (in->opcode == SpvOpSwitch) {
        emit_switch(t, block, targets);
    } else {
        emit_conditional(t, block);
    }
}

static void emit_instructions(struct translator *t, const struct block *block)
{
    for (const struct instruction *in = block->label + 1; in < block->terminator; in++) {
        /* Through a second variable, since the phis of a block all change at once. */
        if (in->opcode == SpvOpPhi)
            line(t, "%s = phi%u;", result(t, in), in->result);
        else if (in != block->merge && !in->dropped)
            emit_instruction(t, in);
    }
}

static void emit_construct(struct translator *t, const struct construct *construct);

static void emit_loop(struct translator *t, const struct block *header)
{
    struct construct *iteration =
        header->inner->kind == CONSTRUCT_ITERATION ? header->inner : nullptr;
    struct construct *loop = iteration ? iteration->parent : header->inner;
    save_mask(t, loop);
    if (loop->unrolled)
        line(t, "#pragma unroll");
    else if (word(header->merge, 3) & SpvLoopControlDontUnrollMask)
        line(t, "#pragma unroll 1");
    line(t, "for (;;) {");
    t->indent++;
    if (iteration)
        save_mask(t, iteration);
    emit_instructions(t, header);
    emit_terminator(t, header);
    if (iteration) {
        emit_construct(t, iteration);
        emit_gate(t, iteration);
    }
    emit_construct(t, loop);
    /* An iteration that nobody finishes must not look like a way back. */
    line(t, "break;");
    close_brace(t);
    emit_gate(t, loop);
}

static void emit_construct(struct translator *t, const struct construct *construct)
{
    for (const struct block *block = construct->blocks; block; block = block->next) {
        line(t, "block%u:;", block->id);
        if (block->merge && block->merge->opcode == SpvOpLoopMerge) {
            emit_loop(t, block);
            continue;
        }
        emit_instructions(t, block);
        if (block->merge)
            save_mask(t, block->inner);
        emit_terminator(t, block);
        if (block->merge) {
            emit_construct(t, block->inner);
            emit_gate(t, block->inner);
        }
    }
}

void plan_functions(struct translator *t)
{
    for (t->function = t->module->used_functions; t->function;
         t->function = t->function->next_used) {
        struct symbol *symbol = symbol_of(t, t->function->first->result);
        symbol->structure = find_structure(t);
        symbol->unrolled_size = plan_unrolling(t, symbol->structure);
        if (t->has_ptx && t->checked && !t->dialect->has_zeros)
            plan_prefetches(t, symbol->structure);
        t->has_subgroup_operations |= symbol->structure->tracked;
    }
    if (t->has_subgroup_operations)
        find_divergence(t);
}

void emit_blocks(struct translator *t)
{
    const struct construct *function = symbol_of(t, t->function->first->result)->structure;
    if (function->tracked)
        text_print(&t->declarations, "    u32 leaving = 0;\n");
    for (const struct instruction *in = t->function->first; in < t->function->end; in++)
        if (in->opcode == SpvOpPhi)
            text_print(&t->declarations, "    %s phi%u;\n", type_name(t, result_type(t, in)),
                       in->result);
    emit_construct(t, function);
    line(t, "end%u:;", function->number);
}
