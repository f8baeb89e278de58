/* Types, and the one pass that gives every id its type, value, variable or function. */
#include "spirv/module.h"

#include "input_limits.h"

/* Sizes stop growing here, far past every limit, so that their products cannot wrap. */
#define HUGE_SIZE (UINT64_C(1) << 40)

static uint64_t multiply_sizes(uint64_t count, uint64_t size)
{
    return size && count > HUGE_SIZE / size ? HUGE_SIZE : count * size;
}

const struct type *type_of(const struct module *module, uint32_t id)
{
    static const struct type unknown = {.kind = TYPE_OPAQUE, .natural_alignment = 1};
    const struct type *type = definition_of(module, id)->type;
    return type ? type : &unknown;
}

const struct type *element_type(const struct module *module, const struct type *type,
                                uint32_t index)
{
    if (type->kind == TYPE_STRUCT && index < type->count)
        return type->members[index].type;
    if (type->kind != TYPE_VECTOR && type->kind != TYPE_MATRIX && type->kind != TYPE_ARRAY)
        MALFORMED(module->job, "type %u has no element %u", type->id, index);
    return type->element;
}

uint64_t explicit_size(const struct type *type, const struct decorations *member)
{
    switch (type->kind) {
    case TYPE_STRUCT:
        return type->explicit_size;
    case TYPE_ARRAY:
        if (type->count == 0)
            return 0;
        return multiply_sizes(type->count - 1, type->decorations.array_stride) +
               explicit_size(type->element, member);
    case TYPE_MATRIX: {
        bool row_major = member->flags & DECORATED_ROW_MAJOR;
        uint64_t lines = row_major ? type->element->count : type->count;
        uint64_t line_length = row_major ? type->count : type->element->count;
        return (lines - 1) * member->matrix_stride + line_length * type->width / 8;
    }
    default:
        return type->natural_size;
    }
}

static void set_scalar(const struct module *module, struct type *type, enum type_kind kind,
                       uint32_t width)
{
    if (width != 8 && width != 16 && width != 32 && width != 64)
        MALFORMED(module->job, "type %u has a width of %u bits", type->id, width);
    type->kind = kind;
    type->width = width;
    type->natural_size = type->natural_alignment = width / 8;
}

static void set_sequence(struct type *type, enum type_kind kind, const struct type *element,
                         uint32_t count)
{
    type->kind = kind;
    type->element = element;
    type->count = count;
    type->width = element->width;
    type->depth = element->depth + 1;
    type->nested_members = element->nested_members;
    type->natural_size = multiply_sizes(count, element->natural_size);
    type->natural_alignment = element->natural_alignment;
    /* So that one access moves the whole vector. */
    if (kind == TYPE_VECTOR && (count == 2 || count == 4) && type->natural_size)
        type->natural_alignment = type->natural_size < 16 ? (uint32_t)type->natural_size : 16;
}

static uint32_t array_length(const struct module *module, const struct instruction *in)
{
    const struct type *type = type_of(module, word(in, 3));
    uint64_t length = constant_value(module, word(in, 3));
    if (length == 0 || (type->is_signed && sign_extend(length, type->width) < 0))
        job_fail(module->job, HAL_ERROR_COMPILE,
                 "the length of array type %u is %lld once the kernel is specialized", in->result,
                 (long long)sign_extend(length, type->width));
    return length < UINT32_MAX ? (uint32_t)length : UINT32_MAX;
}

static void set_struct(const struct module *module, struct type *type, const struct instruction *in)
{
    type->kind = TYPE_STRUCT;
    type->count = in->length - 2;
    type->read_only = true;
    struct member *members = NEW(module->job, struct member, type->count);
    type->members = members;
    const struct member_decorations *decorated =
        definition_of(module, type->id)->member_decorations;
    for (; decorated; decorated = decorated->next)
        if (decorated->member < type->count)
            merge_decorations(&members[decorated->member].decorations, &decorated->decorations);

    for (uint32_t i = 0; i < type->count; i++) {
        struct member *member = &members[i];
        member->type = type_of(module, word(in, 2 + i));
        member->natural_offset = round_up(type->natural_size, member->type->natural_alignment);
        type->natural_size = member->natural_offset + member->type->natural_size;
        type->natural_alignment = MAX(type->natural_alignment, member->type->natural_alignment);
        type->read_only &= (member->decorations.flags & DECORATED_NON_WRITABLE) != 0;
        type->depth = MAX(type->depth, member->type->depth + 1);
        type->nested_members += 1 + member->type->nested_members;
        if (type->nested_members > MAX_TYPE_MEMBERS)
            job_fail(module->job, HAL_ERROR_LIMIT,
                     "type %u is past the limit of %u members, nested ones included", type->id,
                     MAX_TYPE_MEMBERS);
        uint64_t end =
            member->decorations.offset + explicit_size(member->type, &member->decorations);
        type->explicit_size = MAX(type->explicit_size, end);
    }
    type->natural_size = MIN(round_up(type->natural_size, type->natural_alignment), HUGE_SIZE);
}

