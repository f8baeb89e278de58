/* Arithmetic, bit, relational and logical instructions. */
#include "translate/translator.h"

static const struct formula formulas[] = {
    {SpvOpSNegate, .plain = "0 - $0"},
    {SpvOpIAdd, .plain = "$0 + $1"},
    {SpvOpISub, .plain = "$0 - $1"},
    {SpvOpIMul, .plain = "$0 * $1"},
    {SpvOpUDiv, .plain = "$0 / hal_divisor_$T($1)"},
    {SpvOpUMod, .plain = "$0 % hal_divisor_$T($1)"},
    {SpvOpSDiv, .plain = "hal_div_$S($s0, $s1)"},
    {SpvOpSRem, .plain = "hal_rem_$S($s0, $s1)"},
    {SpvOpSMod, .plain = "hal_mod_$S($s0, $s1)"},
    {SpvOpIAddCarry, .plain = "$0 + $1", .second = "($N)($0 + $1) < $0"},
    {SpvOpISubBorrow, .plain = "$0 - $1", .second = "$0 < $1"},
    {SpvOpUMulExtended, .plain = "$0 * $1", .second = "hal_mul_high_$T($0, $1, $W)"},
    {SpvOpSMulExtended, .plain = "$0 * $1", .second = "hal_mul_high_$S($s0, $s1, $W)"},

    {SpvOpFNegate, .plain = "-$0", .half = "$r0 ^ 0x8000"},
    {SpvOpFAdd, "$0 + $1", "hal_add_f16($r0, $r1)", .precise = "hal_precise_add_$T($0, $1)"},
    {SpvOpFSub, "$0 - $1", "hal_sub_f16($r0, $r1)", .precise = "hal_precise_add_$T($0, -$1)"},
    {SpvOpFMul, "$0 * $1", "hal_mul_f16($r0, $r1)", .precise = "hal_precise_mul_$T($0, $1)"},
    {SpvOpVectorTimesScalar, "$0 * $1", "hal_mul_f16($r0, $r1)",
     .precise = "hal_precise_mul_$T($0, $1)"},
    {SpvOpFDiv, "hal_div_$T($0, $1)", .precise = "hal_precise_div_$T($0, $1)"},
    /* An approximate quotient would make mod(x, x) equal x for some x. */
    {SpvOpFRem, .plain = "fma(-$1, trunc(hal_precise_div_$T($0, $1)), $0)"},
    {SpvOpFMod, .plain = "$0 - hal_precise_mul_$T($1, floor(hal_precise_div_$T($0, $1)))"},
    {SpvOpQuantizeToF16, .plain = "hal_quantize($0)"},

    {SpvOpShiftRightLogical, .plain = "$0 >> $1 % $W"},
    {SpvOpShiftRightArithmetic, .plain = "$s0 >> $1 % $W"},
    {SpvOpShiftLeftLogical, .plain = "$0 << $1 % $W"},
    {SpvOpBitwiseOr, .plain = "$0 | $1"},
    {SpvOpBitwiseXor, .plain = "$0 ^ $1"},
    {SpvOpBitwiseAnd, .plain = "$0 & $1"},
    {SpvOpNot, .plain = "~$0"},
    {SpvOpBitFieldInsert, .plain = "hal_insert_$T($0, $1, (u32)$2, (u32)$3)"},
    {SpvOpBitFieldSExtract, .plain = "hal_extract_$S($0, (u32)$1, (u32)$2)"},
    {SpvOpBitFieldUExtract, .plain = "hal_extract_$T($0, (u32)$1, (u32)$2)"},
    {SpvOpBitReverse, .plain = "hal_reverse_$T($0) >> (8 * sizeof($T) - $W)"},
    {SpvOpBitCount, .plain = "hal_popcount_$A($0)"},

    {SpvOpIsNan, .plain = "isnan($0) != 0"},
    {SpvOpIsInf, .plain = "isinf($0) != 0"},
    {SpvOpLogicalEqual, .plain = "$0 == $1"},
    {SpvOpLogicalNotEqual, .plain = "$0 != $1"},
    {SpvOpLogicalOr, .plain = "$0 | $1"},
    {SpvOpLogicalAnd, .plain = "$0 & $1"},
    {SpvOpLogicalNot, .plain = "!$0"},
    {SpvOpIEqual, .plain = "$0 == $1"},
    {SpvOpINotEqual, .plain = "$0 != $1"},
    {SpvOpUGreaterThan, .plain = "$0 > $1"},
    {SpvOpSGreaterThan, .plain = "$s0 > $s1"},
    {SpvOpUGreaterThanEqual, .plain = "$0 >= $1"},
    {SpvOpSGreaterThanEqual, .plain = "$s0 >= $s1"},
    {SpvOpULessThan, .plain = "$0 < $1"},
    {SpvOpSLessThan, .plain = "$s0 < $s1"},
    {SpvOpULessThanEqual, .plain = "$0 <= $1"},
    {SpvOpSLessThanEqual, .plain = "$s0 <= $s1"},
    {SpvOpFOrdEqual, .plain = "$0 == $1"},
    {SpvOpFUnordEqual, .plain = "!(($0 < $1) | ($0 > $1))"},
    {SpvOpFOrdNotEqual, .plain = "($0 < $1) | ($0 > $1)"},
    {SpvOpFUnordNotEqual, .plain = "$0 != $1"},
    {SpvOpFOrdLessThan, .plain = "$0 < $1"},
    {SpvOpFUnordLessThan, .plain = "!($0 >= $1)"},
    {SpvOpFOrdGreaterThan, .plain = "$0 > $1"},
    {SpvOpFUnordGreaterThan, .plain = "!($0 <= $1)"},
    {SpvOpFOrdLessThanEqual, .plain = "$0 <= $1"},
    {SpvOpFUnordLessThanEqual, .plain = "!($0 > $1)"},
    {SpvOpFOrdGreaterThanEqual, .plain = "$0 >= $1"},
    {SpvOpFUnordGreaterThanEqual, .plain = "!($0 < $1)"},
};

static void emit_any_or_all(struct translator *t, const struct instruction *in)
{
    struct text all = {.job = t->job};
    const char *separator = in->opcode == SpvOpAny ? " | " : " & ";
    for (uint32_t i = 0; i < operand_type(t, in, 3)->count; i++)
        text_print(&all, "%s%s", i ? separator : "", component(t, word(in, 3), i));
    set_component(t, in, 0, all.data);
}

static void emit_select(struct translator *t, const struct instruction *in)
{
    const struct type *type = result_type(t, in);
    if (type->kind != TYPE_VECTOR) {
        line(t, "if (%s) %s = %s; else %s = %s;", value(t, word(in, 3)), result(t, in),
             value(t, word(in, 4)), result(t, in), value(t, word(in, 5)));
        return;
    }
    for (uint32_t i = 0; i < type->count; i++)
        line(t, "%s = %s ? %s : %s;", part(t, type, result(t, in), i), component(t, word(in, 3), i),
             component(t, word(in, 4), i), component(t, word(in, 5), i));
}

bool emit_arithmetic(struct translator *t, const struct instruction *in)
{
    const struct formula *formula = find_formula(formulas, COUNT_OF(formulas), in->opcode);
    if (formula)
        emit_formula(t, in, 3, formula);
    else if (in->opcode == SpvOpAny || in->opcode == SpvOpAll)
        emit_any_or_all(t, in);
    else if (in->opcode == SpvOpSelect)
        emit_select(t, in);
    else
        return false;
    return true;
}
