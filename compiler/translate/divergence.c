/* Finds what may differ between the invocations of a subgroup. A branch on anything else needs no
 * ballot, and where there is none, the target's compiler sees `mask` as a constant.
 *
 * Divergence spreads along the edges of one graph, whose nodes are values, variables and
 * constructs. Whatever is computed or stored in a divergent construct is divergent too. Memory that
 * others can write always is, so that not even a race leaves invocations waiting for each other. */
#include "translate/structure.h"

struct influence {
    struct influence *next;
    struct divergence *on;
};

static void spread(struct divergence *source)
{
    if (source->divergent)
        return;
    source->divergent = true;
    for (struct divergence *pending = source; pending;) {
        const struct influence *influence = pending->influences;
        pending = pending->next_pending;
        for (; influence; influence = influence->next) {
            if (influence->on->divergent)
                continue;
            influence->on->divergent = true;
            influence->on->next_pending = pending;
            pending = influence->on;
        }
    }
}

static void connect(struct translator *t, struct divergence *from, struct divergence *to)
{
    if (from->divergent) {
        spread(to);
    } else if (!to->divergent) {
        struct influence *influence = NEW(t->job, struct influence, 1);
        *influence = (struct influence){from->influences, to};
        from->influences = influence;
    }
}

static struct divergence *node(const struct translator *t, uint32_t id)
{
    return &symbol_of(t, id)->divergence;
}

/* The variable or parameter that a pointer leads into. */
static struct divergence *contents(const struct translator *t, uint32_t pointer)
{
    uint32_t root = symbol_of(t, pointer)->root;
    return node(t, root ? root : pointer);
}

static bool is_common_variable(const struct translator *t, const struct variable *variable)
{
    const struct type *block = variable->type;
    switch (variable->storage) {
    case SpvStorageClassPrivate:
    case SpvStorageClassPushConstant:
        return true;
    case SpvStorageClassUniform:
        return block->decorations.flags & DECORATED_BLOCK;
    default:
        break;
    }
    switch (decorations_of(t->module, variable->id)->builtin) {
    case SpvBuiltInNumWorkgroups:
    case SpvBuiltInWorkgroupId:
    case SpvBuiltInSubgroupSize:
    case SpvBuiltInNumSubgroups:
    case SpvBuiltInSubgroupId:
        return true;
    default:
        return false;
    }
}

static void connect_call(struct translator *t, const struct instruction *in,
                         struct divergence *control)
{
    connect(t, control, &symbol_of(t, word(in, 3))->structure->divergence);
    const struct instruction *parameter = definition_of(t->module, word(in, 3))->instruction;
    for (uint32_t i = 4; i < in->length; i++) {
        do
            parameter++;
        while (parameter->opcode != SpvOpFunctionParameter);
        connect(t, node(t, word(in, i)), node(t, parameter->result));
        if (operand_type(t, in, i)->kind == TYPE_POINTER)
            connect(t, node(t, parameter->result), contents(t, word(in, i)));
    }
    /* A function's own node stands for what it returns. */
    connect(t, node(t, word(in, 3)), node(t, in->result));
}

static void connect_phi(struct translator *t, const struct instruction *in)
{
    for (uint32_t i = 3; i < in->length; i += 2) {
        struct construct *origin = block_of(t, word(in, i + 1))->inner;
        connect(t, node(t, word(in, i)), node(t, in->result));
        if (origin)
            connect(t, &origin->divergence, node(t, in->result));
    }
}

/* Literals among the words do no harm, but they could make more seem divergent than is. */
static void connect_operands(struct translator *t, const struct instruction *in)
{
    uint32_t end = in->length;
    if (in->opcode == SpvOpLoad || in->opcode == SpvOpCompositeExtract)
        end = 4;
    else if (in->opcode == SpvOpCompositeInsert || in->opcode == SpvOpVectorShuffle)
        end = 5;
    for (uint32_t i = in->opcode == SpvOpExtInst ? 5 : 3; i < end; i++) {
        uint32_t id = word(in, i);
        if (id == 0 || id >= t->module->bound)
            continue;
        connect(t, node(t, id), node(t, in->result));
        if (in->opcode == SpvOpExtInst && operand_type(t, in, i)->kind == TYPE_POINTER)
            connect(t, node(t, in->result), contents(t, id));
    }
}

static void connect_instruction(struct translator *t, const struct instruction *in,
                                struct divergence *control)
{
    if (in->opcode == SpvOpStore || in->opcode == SpvOpCopyMemory) {
        connect(t, control, contents(t, word(in, 1)));
        for (uint32_t i = 1; i <= 2; i++)
            connect(t, node(t, word(in, i)), contents(t, word(in, 1)));
    }
    if (!in->result_type)
        return;
    connect(t, control, node(t, in->result));
    if (derives_pointer(in)) {
        uint32_t root = symbol_of(t, word(in, 3))->root;
        symbol_of(t, in->result)->root = root ? root : word(in, 3);
    }
    if (in->opcode == SpvOpFunctionCall)
        connect_call(t, in, control);
    else if (in->opcode == SpvOpPhi)
        connect_phi(t, in);
    else if (is_subgroup_operation(t, in))
        spread(node(t, in->result));
    else
        connect_operands(t, in);
}

static void connect_return(struct translator *t, const struct block *block)
{
    struct construct *from = block->inner;
    uint32_t function = t->function->first->result;
    if (block->terminator->opcode == SpvOpReturnValue) {
        connect(t, node(t, word(block->terminator, 1)), node(t, function));
        connect(t, &from->divergence, node(t, function));
    }
    /* Those that leave the entry point are never met again, so the rest still agree. */
    bool is_entry = function == word(t->module->entry_point, 2);
    struct construct *left = from;
    while (left->parent && !(is_entry && !left->parent->parent))
        left = left->parent;
    connect(t, &from->divergence, &left->divergence);
}

static void connect_terminator(struct translator *t, const struct block *block)
{
    const struct instruction *in = block->terminator;
    struct construct *from = block->inner;
    struct targets targets = targets_of(t, in);
    if (targets.end == 0)
        connect_return(t, block);
    else if (in->opcode != SpvOpBranch)
        connect(t, node(t, word(in, 1)), &from->divergence);
    for (uint32_t i = targets.first; i < targets.end; i += targets.step) {
        struct construct *left = construct_left(from, block_of(t, word(in, i)));
        if (left)
            connect(t, &from->divergence, &left->divergence);
    }
}

static void connect_construct(struct translator *t, struct construct *construct)
{
    for (const struct block *block = construct->blocks; block; block = block->next) {
        bool repeats = block->merge && block->merge->opcode == SpvOpLoopMerge;
        for (const struct instruction *in = block->label; in < block->terminator; in++)
            if (!in->dropped)
                connect_instruction(t, in, &(repeats ? block->inner : construct)->divergence);
        connect_terminator(t, block);
        for (struct construct *inner = block->inner; inner != construct; inner = inner->parent) {
            connect(t, &inner->parent->divergence, &inner->divergence);
            connect_construct(t, inner);
        }
    }
}

void find_divergence(struct translator *t)
{
    for (const struct variable *variable = t->module->variables; variable;
         variable = variable->next)
        if (!is_common_variable(t, variable))
            spread(node(t, variable->id));
    for (t->function = t->module->used_functions; t->function; t->function = t->function->next_used)
        connect_construct(t, symbol_of(t, t->function->first->result)->structure);
}
