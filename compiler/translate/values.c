/* Types, constants and results as C text. */
#include "translate/translator.h"

#include "input_limits.h"

#include <inttypes.h>
#include <math.h>

void line(struct translator *t, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    for (uint32_t i = 0; i <= t->indent; i++)
        text_append(&t->body, "    ", 4);
    text_vprint(&t->body, format, arguments);
    text_append(&t->body, "\n", 1);
    va_end(arguments);
}

void refuse(const struct translator *t, const char *what)
{
    job_fail(t->job, HAL_ERROR_UNSUPPORTED, "%s cannot be translated to %s", what,
             t->request->format == COMPILER_CUDA ? "CUDA C" : "OpenCL C");
}

struct symbol *symbol_of(const struct translator *t, uint32_t id)
{
    return &t->symbols[definition_of(t->module, id) - t->module->definitions];
}

const struct type *scalar_of(const struct type *type)
{
    while (type->kind == TYPE_VECTOR || type->kind == TYPE_MATRIX)
        type = type->element;
    return type;
}

const struct type *result_type(const struct translator *t, const struct instruction *in)
{
    return type_of(t->module, in->result_type);
}

const struct type *operand_type(const struct translator *t, const struct instruction *in,
                                uint32_t at)
{
    return type_of(t->module, word(in, at));
}

uint32_t component_count(const struct type *type)
{
    return type->kind == TYPE_VECTOR ? type->count : 1;
}

const char *wide_name(const struct type *type)
{
    if (scalar_of(type)->kind == TYPE_FLOAT)
        return type->width == 64 ? "f64" : "f32";
    return type->width == 64 ? "u64" : "u32";
}

const char *signed_name(const struct type *type)
{
    return type->width == 64 ? "i64" : "i32";
}

static void define_composite(struct translator *t, const struct type *type)
{
    if (type->natural_size > MAX_PRIVATE_SIZE)
        job_fail(t->job, HAL_ERROR_LIMIT,
                 "a private value of %" PRIu64 " bytes is past the limit of %u KiB",
                 type->natural_size, MAX_PRIVATE_SIZE >> 10);
    struct text members = {.job = t->job};
    if (type->count == 0)
        text_print(&members, " u8 empty;");
    else if (type->kind != TYPE_STRUCT)
        text_print(&members, " %s e[%u];", type_name(t, type->element), type->count);
    for (uint32_t i = 0; type->kind == TYPE_STRUCT && i < type->count; i++)
        text_print(&members, " %s m%u;", type_name(t, type->members[i].type), i);
    text_print(&t->definitions, "typedef struct {%s } t%u;\n", members.data, type->id);
}

const char *type_name(struct translator *t, const struct type *type)
{
    switch (type->kind) {
    case TYPE_OPAQUE:
        refuse(t, "a value of an opaque type, such as an image,");
    case TYPE_BOOL:
        return "bool";
    case TYPE_INT:
    case TYPE_FLOAT:
        if (type->width < 32)
            return type->width == 8 ? "u8" : "u16";
        return wide_name(type);
    case TYPE_POINTER:
        if (type->storage == SpvStorageClassStorageBuffer)
            return "hal_global_pointer";
        if (type->storage == SpvStorageClassWorkgroup)
            return "hal_shared_pointer";
        if (type->element->kind == TYPE_POINTER && type->element->element->kind == TYPE_POINTER)
            refuse(t, "a pointer to a pointer to a pointer");
        return FORMAT(t, "%s *", type_name(t, type->element));
    default:
        if (!symbol_of(t, type->id)->defined)
            define_composite(t, type);
        symbol_of(t, type->id)->defined = true;
        return FORMAT(t, "t%u", type->id);
    }
}

/* Written by hand in hexadecimal, which is exact and owes nothing to the program's locale. */
static const char *float_literal(struct translator *t, double number, const char *suffix)
{
    const char *sign = signbit(number) ? "-" : "";
    double magnitude = fabs(number);
    if (magnitude < 1e6 && magnitude == floor(magnitude))
        return FORMAT(t, *sign ? "(-%u.0%s)" : "%u.0%s", (unsigned)magnitude, suffix);
    int exponent;
    uint64_t digits = (uint64_t)ldexp(frexp(magnitude, &exponent), 53);
    int zeros = __builtin_ctzll(digits);
    return FORMAT(t, "(%s0x%" PRIx64 "p%d%s)", sign, digits >> zeros, exponent - 53 + zeros,
                  suffix);
}

