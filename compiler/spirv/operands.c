/* The types of subgroup operations and integer dot products, which older validators pass over. */
#include "spirv/module.h"

/* A signature has a letter for the result, and then one for each operand:
 *   b, i     a bool, an integer       B, I, F   one of those, a float, or a vector of them
 *   m        a ballot                 V         any scalar or vector
 *   =        the result's type        .         a scope or a literal
 *   p        a vector of integers, or four packed ones */
static const struct {
    uint32_t first, last; /* opcodes; the first row that holds one counts */
    const char *signature;
} signatures[] = {
    {SpvOpGroupNonUniformElect, SpvOpGroupNonUniformElect, "b"},
    {SpvOpGroupNonUniformAll, SpvOpGroupNonUniformAny, "b.b"},
    {SpvOpGroupNonUniformAllEqual, SpvOpGroupNonUniformAllEqual, "b.V"},
    {SpvOpGroupNonUniformBallot, SpvOpGroupNonUniformBallot, "m.b"},
    {SpvOpGroupNonUniformInverseBallot, SpvOpGroupNonUniformBallotBitExtract, "b.mi"},
    {SpvOpGroupNonUniformBallotBitCount, SpvOpGroupNonUniformBallotBitCount, "i..m"},
    {SpvOpGroupNonUniformBallotFindLSB, SpvOpGroupNonUniformBallotFindMSB, "i.m"},
    {SpvOpGroupNonUniformFAdd, SpvOpGroupNonUniformFAdd, "F..=i"},
    {SpvOpGroupNonUniformFMul, SpvOpGroupNonUniformFMul, "F..=i"},
    {SpvOpGroupNonUniformFMin, SpvOpGroupNonUniformFMin, "F..=i"},
    {SpvOpGroupNonUniformFMax, SpvOpGroupNonUniformFMax, "F..=i"},
    {SpvOpGroupNonUniformIAdd, SpvOpGroupNonUniformBitwiseXor, "I..=i"},
    {SpvOpGroupNonUniformLogicalAnd, SpvOpGroupNonUniformLogicalXor, "B..=i"},
    {SpvOpGroupNonUniformBroadcast, SpvOpGroupNonUniformQuadSwap, "V.=i"},
    {SpvOpSubgroupBallotKHR, SpvOpSubgroupBallotKHR, "mb"},
    {SpvOpSubgroupFirstInvocationKHR, SpvOpSubgroupFirstInvocationKHR, "V="},
    {SpvOpSubgroupAllKHR, SpvOpSubgroupAnyKHR, "bb"},
    {SpvOpSubgroupAllEqualKHR, SpvOpSubgroupAllEqualKHR, "bV"},
    {SpvOpSubgroupReadInvocationKHR, SpvOpSubgroupReadInvocationKHR, "V=i"},
    {SpvOpSDot, SpvOpSUDot, "ipp"},
    {SpvOpSDotAccSat, SpvOpSUDotAccSat, "ipp="},
};

static bool fits(char letter, const struct type *type, const struct type *result)
{
    bool is_vector = type->kind == TYPE_VECTOR;
    enum type_kind scalar = is_vector ? type->element->kind : type->kind;
    switch (letter) {
    case 'b':
        return type->kind == TYPE_BOOL;
    case 'i':
        return type->kind == TYPE_INT;
    case 'B':
        return scalar == TYPE_BOOL;
    case 'I':
        return scalar == TYPE_INT;
    case 'F':
        return scalar == TYPE_FLOAT;
    case 'V':
        return scalar == TYPE_BOOL || scalar == TYPE_INT || scalar == TYPE_FLOAT;
    case 'm':
        return scalar == TYPE_INT && type->count == 4 && type->width == 32;
    case 'p':
        return scalar == TYPE_INT && (is_vector || type->width == 32);
    default:
        return type == result;
    }
}

static bool fits_signature(const struct module *module, const struct instruction *in,
                           const char *signature)
{
    const struct type *result = type_of(module, in->result_type);
    if (!fits(*signature++, result, result))
        return false;
    for (uint32_t at = 3; *signature && at < in->length; at++, signature++)
        if (*signature != '.' && !fits(*signature, type_of(module, word(in, at)), result))
            return false;
    if (in->opcode < SpvOpSDot)
        return true;
    const struct type *a = type_of(module, word(in, 3));
    const struct type *b = type_of(module, word(in, 4));
    return a->count == b->count && a->width == b->width;
}

void check_operands(const struct module *module)
{
    FOR_EACH_INSTRUCTION(in, module) {
        size_t row = 0;
        while (row < COUNT_OF(signatures) &&
               (in->opcode < signatures[row].first || in->opcode > signatures[row].last))
            row++;
        if (row < COUNT_OF(signatures) && !fits_signature(module, in, signatures[row].signature))
            MALFORMED(module->job,
                      "the Op%s that gives id %u has a result or operand of the wrong type",
                      opcode_name(in->opcode), in->result);
    }
}
