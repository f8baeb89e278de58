/* Barriers and atomics. The targets' atomics are relaxed, so their ordering comes from fences. */
#include "translate/translator.h"

#define ACQUIRING                                                                                  \
    (SpvMemorySemanticsAcquireMask | SpvMemorySemanticsAcquireReleaseMask |                        \
     SpvMemorySemanticsSequentiallyConsistentMask)
#define RELEASING                                                                                  \
    (SpvMemorySemanticsReleaseMask | SpvMemorySemanticsAcquireReleaseMask |                        \
     SpvMemorySemanticsSequentiallyConsistentMask)

static const struct atomic {
    uint32_t opcode;
    bool is_signed;
    const char *function;
    const char *operand; /* what goes before the value, or all of it if there is none */
} atomics[] = {
    {SpvOpAtomicExchange, false, "xchg", ""},
    {SpvOpAtomicIIncrement, false, "add", "1"},
    {SpvOpAtomicIDecrement, false, "add", "-1"},
    {SpvOpAtomicIAdd, false, "add", ""},
    {SpvOpAtomicISub, false, "add", "0 - "},
    {SpvOpAtomicSMin, true, "min", ""},
    {SpvOpAtomicUMin, false, "min", ""},
    {SpvOpAtomicSMax, true, "max", ""},
    {SpvOpAtomicUMax, false, "max", ""},
    {SpvOpAtomicAnd, false, "and", ""},
    {SpvOpAtomicOr, false, "or", ""},
    {SpvOpAtomicXor, false, "xor", ""},
};

bool is_beyond_group(const struct translator *t, uint32_t scope_id)
{
    uint64_t scope = constant_value(t->module, scope_id);
    return scope != SpvScopeWorkgroup && scope != SpvScopeSubgroup && scope != SpvScopeInvocation;
}

static bool needs_device_fence(const struct translator *t, uint32_t scope_id, uint64_t semantics)
{
    return is_beyond_group(t, scope_id) && semantics & SpvMemorySemanticsUniformMemoryMask;
}

static void emit_fence(struct translator *t, uint32_t scope_id, uint64_t semantics)
{
    line(t,
         needs_device_fence(t, scope_id, semantics) ? "hal_device_fence();" : "hal_group_fence();");
}

static bool is_group_barrier(const struct translator *t, const struct instruction *in)
{
    return in->opcode == SpvOpControlBarrier &&
           constant_value(t->module, word(in, 1)) == SpvScopeWorkgroup;
}

static void emit_memory_barrier(struct translator *t, const struct instruction *in)
{
    uint64_t semantics = constant_value(t->module, word(in, 2));
    /* GLSL's habit is a fence and then a barrier, which already orders memory within the group. */
    if (needs_device_fence(t, word(in, 1), semantics) || !is_group_barrier(t, in + 1))
        emit_fence(t, word(in, 1), semantics);
}

static void emit_control_barrier(struct translator *t, const struct instruction *in)
{
    uint64_t semantics = constant_value(t->module, word(in, 3));
    bool for_group = is_group_barrier(t, in);
    bool fenced = needs_device_fence(t, word(in, 2), semantics) ||
                  (!for_group && constant_value(t->module, word(in, 2)) != SpvScopeSubgroup);
    if (fenced && semantics & RELEASING)
        emit_fence(t, word(in, 2), semantics);
    line(t, for_group ? "hal_barrier();" : "hal_subgroup_barrier(mask);");
    if (fenced && semantics & ACQUIRING)
        emit_fence(t, word(in, 2), semantics);
}

static const char *typed_address(struct translator *t, const struct pointer *pointer, char kind)
{
    return FORMAT(t, "(%s %c%u *)(%s)", space_name(pointer->space), kind, pointer->type->width,
                  address(t, pointer));
}

static const char *in_place(struct translator *t, const struct pointer *pointer)
{
    return FORMAT(t, "*(volatile %s hal_raw%u *)(%s)", space_name(pointer->space),
                  pointer->type->width / 8, address(t, pointer));
}

static const char *compare_exchange(struct translator *t, const struct pointer *pointer,
                                    const char *expected, const char *desired)
{
    return FORMAT(t, "HAL_ATOMIC(cmpxchg, %u)(%s, %s, %s)", pointer->type->width,
                  typed_address(t, pointer, 'u'), expected, desired);
}

static bool has_float_add(const struct translator *t, const struct pointer *pointer)
{
    /* The instruction flushes f32 denormals. */
    if (pointer->type->width == 32 && t->reflection->features & HAL_FEATURE_DENORM_PRESERVE_F32)
        return false;
    uint32_t arch = t->request->target->cuda_arch;
    if (pointer->type->width == 64 && arch && arch < 60)
        return false;
    return t->has_ptx && (pointer->space == SPACE_GLOBAL || t->dialect->shared_float_atomics);
}