static const char *scalar_literal(struct translator *t, const struct type *type, uint64_t bits)
{
    if (type->kind == TYPE_BOOL)
        return bits ? "true" : "false";
    const char *integer = FORMAT(t, "%" PRIu64 "%s", bits, type->width == 64 ? "ul" : "u");
    if (type->kind == TYPE_INT || type->width == 16)
        return type->width == 32 ? integer : FORMAT(t, "(%s)%s", type_name(t, type), integer);
    double number = float_value(bits, type->width);
    if (!isfinite(number))
        return from_bits(t, type, integer);
    return float_literal(t, number, type->width == 32 ? "f" : "");
}

static bool is_scalar(const struct type *type)
{
    return type->kind == TYPE_BOOL || type->kind == TYPE_INT || type->kind == TYPE_FLOAT;
}

/* Returns false if the text is not a constant expression in C. */
static bool write_initializer(struct translator *t, struct text *out, const struct type *type,
                              const struct constant *constant)
{
    if (is_scalar(type)) {
        text_print(out, "%s", scalar_literal(t, type, constant->bits));
        return type->kind != TYPE_FLOAT || type->width == 16 ||
               isfinite(float_value(constant->bits, type->width));
    }
    if (constant->count == 0) {
        text_print(out, "{0}");
        return true;
    }
    bool is_static = true;
    text_print(out, type->kind == TYPE_STRUCT ? "{" : "{{");
    for (uint32_t i = 0; i < type->count; i++) {
        text_print(out, "%s", i == 0 ? "" : i % 16 ? ", " : ",\n        ");
        is_static &= write_initializer(t, out, element_type(t->module, type, i),
                                       constant_element(constant, i));
    }
    text_print(out, type->kind == TYPE_STRUCT ? "}" : "}}");
    return is_static;
}

const char *table(struct translator *t, uint32_t id)
{
    const struct definition *definition = definition_of(t->module, id);
    struct symbol *symbol = symbol_of(t, id);
    const struct type *type = type_of(t->module, id);
    if (!definition->constant || type->kind != TYPE_ARRAY || symbol->no_table)
        return nullptr;
    if (!symbol->defined) {
        const char *name = type_name(t, type);
        struct text initializer = {.job = t->job};
        symbol->no_table = t->tables_size + type->natural_size > t->dialect->max_tables_size ||
                           !write_initializer(t, &initializer, type, definition->constant);
        if (symbol->no_table)
            return nullptr;
        text_print(&t->definitions, "HAL_TABLE %s c%u = %s;\n", name, id, initializer.data);
        t->tables_size += type->natural_size;
        symbol->defined = true;
    }
    return FORMAT(t, "c%u", id);
}

const char *temporary(struct translator *t, const char *type)
{
    const char *name = FORMAT(t, "x%u", ++t->temporaries);
    text_print(&t->declarations, "    %s %s;\n", type, name);
    return name;
}

/* All variables are declared at the top of the function, so that a goto passes over none. */
static const char *variable_for(struct translator *t, uint32_t id)
{
    struct symbol *symbol = symbol_of(t, id);
    if (symbol->declared_in != t->function) {
        symbol->declared_in = t->function;
        const struct type *type = type_of(t->module, id);
        const struct constant *constant = definition_of(t->module, id)->constant;
        text_print(&t->declarations, "    %s v%u", type_name(t, type), id);
        if (constant) {
            text_print(&t->declarations, " = ");
            write_initializer(t, &t->declarations, type, constant);
        }
        text_print(&t->declarations, ";\n");
    }
    return FORMAT(t, "v%u", id);
}

const char *result(struct translator *t, const struct instruction *in)
{
    return variable_for(t, in->result);
}