static const struct type *read_type(const struct module *module, const struct instruction *in)
{
    struct type *type = NEW(module->job, struct type, 1);
    type->id = in->result;
    type->natural_alignment = 1;
    type->decorations = *decorations_of(module, in->result);
    switch (in->opcode) {
    case SpvOpTypeBool:
        set_scalar(module, type, TYPE_BOOL, 32);
        break;
    case SpvOpTypeInt:
        set_scalar(module, type, TYPE_INT, word(in, 2));
        type->is_signed = word(in, 3);
        break;
    case SpvOpTypeFloat:
        set_scalar(module, type, TYPE_FLOAT, word(in, 2));
        break;
    case SpvOpTypeVector:
        set_sequence(type, TYPE_VECTOR, type_of(module, word(in, 2)), word(in, 3));
        break;
    case SpvOpTypeMatrix:
        set_sequence(type, TYPE_MATRIX, type_of(module, word(in, 2)), word(in, 3));
        break;
    case SpvOpTypeArray:
        set_sequence(type, TYPE_ARRAY, type_of(module, word(in, 2)), array_length(module, in));
        break;
    case SpvOpTypeRuntimeArray:
        set_sequence(type, TYPE_ARRAY, type_of(module, word(in, 2)), 0);
        break;
    case SpvOpTypeStruct:
        set_struct(module, type, in);
        break;
    case SpvOpTypePointer:
        set_scalar(module, type, TYPE_POINTER, 64);
        type->storage = (SpvStorageClass)word(in, 2);
        type->element = type_of(module, word(in, 3));
        break;
    default:
        break;
    }
    if (type->depth > MAX_TYPE_NESTING)
        job_fail(module->job, HAL_ERROR_LIMIT, "type %u is past the type nesting limit of %u",
                 type->id, MAX_TYPE_NESTING);
    return type;
}

static struct variable *read_variable(const struct module *module, const struct instruction *in)
{
    const struct type *pointer = type_of(module, in->result_type);
    if (pointer->kind != TYPE_POINTER)
        MALFORMED(module->job, "the type of variable %u is not a pointer", in->result);
    struct variable *variable = NEW(module->job, struct variable, 1);
    variable->id = in->result;
    variable->storage = (SpvStorageClass)word(in, 3);
    variable->type = pointer->element;
    variable->initializer = in->length > 4 ? word(in, 4) : 0;
    variable->stored_constant = variable->initializer;
    return variable;
}

void read_declarations(struct module *module)
{
    struct variable **next_variable = &module->variables;
    struct function *function = nullptr;
    uint32_t blocks = 0;
    FOR_EACH_INSTRUCTION(in, module) {
        if (in->opcode == SpvOpLabel && ++blocks > MAX_FUNCTION_BLOCKS)
            job_fail(module->job, HAL_ERROR_LIMIT, "a function is past the limit of %u blocks",
                     MAX_FUNCTION_BLOCKS);
        if (in->opcode == SpvOpFunctionEnd && function) {
            function->end = in;
            definition_of(module, function->first->result)->function = function;
            function = nullptr;
        }
        if (!in->result || in->dropped)
            continue;
        struct definition *definition = definition_of(module, in->result);
        if (in->opcode >= SpvOpTypeVoid && in->opcode <= SpvOpTypePointer) {
            definition->type = read_type(module, in);
        } else if (in->result_type) {
            definition->type = type_of(module, in->result_type);
            definition->constant = evaluate_constant(module, in);
        }
        if (in->opcode == SpvOpVariable) {
            definition->variable = read_variable(module, in);
            if (!function) {
                *next_variable = definition->variable;
                next_variable = &definition->variable->next;
            }
        } else if (in->opcode == SpvOpFunction) {
            function = NEW(module->job, struct function, 1);
            function->first = in;
            blocks = 0;
        }
    }
}
