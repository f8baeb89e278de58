/* Expands the tables of operations that work on each component alone. */
#include "translate/translator.h"

#include <string.h>

const struct formula *find_formula(const struct formula *formulas, size_t count, uint32_t opcode)
{
    for (size_t i = 0; i < count; i++)
        if (formulas[i].opcode == opcode)
            return &formulas[i];
    return nullptr;
}

bool is_precise(const struct translator *t, const struct instruction *in)
{
    return decorations_of(t->module, in->result)->flags & DECORATED_NO_CONTRACTION;
}

static const char *expand(struct translator *t, const struct instruction *in, uint32_t first,
                          const char *formula, const struct type *type, uint32_t index)
{
    struct text out = {.job = t->job};
    for (const char *mark; (mark = strchr(formula, '$'));) {
        text_append(&out, formula, (size_t)(mark - formula));
        formula = mark + 2;
        const char *meaning;
        switch (mark[1]) {
        case 's':
            meaning = signed_component(t, word(in, first + (uint32_t)(*formula++ - '0')), index);
            break;
        case 'r':
            meaning = component(t, word(in, first + (uint32_t)(*formula++ - '0')), index);
            break;
        case 'T':
            meaning = wide_name(type);
            break;
        case 'S':
            meaning = signed_name(type);
            break;
        case 'A':
            meaning = wide_name(operand_type(t, in, first));
            break;
        case 'N':
            meaning = type_name(t, scalar_of(type));
            break;
        case 'W':
            meaning = FORMAT(t, "%u", type->width);
            break;
        default:
            meaning = wide_component(t, word(in, first + (uint32_t)(mark[1] - '0')), index);
        }
        text_append(&out, meaning, strlen(meaning));
    }
    text_append(&out, formula, strlen(formula));
    return out.data;
}

void apply_formula(struct translator *t, const struct instruction *in, uint32_t first,
                   const char *formula, const struct type *type, const char *target)
{
    for (uint32_t i = 0; i < component_count(type); i++)
        line(t, "%s = %s;", part(t, type, target, i),
             narrow(t, type, expand(t, in, first, formula, type, i)));
}

void emit_formula(struct translator *t, const struct instruction *in, uint32_t first,
                  const struct formula *formula)
{
    const struct type *type = result_type(t, in);
    const char *target = result(t, in);
    if (formula->second) {
        for (uint32_t i = 0; i < 2; i++)
            apply_formula(t, in, first, i ? formula->second : formula->plain,
                          element_type(t->module, type, i), part(t, type, target, i));
    } else if (formula->precise && is_precise(t, in)) {
        apply_formula(t, in, first, formula->precise, type, target);
    } else if (formula->half && type->width == 16) {
        for (uint32_t i = 0; i < component_count(type); i++)
            line(t, "%s = %s;", part(t, type, target, i),
                 expand(t, in, first, formula->half, type, i));
    } else {
        apply_formula(t, in, first, formula->plain, type, target);
    }
}
