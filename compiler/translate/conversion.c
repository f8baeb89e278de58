/* Conversions and bit casts. */
#include "translate/translator.h"

static const struct formula formulas[] = {
    {SpvOpConvertFToU, .plain = "hal_$T_from_$A($0)"},
    {SpvOpConvertFToS, .plain = "hal_$S_from_$A($0)"},
    {SpvOpConvertSToF, .plain = "($T)$s0"},
    {SpvOpConvertUToF, .plain = "($T)$0"},
    {SpvOpUConvert, .plain = "($T)$0"},
    {SpvOpSConvert, .plain = "($T)$s0"},
    {SpvOpFConvert, .plain = "($T)$0", .half = "hal_f16_from_$A($0)"},
};

static void emit_rounded(struct translator *t, const struct instruction *in, uint32_t rounding)
{
    static const struct formula toward_zero = {SpvOpFConvert, .half = "hal_f16_toward_zero_$A($0)"};
    if (in->opcode != SpvOpFConvert || result_type(t, in)->width != 16 ||
        rounding != SpvFPRoundingModeRTZ)
        refuse(t, "an FPRoundingMode other than RTE, or RTZ on a conversion to f16,");
    emit_formula(t, in, 3, &toward_zero);
}

static const char *reinterpret(struct translator *t, uint32_t id, uint32_t width, uint32_t index)
{
    const struct type *from = type_of(t->module, id);
    if (from->width >= width) {
        uint32_t parts = from->width / width;
        const char *bits = to_bits(t, from, component(t, id, index / parts));
        return index % parts ? FORMAT(t, "%s >> %u", bits, index % parts * width) : bits;
    }
    struct text joined = {.job = t->job};
    uint32_t parts = width / from->width;
    for (uint32_t i = 0; i < parts; i++)
        text_print(&joined, "%s%s%s << %u", i ? " | " : "", width == 64 ? "(u64)" : "",
                   to_bits(t, from, component(t, id, index * parts + i)), i * from->width);
    return joined.data;
}

void emit_bitcast(struct translator *t, const struct instruction *in, uint32_t source)
{
    const struct type *type = result_type(t, in);
    if (type->kind == TYPE_POINTER || type_of(t->module, source)->kind == TYPE_POINTER)
        refuse(t, "OpBitcast of a pointer");
    for (uint32_t i = 0; i < component_count(type); i++)
        line(t, "%s = %s;", part(t, type, result(t, in), i),
             from_bits(t, type, reinterpret(t, source, type->width, i)));
}

bool emit_conversion(struct translator *t, const struct instruction *in)
{
    if (in->opcode == SpvOpBitcast) {
        emit_bitcast(t, in, word(in, 3));
        return true;
    }
    const struct formula *formula = find_formula(formulas, COUNT_OF(formulas), in->opcode);
    if (!formula)
        return false;
    uint32_t rounding = decorations_of(t->module, in->result)->rounding;
    if (rounding == SpvFPRoundingModeRTE)
        emit_formula(t, in, 3, formula);
    else
        emit_rounded(t, in, rounding);
    return true;
}