static void emit_float_atomic(struct translator *t, const struct instruction *in,
                              const struct pointer *pointer)
{
    const struct type *type = pointer->type;
    const char *old = result(t, in);
    const char *operand = value(t, word(in, 6));
    if (in->opcode == SpvOpAtomicFAddEXT && has_float_add(t, pointer)) {
        line(t, "%s = hal_atomic_add_f%u(%s, %s);", old, type->width,
             typed_address(t, pointer, 'f'), operand);
        return;
    }
    const char *function = in->opcode == SpvOpAtomicFMinEXT ? "fmin"
                           : in->opcode == SpvOpAtomicFMaxEXT
                               ? "fmax"
                               : FORMAT(t, "hal_precise_add_f%u", type->width);
    const char *seen = temporary(t, FORMAT(t, "u%u", type->width));
    const char *expected = to_bits(t, type, old);
    const char *desired = to_bits(t, type, FORMAT(t, "%s(%s, %s)", function, old, operand));
    line(t, "%s = %s;", seen, in_place(t, pointer));
    line(t, "do %s = %s;", old, from_bits(t, type, seen));
    line(t, "while ((%s = %s) != %s);", seen, compare_exchange(t, pointer, expected, desired),
         expected);
}

/* The bits that an atomic which is one step leaves in its result. */
static const char *old_bits(struct translator *t, const struct instruction *in,
                            const struct pointer *pointer)
{
    const struct type *type = pointer->type;
    if (in->opcode == SpvOpAtomicLoad)
        return in_place(t, pointer);
    if (in->opcode == SpvOpAtomicCompareExchange)
        return compare_exchange(t, pointer, value(t, word(in, 8)), value(t, word(in, 7)));
    for (const struct atomic *atomic = atomics; atomic < atomics + COUNT_OF(atomics); atomic++) {
        char kind = atomic->is_signed ? 'i' : 'u';
        if (atomic->opcode == in->opcode)
            return FORMAT(t, "HAL_ATOMIC(%s, %u)(%s, (%c%u)(%s%s))", atomic->function, type->width,
                          typed_address(t, pointer, kind), kind, type->width, atomic->operand,
                          in->length > 6 ? to_bits(t, type, value(t, word(in, 6))) : "");
    }
    refuse(t, "OpAtomicCompareExchangeWeak");
}

static bool is_float_atomic(uint32_t opcode)
{
    return opcode == SpvOpAtomicFAddEXT || opcode == SpvOpAtomicFMinEXT ||
           opcode == SpvOpAtomicFMaxEXT;
}

static void emit_atomic(struct translator *t, const struct instruction *in)
{
    uint32_t at = in->result ? 3 : 1;
    struct pointer pointer = pointer_of(t, word(in, at));
    const struct type *type = pointer.type;
    if (pointer.space != SPACE_GLOBAL && pointer.space != SPACE_SHARED)
        refuse(t, "an atomic outside buffers and shared memory");
    if (type->width < 32)
        refuse(t, "an atomic on fewer than 32 bits");
    uint32_t scope = word(in, at + 1);
    uint64_t semantics = constant_value(t->module, word(in, at + 2));
    if (pointer.space == SPACE_GLOBAL)
        semantics |= SpvMemorySemanticsUniformMemoryMask;

    if (semantics & RELEASING)
        emit_fence(t, scope, semantics);
    const char *check = bounds_check(t, &pointer, type->width / 8);
    if (check && in->result)
        line(t, "%s = 0;", result(t, in));
    line(t, "%s{", guard(t, check));
    t->indent++;
    if (in->opcode == SpvOpAtomicStore)
        line(t, "%s = %s;", in_place(t, &pointer), to_bits(t, type, value(t, word(in, 4))));
    else if (is_float_atomic(in->opcode))
        emit_float_atomic(t, in, &pointer);
    else
        line(t, "%s = %s;", result(t, in), from_bits(t, type, old_bits(t, in, &pointer)));
    close_brace(t);
    if (semantics & ACQUIRING)
        emit_fence(t, scope, semantics);
}

bool emit_synchronization(struct translator *t, const struct instruction *in)
{
    if (in->opcode == SpvOpControlBarrier)
        emit_control_barrier(t, in);
    else if (in->opcode == SpvOpMemoryBarrier)
        emit_memory_barrier(t, in);
    else if ((in->opcode >= SpvOpAtomicLoad && in->opcode <= SpvOpAtomicXor) ||
             is_float_atomic(in->opcode))
        emit_atomic(t, in);
    else
        return false;
    return true;
}
