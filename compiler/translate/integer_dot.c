/* Integer dot products. */
#include "translate/translator.h"

#include <inttypes.h>

static const char *sum_of_products(struct translator *t, const struct instruction *in,
                                   const bool is_signed[2])
{
    const char *wide = wide_name(result_type(t, in));
    if (operand_type(t, in, 3)->kind != TYPE_VECTOR)
        return FORMAT(t, "(%s)%shal_dot_%c%c(%s, %s, 0u)", wide, is_signed[0] ? "(i32)" : "",
                      is_signed[0] ? 's' : 'u', is_signed[1] ? 's' : 'u', value(t, word(in, 3)),
                      value(t, word(in, 4)));
    struct text sum = {.job = t->job};
    for (uint32_t i = 0; i < operand_type(t, in, 3)->count; i++)
        for (uint32_t side = 0; side < 2; side++)
            text_print(&sum, "%s(%s)%s",
                       side ? " * "
                       : i  ? " + "
                            : "",
                       wide,
                       (is_signed[side] ? signed_component : component)(t, word(in, 3 + side), i));
    return sum.data;
}

static void add_with_saturation(struct translator *t, const struct instruction *in, bool is_signed)
{
    const struct type *type = result_type(t, in);
    const char *name = type_name(t, type);
    const char *dot = result(t, in);
    const char *before = value(t, word(in, 5));
    const char *sum = temporary(t, name);
    line(t, "%s = (%s)(%s + %s);", sum, name, dot, before);
    if (!is_signed) {
        line(t, "%s = %s < %s ? (%s)-1 : %s;", dot, sum, before, name, sum);
        return;
    }
    /* The largest value, plus one to make it the smallest if the operands were negative. */
    uint32_t sign = type->width - 1;
    line(t, "%s = ((%s ^ %s) & (%s ^ %s)) >> %u ? (%s)(%" PRIu64 "u + (%s >> %u)) : %s;", dot, dot,
         sum, before, sum, sign, name, (UINT64_C(1) << sign) - 1, before, sign, sum);
}

bool emit_integer_dot(struct translator *t, const struct instruction *in)
{
    if (in->opcode < SpvOpSDot || in->opcode > SpvOpSUDotAccSat)
        return false;
    bool both = in->opcode == SpvOpSDot || in->opcode == SpvOpSDotAccSat;
    bool neither = in->opcode == SpvOpUDot || in->opcode == SpvOpUDotAccSat;
    set_component(t, in, 0, sum_of_products(t, in, (bool[]){!neither, both}));
    if (in->opcode >= SpvOpSDotAccSat)
        add_with_saturation(t, in, !neither);
    return true;
}
