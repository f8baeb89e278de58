/* Building composites and taking them apart. */
#include "translate/translator.h"

static const char *follow_indices(struct translator *t, const struct instruction *in,
                                  uint32_t first, const struct type *type, const char *whole)
{
    for (uint32_t i = first; i < in->length; i++) {
        whole = part(t, type, whole, word(in, i));
        type = element_type(t->module, type, word(in, i));
    }
    return whole;
}

static void emit_construct(struct translator *t, const struct instruction *in)
{
    const struct type *type = result_type(t, in);
    const char *target = result(t, in);
    uint32_t at = 0;
    for (uint32_t i = 3; i < in->length; i++) {
        if (type->kind != TYPE_VECTOR) {
            line(t, "%s = %s;", part(t, type, target, at++), value(t, word(in, i)));
            continue;
        }
        for (uint32_t k = 0; k < component_count(operand_type(t, in, i)); k++)
            line(t, "%s = %s;", part(t, type, target, at++), component(t, word(in, i), k));
    }
}

static void emit_shuffle(struct translator *t, const struct instruction *in)
{
    uint32_t first_count = operand_type(t, in, 3)->count;
    for (uint32_t i = 5; i < in->length; i++) {
        uint32_t index = word(in, i) == UINT32_MAX ? 0 : word(in, i); /* "undefined" */
        line(t, "%s = %s;", part(t, result_type(t, in), result(t, in), i - 5),
             index < first_count ? component(t, word(in, 3), index)
                                 : component(t, word(in, 4), index - first_count));
    }
}

/* Selecting keeps the vector in registers, where indexing would not. */
static void emit_extract_dynamic(struct translator *t, const struct instruction *in)
{
    struct text chosen = {.job = t->job};
    uint32_t last = operand_type(t, in, 3)->count - 1;
    for (uint32_t i = 0; i < last; i++)
        text_print(&chosen, "%s == %u ? %s : ", value(t, word(in, 4)), i,
                   component(t, word(in, 3), i));
    line(t, "%s = %s%s;", result(t, in), text_string(&chosen), component(t, word(in, 3), last));
}

static void emit_insert_dynamic(struct translator *t, const struct instruction *in)
{
    const struct type *type = result_type(t, in);
    for (uint32_t i = 0; i < type->count; i++)
        line(t, "%s = %s == %u ? %s : %s;", part(t, type, result(t, in), i), value(t, word(in, 5)),
             i, value(t, word(in, 4)), component(t, word(in, 3), i));
}

static void copy_logically(struct translator *t, const struct type *to, const char *target,
                           const struct type *from, const char *source)
{
    if (to == from) {
        line(t, "%s = %s;", target, source);
    } else if (to->kind == TYPE_ARRAY) {
        const char *i = open_loop(t, to->count);
        copy_logically(t, to->element, FORMAT(t, "%s.e[%s]", target, i), from->element,
                       FORMAT(t, "%s.e[%s]", source, i));
        close_brace(t);
    } else {
        for (uint32_t i = 0; i < to->count; i++)
            copy_logically(t, element_type(t->module, to, i), part(t, to, target, i),
                           element_type(t->module, from, i), part(t, from, source, i));
    }
}

bool emit_composite(struct translator *t, const struct instruction *in)
{
    switch (in->opcode) {
    case SpvOpCompositeConstruct:
        emit_construct(t, in);
        return true;
    case SpvOpCompositeExtract:
        line(t, "%s = %s;", result(t, in),
             follow_indices(t, in, 4, operand_type(t, in, 3), value(t, word(in, 3))));
        return true;
    case SpvOpCompositeInsert:
        line(t, "%s = %s;", result(t, in), value(t, word(in, 4)));
        line(t, "%s = %s;", follow_indices(t, in, 5, result_type(t, in), result(t, in)),
             value(t, word(in, 3)));
        return true;
    case SpvOpVectorShuffle:
        emit_shuffle(t, in);
        return true;
    case SpvOpVectorExtractDynamic:
        emit_extract_dynamic(t, in);
        return true;
    case SpvOpVectorInsertDynamic:
        emit_insert_dynamic(t, in);
        return true;
    case SpvOpCopyObject:
    case SpvOpCopyLogical:
        copy_logically(t, result_type(t, in), result(t, in), operand_type(t, in, 3),
                       value(t, word(in, 3)));
        return true;
    default:
        return false;
    }
}
