#include "spirv/module.h"

#include <string.h>

static const hal_constant *find_constant(const struct compiler_request *request, uint32_t spec_id)
{
    for (uint32_t i = request->constant_count; i-- > 0;)
        if (request->constants[i].id == spec_id)
            return &request->constants[i];
    return nullptr;
}

static uint64_t given_bits(const struct module *module, const hal_constant *given, uint32_t size)
{
    uint32_t given_size = given->size ? given->size : 4;
    if (given_size != size)
        job_fail(
            module->job, HAL_ERROR_INVALID_ARGUMENT,
            "specialization constant %u has a size of %u bytes in the kernel, but %u were given",
            given->id, size, given_size);
    return size == 1   ? given->value.u8
           : size == 2 ? given->value.u16
           : size == 4 ? given->value.u32
                       : given->value.u64;
}

static void freeze(const struct module *module, struct instruction *in, const hal_constant *given)
{
    if (in->opcode != SpvOpSpecConstant) {
        in->opcode = given_bits(module, given, 4) ? SpvOpConstantTrue : SpvOpConstantFalse;
        return;
    }
    const struct instruction *type = definition_of(module, in->result_type)->instruction;
    uint32_t width = type ? word(type, 2) : 0;
    if (width < 8 || width > 64 || in->length != (width > 32 ? 5 : 4))
        MALFORMED(module->job, "specialization constant %u does not fit its type", given->id);
    uint64_t bits = given_bits(module, given, width / 8);
    if (type->opcode == SpvOpTypeInt && word(type, 3))
        bits = (uint64_t)sign_extend(bits, width);
    in->opcode = SpvOpConstant;
    for (uint32_t i = 3; i < in->length; i++, bits >>= 32)
        in->words[i] = (uint32_t)bits;
}

static bool is_spec_constant(const struct instruction *in)
{
    return in->opcode == SpvOpSpecConstant || in->opcode == SpvOpSpecConstantTrue ||
           in->opcode == SpvOpSpecConstantFalse;
}

static bool starts_with(const char *string, const char *prefix)
{
    return strncmp(string, prefix, strlen(prefix)) == 0;
}

static bool is_non_semantic_set(const struct module *module, uint32_t id)
{
    const struct instruction *import = definition_of(module, id)->instruction;
    return import && import->opcode == SpvOpExtInstImport &&
           (starts_with(string_at(import, 2), "NonSemantic.") ||
            starts_with(string_at(import, 2), "OpenCL.DebugInfo."));
}

/* Debug information goes because it changes faster than validators and drivers do. */
static bool is_non_semantic(const struct module *module, const struct instruction *in)
{
    switch (in->opcode) {
    case SpvOpExtInstImport:
        return is_non_semantic_set(module, in->result);
    case SpvOpExtInst:
    case OP_EXT_INST_WITH_FORWARD_REFS:
        return is_non_semantic_set(module, word(in, 3));
    case SpvOpExtension:
        return strcmp(string_at(in, 1), "SPV_KHR_non_semantic_info") == 0 ||
               strcmp(string_at(in, 1), "SPV_KHR_relaxed_extended_instruction") == 0;
    default:
        return false;
    }
}

/* Whether a name or decoration has lost what it was about. */
static bool is_orphan(const struct module *module, const struct instruction *in)
{
    if (in->opcode != SpvOpName && in->opcode != SpvOpDecorate)
        return false;
    const struct instruction *target = definition_of(module, word(in, 1))->instruction;
    if (!target)
        return false;
    return target->dropped || (in->opcode == SpvOpDecorate && word(in, 2) == SpvDecorationSpecId &&
                               !is_spec_constant(target));
}

void specialize(struct module *module, const struct compiler_request *request)
{
    FOR_EACH_INSTRUCTION(in, module) {
        in->dropped = is_non_semantic(module, in);
        /* Translated kernels always do, and the validator may not know the mode. */
        if (in->opcode == SpvOpExecutionMode && word(in, 2) == MODE_MAXIMALLY_RECONVERGES)
            in->dropped = request->format != COMPILER_SPIRV;
        if (!is_spec_constant(in))
            continue;
        const struct decorations *decorations = decorations_of(module, in->result);
        const hal_constant *given = find_constant(request, decorations->spec_id);
        if (given && decorations->flags & DECORATED_SPEC_ID)
            freeze(module, in, given);
    }
    FOR_EACH_INSTRUCTION(in, module)
        in->dropped |= is_orphan(module, in);
}