const char *value(struct translator *t, uint32_t id)
{
    const struct definition *definition = definition_of(t->module, id);
    const struct type *type = type_of(t->module, id);
    if (definition->constant && is_scalar(type))
        return scalar_literal(t, type, definition->constant->bits);
    if (type->kind == TYPE_POINTER && is_translated_away(t, id))
        return pointer_value(t, id);
    if (!definition->constant && definition->instruction &&
        definition->instruction->opcode >= SpvOpSpecConstantComposite &&
        definition->instruction->opcode <= SpvOpSpecConstantOp)
        refuse(t, "an OpSpecConstantOp outside those that shaders may use");
    const char *name = table(t, id);
    return name ? name : variable_for(t, id);
}

const char *part(struct translator *t, const struct type *type, const char *whole, uint32_t index)
{
    if (is_scalar(type))
        return whole;
    return FORMAT(t, type->kind == TYPE_STRUCT ? "%s.m%u" : "%s.e[%u]", whole, index);
}

const struct constant *constant_component(const struct translator *t, uint32_t id, uint32_t index)
{
    const struct constant *constant = definition_of(t->module, id)->constant;
    if (constant && type_of(t->module, id)->kind == TYPE_VECTOR)
        return constant_element(constant, index);
    return constant;
}

const char *component(struct translator *t, uint32_t id, uint32_t index)
{
    const struct type *type = type_of(t->module, id);
    const struct constant *constant = constant_component(t, id, index);
    if (constant && type->kind == TYPE_VECTOR)
        return scalar_literal(t, type->element, constant->bits);
    return part(t, type, value(t, id), index);
}

static bool is_half(const struct type *type)
{
    return scalar_of(type)->kind == TYPE_FLOAT && type->width == 16;
}

const char *widen(struct translator *t, const struct type *type, const char *held)
{
    if (type->width >= 32)
        return held;
    return FORMAT(t, is_half(type) ? "hal_f32_from_f16(%s)" : "(u32)%s", held);
}

const char *narrow(struct translator *t, const struct type *type, const char *wide)
{
    if (type->width >= 32)
        return wide;
    return is_half(type) ? FORMAT(t, "hal_f16_from_f32(%s)", wide)
                         : FORMAT(t, "(u%u)(%s)", type->width, wide);
}

const char *wide_component(struct translator *t, uint32_t id, uint32_t index)
{
    const struct type *type = type_of(t->module, id);
    const struct constant *constant = constant_component(t, id, index);
    if (constant && is_half(type) && isfinite(float_value(constant->bits, 16)))
        return float_literal(t, float_value(constant->bits, 16), "f");
    return widen(t, type, component(t, id, index));
}

const char *signed_component(struct translator *t, uint32_t id, uint32_t index)
{
    uint32_t width = type_of(t->module, id)->width;
    return FORMAT(t, "%s(i%u)%s", width < 32 ? "(i32)" : "", width, component(t, id, index));
}

const char *to_bits(struct translator *t, const struct type *type, const char *held)
{
    if (scalar_of(type)->kind == TYPE_FLOAT && type->width >= 32)
        return FORMAT(t, "hal_f%u_bits(%s)", type->width, held);
    return type->width == 64 ? held : FORMAT(t, "(u32)%s", held);
}

const char *from_bits(struct translator *t, const struct type *type, const char *bits)
{
    if (scalar_of(type)->kind == TYPE_BOOL)
        return FORMAT(t, "((%s) != 0)", bits);
    if (scalar_of(type)->kind == TYPE_FLOAT && type->width >= 32)
        return FORMAT(t, "hal_f%u_from_bits(%s)", type->width, bits);
    return FORMAT(t, "(u%u)(%s)", type->width, bits);
}

void set_component(struct translator *t, const struct instruction *in, uint32_t index,
                   const char *wide)
{
    const struct type *type = result_type(t, in);
    line(t, "%s = %s;", part(t, type, result(t, in), index), narrow(t, type, wide));
}

const char *open_loop(struct translator *t, uint32_t count)
{
    /* An array stays in registers only if every index into it is constant. */
    enum { MAX_UNROLLED = 64 };
    const char *counter = temporary(t, "u32");
    if (count <= MAX_UNROLLED)
        line(t, "#pragma unroll");
    line(t, "for (%s = 0; %s < %uu; %s++) {", counter, counter, count, counter);
    t->indent++;
    return counter;
}

void close_brace(struct translator *t)
{
    t->indent--;
    line(t, "}");
}

const char *guard(struct translator *t, const char *condition)
{
    return condition ? FORMAT(t, "if (%s) ", condition) : "";
}
