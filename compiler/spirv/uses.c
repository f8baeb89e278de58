/* What the entry point does to each variable. The core places barriers by this, so a pointer that
 * cannot be followed counts as read and written. */
#include "spirv/module.h"

/* Extensions number their instructions from here. */
#define FIRST_EXTENSION_OPCODE 4096

static struct variable *origin(const struct module *module, uint32_t id)
{
    return id < module->bound ? module->definitions[id].variable : nullptr;
}

static void touch(const struct module *module, uint32_t pointer, hal_access access)
{
    struct variable *variable = origin(module, pointer);
    if (!variable)
        return;
    variable->used = true;
    variable->access |= access;
    variable->varies |= (access & HAL_ACCESS_WRITE) != 0;
}

static bool is_declared_read_only(const struct module *module, const struct variable *variable)
{
    if (variable->storage != SpvStorageClassStorageBuffer)
        return false;
    const struct type *block = variable->type;
    block = block->kind == TYPE_ARRAY ? block->element : block;
    return decorations_of(module, variable->id)->flags & DECORATED_NON_WRITABLE || block->read_only;
}

static void lose_track(const struct module *module, const struct instruction *in, uint32_t first,
                       uint32_t end)
{
    for (uint32_t i = first; i < end; i++) {
        const struct variable *variable = origin(module, word(in, i));
        if (variable)
            touch(module, word(in, i),
                  is_declared_read_only(module, variable) ? HAL_ACCESS_READ
                                                          : HAL_ACCESS_READ_WRITE);
    }
}

static void note_store(const struct module *module, uint32_t pointer, uint32_t value)
{
    struct variable *variable = origin(module, pointer);
    if (!variable)
        return;
    bool same_constant = variable->id == pointer && definition_of(module, value)->constant &&
                         (!variable->stored_constant || variable->stored_constant == value);
    if (same_constant)
        variable->stored_constant = value;
    variable->used = true;
    variable->access |= HAL_ACCESS_WRITE;
    variable->varies |= !same_constant;
}

bool derives_pointer(const struct instruction *in)
{
    return in->opcode == SpvOpAccessChain || in->opcode == SpvOpInBoundsAccessChain ||
           in->opcode == SpvOpPtrAccessChain || in->opcode == SpvOpInBoundsPtrAccessChain ||
           in->opcode == SpvOpCopyObject;
}

static void note_uses(const struct module *module, const struct instruction *in)
{
    switch (in->opcode) {
    case SpvOpLoad:
    case SpvOpAtomicLoad:
    case SpvOpArrayLength:
        touch(module, word(in, 3), HAL_ACCESS_READ);
        break;
    case SpvOpStore:
        note_store(module, word(in, 1), word(in, 2));
        lose_track(module, in, 2, 3);
        break;
    case SpvOpAtomicStore:
        touch(module, word(in, 1), HAL_ACCESS_WRITE);
        break;
    case SpvOpCopyMemory:
    case SpvOpCopyMemorySized:
        touch(module, word(in, 1), HAL_ACCESS_WRITE);
        touch(module, word(in, 2), HAL_ACCESS_READ);
        break;
    case SpvOpReturnValue:
        lose_track(module, in, 1, 2);
        break;
    case SpvOpVariable:
        lose_track(module, in, 4, in->length);
        break;
    case SpvOpExtInst:
        lose_track(module, in, 5, in->length);
        break;
    case SpvOpCompositeInsert:
    case SpvOpImageTexelPointer:
        lose_track(module, in, 3, 4);
        break;
    case SpvOpFunctionCall:
    case SpvOpPhi:
    case SpvOpSelect:
    case SpvOpCompositeConstruct:
    case SpvOpBitcast:
    case SpvOpPtrEqual:
    case SpvOpPtrNotEqual:
    case SpvOpPtrDiff:
        lose_track(module, in, 3, in->length);
        break;
    default:
        if (derives_pointer(in))
            touch(module, word(in, 3), HAL_ACCESS_NONE);
        else if (in->opcode >= SpvOpAtomicExchange && in->opcode <= SpvOpAtomicXor)
            touch(module, word(in, 3), HAL_ACCESS_READ_WRITE);
        else if (in->opcode >= FIRST_EXTENSION_OPCODE)
            lose_track(module, in, 1, in->length);
    }
}

static void visit_function(struct module *module, uint32_t id, struct function ***list_end)
{
    struct function *function = definition_of(module, id)->function;
    if (!function)
        MALFORMED(module->job, "function %u is not defined", id);
    if (function->used)
        return;

    for (const struct instruction *in = function->first; in < function->end; in++) {
        if (in->opcode == SpvOpFunctionCall)
            visit_function(module, word(in, 3), list_end);
        else if (derives_pointer(in))
            definition_of(module, in->result)->variable = origin(module, word(in, 3));
    }
    /* A pass of its own, since an OpPhi may name a pointer that is derived further down. */
    for (const struct instruction *in = function->first; in < function->end; in++)
        if (!in->dropped)
            note_uses(module, in);
    function->used = true;
    **list_end = function;
    *list_end = &function->next_used;
}

void find_uses(struct module *module)
{
    struct function **list_end = &module->used_functions;
    visit_function(module, word(module->entry_point, 2), &list_end);
    for (const struct variable *variable = module->variables; variable; variable = variable->next)
        if (variable->used && variable->initializer)
            touch(module, variable->initializer, HAL_ACCESS_READ_WRITE);
}
