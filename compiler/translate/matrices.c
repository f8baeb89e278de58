/* Dot products and matrices. */
#include "translate/translator.h"

/* A vector is a matrix of one column. */
static const char *entry(struct translator *t, uint32_t id, uint32_t column, uint32_t row)
{
    const struct type *type = type_of(t->module, id);
    if (type->kind != TYPE_MATRIX)
        return wide_component(t, id, row);
    return widen(t, type, FORMAT(t, "%s.e[%u].e[%u]", value(t, id), column, row));
}

static void set_entry(struct translator *t, const struct instruction *in, uint32_t column,
                      uint32_t row, const char *wide)
{
    line(t, "%s.e[%u].e[%u] = %s;", result(t, in), column, row,
         narrow(t, result_type(t, in), wide));
}

/* `sum` may be NULL. */
static const char *add_product(struct translator *t, const struct instruction *in, const char *sum,
                               const char *a, const char *b)
{
    if (!is_precise(t, in))
        return sum ? FORMAT(t, "%s + %s * %s", sum, a, b) : FORMAT(t, "%s * %s", a, b);
    const struct type *type = result_type(t, in);
    const char *product = FORMAT(t, "hal_precise_mul_%s(%s, %s)", wide_name(type), a, b);
    product = widen(t, type, narrow(t, type, product));
    if (!sum)
        return product;
    sum = FORMAT(t, "hal_precise_add_%s(%s, %s)", wide_name(type), sum, product);
    return widen(t, type, narrow(t, type, sum));
}

/* Of one column from each. */
static const char *columns_dot(struct translator *t, const struct instruction *in, uint32_t a,
                               uint32_t b, uint32_t b_column)
{
    const char *sum = nullptr;
    for (uint32_t i = 0; i < component_count(type_of(t->module, a)); i++)
        sum = add_product(t, in, sum, entry(t, a, 0, i), entry(t, b, b_column, i));
    return sum;
}

const char *dot_product(struct translator *t, const struct instruction *in, uint32_t a, uint32_t b)
{
    return columns_dot(t, in, a, b, 0);
}

static const char *row_times_column(struct translator *t, const struct instruction *in,
                                    uint32_t column, uint32_t row)
{
    const char *sum = nullptr;
    for (uint32_t i = 0; i < operand_type(t, in, 3)->count; i++)
        sum = add_product(t, in, sum, entry(t, word(in, 3), i, row),
                          entry(t, word(in, 4), column, i));
    return sum;
}

static const char *result_entry(struct translator *t, const struct instruction *in, uint32_t column,
                                uint32_t row)
{
    uint32_t left = word(in, 3);
    switch (in->opcode) {
    case SpvOpTranspose:
        return entry(t, left, row, column);
    case SpvOpMatrixTimesScalar:
        return add_product(t, in, nullptr, entry(t, left, column, row),
                           entry(t, word(in, 4), 0, 0));
    case SpvOpOuterProduct:
        return add_product(t, in, nullptr, entry(t, left, 0, row),
                           entry(t, word(in, 4), 0, column));
    default:
        return row_times_column(t, in, column, row);
    }
}

/* The determinant of the columns and rows whose bits are set. */
static const char *minor_of(struct translator *t, uint32_t matrix, uint32_t columns, uint32_t rows)
{
    uint32_t column = (uint32_t)__builtin_ctz(columns);
    if (columns == 1u << column)
        return entry(t, matrix, column, (uint32_t)__builtin_ctz(rows));
    struct text sum = {.job = t->job};
    for (uint32_t row = 0, terms = 0; rows >> row; row++) {
        if (!(rows >> row & 1))
            continue;
        text_print(&sum, "%s%s * %s",
                   terms == 0  ? "("
                   : terms % 2 ? " - "
                               : " + ",
                   entry(t, matrix, column, row),
                   minor_of(t, matrix, columns & ~(1u << column), rows & ~(1u << row)));
        terms++;
    }
    text_print(&sum, ")");
    return sum.data;
}

static uint32_t all_lines(const struct translator *t, uint32_t matrix)
{
    return (1u << type_of(t->module, matrix)->count) - 1;
}

void emit_determinant(struct translator *t, const struct instruction *in, uint32_t matrix)
{
    set_component(t, in, 0, minor_of(t, matrix, all_lines(t, matrix), all_lines(t, matrix)));
}

void emit_inverse(struct translator *t, const struct instruction *in, uint32_t matrix)
{
    const struct type *type = result_type(t, in);
    uint32_t all = all_lines(t, matrix);
    const char *scale = temporary(t, wide_name(type));
    line(t, "%s = hal_div_%s(1.0f, %s);", scale, wide_name(type), minor_of(t, matrix, all, all));
    for (uint32_t column = 0; column < type->count; column++)
        for (uint32_t row = 0; row < type->count; row++)
            set_entry(t, in, column, row,
                      FORMAT(t, "%s%s * %s", (column + row) % 2 ? "-" : "", scale,
                             minor_of(t, matrix, all & ~(1u << row), all & ~(1u << column))));
}

bool emit_matrix(struct translator *t, const struct instruction *in)
{
    switch (in->opcode) {
    case SpvOpDot:
    case SpvOpVectorTimesMatrix:
        for (uint32_t i = 0; i < component_count(result_type(t, in)); i++)
            set_component(t, in, i, columns_dot(t, in, word(in, 3), word(in, 4), i));
        return true;
    case SpvOpMatrixTimesVector:
        for (uint32_t row = 0; row < result_type(t, in)->count; row++)
            set_component(t, in, row, row_times_column(t, in, 0, row));
        return true;
    case SpvOpTranspose:
    case SpvOpMatrixTimesScalar:
    case SpvOpOuterProduct:
    case SpvOpMatrixTimesMatrix:
        for (uint32_t column = 0; column < result_type(t, in)->count; column++)
            for (uint32_t row = 0; row < result_type(t, in)->element->count; row++)
                set_entry(t, in, column, row, result_entry(t, in, column, row));
        return true;
    default:
        return false;
    }
}
