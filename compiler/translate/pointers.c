/* Where pointers lead, and whether that is within bounds. */
#include "translate/translator.h"

#include <inttypes.h>

/* Of every binding and shared variable that is large enough to gain by it. */
#define BASE_ALIGNMENT 16u
/* A constant offset stops growing here, beyond every binding. */
#define FAR_OFFSET (UINT64_C(1) << 32)

static bool is_coherent(const struct decorations *decorations, enum space space)
{
    return decorations->flags & DECORATED_VOLATILE ||
           (space == SPACE_GLOBAL && decorations->flags & DECORATED_COHERENT);
}

bool is_table(struct translator *t, const struct variable *variable)
{
    return (variable->storage == SpvStorageClassFunction ||
            variable->storage == SpvStorageClassPrivate) &&
           variable->stored_constant && !variable->varies && table(t, variable->stored_constant);
}

static void choose_buffer(struct translator *t, struct pointer *pointer, uint32_t parameter)
{
    pointer->place = FORMAT(t, "buffer%u", parameter);
    pointer->size = FORMAT(t, "constants->size[%u]", parameter);
}

static struct pointer point_to_variable(struct translator *t, const struct variable *variable)
{
    struct pointer pointer = {.type = variable->type, .alignment = BASE_ALIGNMENT};
    switch (variable->storage) {
    case SpvStorageClassUniform:
    case SpvStorageClassStorageBuffer:
        pointer.space = SPACE_GLOBAL;
        pointer.explicit_layout = true;
        pointer.buffers = variable->type->kind == TYPE_ARRAY ? variable : nullptr;
        choose_buffer(t, &pointer, variable->parameter);
        break;
    case SpvStorageClassPushConstant:
        pointer.space = SPACE_PUSH;
        pointer.explicit_layout = true;
        pointer.alignment = 4;
        pointer.place = "(const u8 *)constants->push";
        break;
    case SpvStorageClassWorkgroup:
        pointer.space = SPACE_SHARED;
        pointer.explicit_layout = variable->type->decorations.flags & DECORATED_BLOCK;
        pointer.place = pointer.stepped = "shared";
        pointer.offset = variable->shared_offset;
        break;
    default:
        pointer.is_table = is_table(t, variable);
        if (pointer.is_table)
            pointer.place = table(t, variable->stored_constant);
        else
            pointer.place = FORMAT(
                t, variable->storage == SpvStorageClassFunction ? "v%u" : "(*v%u)", variable->id);
    }
    pointer.is_volatile = is_coherent(decorations_of(t->module, variable->id), pointer.space);
    return pointer;
}

static struct pointer point_through_value(struct translator *t, uint32_t id)
{
    const struct type *type = type_of(t->module, id);
    const char *name = value(t, id);
    bool shared = type->storage == SpvStorageClassWorkgroup;
    if (!shared && type->storage != SpvStorageClassStorageBuffer)
        return (struct pointer){.type = type->element, .place = FORMAT(t, "(*%s)", name)};
    return (struct pointer){
        .type = type->element,
        .space = shared ? SPACE_SHARED : SPACE_GLOBAL,
        .place = FORMAT(t, "%s.base", name),
        .size = FORMAT(t, "%s.size", name),
        .wide_offset = FORMAT(t, "%s.offset", name),
        .alignment = 1,
        .explicit_layout = !shared || t->has_shared_blocks,
        .is_volatile = !shared && t->has_volatile_buffers,
    };
}

bool is_translated_away(const struct translator *t, uint32_t id)
{
    const struct variable *variable = definition_of(t->module, id)->variable;
    return symbol_of(t, id)->pointer || (variable && variable->id == id);
}

struct pointer pointer_of(struct translator *t, uint32_t id)
{
    if (symbol_of(t, id)->pointer)
        return *symbol_of(t, id)->pointer;
    if (is_translated_away(t, id))
        return point_to_variable(t, definition_of(t->module, id)->variable);
    return point_through_value(t, id);
}

/* The distance between the elements of what the pointer points to, which it is then moved to. */
static uint64_t step_inside(const struct translator *t, struct pointer *pointer)
{
    const struct type *type = pointer->type;
    uint32_t component_stride = pointer->component_stride;
    pointer->type = element_type(t->module, type, 0);
    pointer->component_stride = 0;
    if (!pointer->explicit_layout)
        return pointer->type->natural_size;
    if (type->kind == TYPE_ARRAY)
        return type->decorations.array_stride;
    if (type->kind == TYPE_VECTOR)
        return component_stride ? component_stride : type->width / 8;
    if (!pointer->matrix_stride)
        refuse(t, "a variable pointer to a matrix");
    pointer->component_stride = pointer->row_major ? pointer->matrix_stride : 0;
    return pointer->row_major ? type->width / 8 : pointer->matrix_stride;
}

struct pointer pointer_to_element(struct translator *t, struct pointer pointer, uint32_t index)
{
    const struct type *type = pointer.type;
    if (pointer.space == SPACE_PRIVATE) {
        pointer.place = part(t, type, pointer.place, index);
        pointer.type = element_type(t->module, type, index);
    } else if (type->kind == TYPE_STRUCT) {
        pointer.type = element_type(t->module, type, index);
        const struct member *member = &type->members[index];
        pointer.offset +=
            pointer.explicit_layout ? member->decorations.offset : member->natural_offset;
        pointer.matrix_stride = member->decorations.matrix_stride;
        pointer.row_major = member->decorations.flags & DECORATED_ROW_MAJOR;
        pointer.is_volatile |= is_coherent(&member->decorations, pointer.space);
    } else {
        uint64_t distance = index * step_inside(t, &pointer);
        pointer.offset += MIN(distance, FAR_OFFSET);
    }
    pointer.offset = MIN(pointer.offset, FAR_OFFSET);
    return pointer;
}

/* All of the offset that is not constant, in 64 bits, where it cannot wrap. */
static const char *variable_offset(struct translator *t, const struct pointer *pointer)
{
    const char *term =
        pointer->index ? FORMAT(t, "(u64)%s * %uu", pointer->index, pointer->stride) : nullptr;
    if (term && pointer->wide_offset)
        return FORMAT(t, "%s + %s", pointer->wide_offset, term);
    return term ? term : pointer->wide_offset;
}

struct pointer pointer_to_indexed(struct translator *t, struct pointer pointer, const char *index)
{
    if (pointer.space == SPACE_PRIVATE) {
        pointer.place = FORMAT(t, "%s.e[%s]", pointer.place, index);
        pointer.type = pointer.type->element;
        return pointer;
    }
    uint32_t stride = (uint32_t)step_inside(t, &pointer);
    if (stride == 0)
        return pointer;
    if (pointer.stepped)
        pointer.stepped = FORMAT(t, "hal_step(%s, %s, %u)", pointer.stepped, index, stride);
    pointer.wide_offset = variable_offset(t, &pointer);
    pointer.index = index;
    pointer.stride = stride;
    pointer.alignment = MIN(pointer.alignment, stride & -stride);
    return pointer;
}

/* An index as a u32. One that is negative or too large for that is beyond every array. */
static const char *index_value(struct translator *t, uint32_t id)
{
    uint32_t width = type_of(t->module, id)->width;
    if (width == 64)
        return FORMAT(t, "(u32)min(%s, (u64)0xffffffffu)", value(t, id));
    if (width < 32 && type_of(t->module, id)->is_signed)
        return FORMAT(t, "(u32)%s", signed_component(t, id, 0));
    return wide_component(t, id, 0);
}

static struct pointer index_buffers(struct translator *t, struct pointer pointer, uint32_t index_id)
{
    const struct variable *buffers = pointer.buffers;
    const char *index = index_value(t, index_id);
    const char *base = temporary(t, "HAL_GLOBAL u8 *");
    const char *size = temporary(t, "u32");
    line(t, "%s = %s; %s = 0;", base, pointer.place, size);
    for (uint32_t i = 0; i < buffers->buffer_count; i++) {
        choose_buffer(t, &pointer, buffers->parameter + i);
        line(t, "if (%s == %uu) { %s = %s; %s = %s; }", index, i, base, pointer.place, size,
             pointer.size);
    }
    pointer.place = base;
    pointer.size = size;
    pointer.type = pointer.type->element;
    pointer.buffers = nullptr;
    return pointer;
}

/* In a binding, as in Vulkan, only the final address is checked. Elsewhere indices are clamped. */
static struct pointer follow_index(struct translator *t, struct pointer pointer, uint32_t index_id)
{
    if (pointer.buffers)
        return index_buffers(t, pointer, index_id);
    uint32_t last = pointer.size ? UINT32_MAX : MAX(pointer.type->count, 1) - 1;
    const struct constant *constant = definition_of(t->module, index_id)->constant;
    if (constant)
        return pointer_to_element(t, pointer, (uint32_t)MIN(constant->bits, last));
    if (pointer.size || !t->checked)
        return pointer_to_indexed(t, pointer, index_value(t, index_id));
    const char *clamped = temporary(t, "u32");
    line(t, "%s = hal_clamp(%s, %uu);", clamped, index_value(t, index_id), last);
    return pointer_to_indexed(t, pointer, clamped);
}

static const char *whole_offset(struct translator *t, const struct pointer *pointer)
{
    const char *variable = variable_offset(t, pointer);
    if (!variable)
        return FORMAT(t, "%" PRIu64 "u", pointer->offset);
    return pointer->offset ? FORMAT(t, "%s + %" PRIu64 "u", variable, pointer->offset) : variable;
}

const char *address(struct translator *t, const struct pointer *pointer)
{
    if (pointer->stepped)
        return FORMAT(t, "%s + %" PRIu64 "u", pointer->stepped, pointer->offset);
    return FORMAT(t, "%s + %s", pointer->place, whole_offset(t, pointer));
}

const char *space_name(enum space space)
{
    return space == SPACE_GLOBAL ? "HAL_GLOBAL" : space == SPACE_SHARED ? "HAL_SHARED" : "const";
}

const char *bounds_check(struct translator *t, const struct pointer *pointer, uint32_t size)
{
    if (!pointer->size || !t->checked)
        return nullptr;
    uint64_t end = pointer->offset + size;
    if (end > UINT32_MAX)
        return "false";
    if (pointer->wide_offset)
        return FORMAT(t, "%s < hal_count(%s, %" PRIu64 "u, 1u)", variable_offset(t, pointer),
                      pointer->size, end);
    if (pointer->index)
        return FORMAT(t, "hal_below(%s, hal_count(%s, %" PRIu64 "u, %uu))", pointer->index,
                      pointer->size, end, pointer->stride);
    return FORMAT(t, "%s >= %" PRIu64 "u", pointer->size, end);
}

static const char *size_of_range(struct translator *t, const struct pointer *pointer)
{
    return pointer->size ? pointer->size : FORMAT(t, "%uu", t->reflection->shared_size);
}

const char *pointer_value(struct translator *t, uint32_t id)
{
    struct pointer pointer = pointer_of(t, id);
    if (pointer.space == SPACE_PRIVATE)
        return FORMAT(t, "&%s", pointer.place);
    const struct type *type = type_of(t->module, id);
    if (pointer.buffers || pointer.component_stride ||
        (type->storage != SpvStorageClassStorageBuffer && pointer.space != SPACE_SHARED))
        refuse(t, "a variable pointer to a uniform, a matrix's column or an array of buffers");
    const char *name = temporary(t, type_name(t, type));
    line(t, "%s.base = %s; %s.offset = %s; %s.size = %s;", name, pointer.place, name,
         whole_offset(t, &pointer), name, size_of_range(t, &pointer));
    return name;
}

/* The distance from what a pointer of this type points to, to its neighbour. */
static uint64_t neighbour_stride(const struct translator *t, const struct type *type)
{
    if (type->storage == SpvStorageClassWorkgroup && !t->has_shared_blocks)
        return type->element->natural_size;
    return type->decorations.array_stride;
}

static struct pointer move_to_neighbour(struct translator *t, const struct instruction *in)
{
    struct pointer pointer = pointer_of(t, word(in, 3));
    if (pointer.space != SPACE_GLOBAL && pointer.space != SPACE_SHARED)
        refuse(t, "OpPtrAccessChain outside buffers and shared memory");
    uint64_t stride = neighbour_stride(t, operand_type(t, in, 3));
    const char *offset = temporary(t, "u64");
    line(t, "%s = %s + (u64)(i64)%s * %" PRIu64 "u;", offset, whole_offset(t, &pointer),
         signed_component(t, word(in, 4), 0), stride);
    pointer.size = size_of_range(t, &pointer);
    pointer.wide_offset = offset;
    pointer.index = pointer.stepped = nullptr;
    pointer.offset = 0;
    pointer.alignment = 1;
    return pointer;
}

static void define_pointer(struct translator *t, const struct instruction *in,
                           struct pointer pointer, uint32_t first_index)
{
    for (uint32_t i = first_index; i < in->length; i++)
        pointer = follow_index(t, pointer, word(in, i));
    struct pointer *kept = NEW(t->job, struct pointer, 1);
    *kept = pointer;
    symbol_of(t, in->result)->pointer = kept;
}

static void emit_array_length(struct translator *t, const struct instruction *in)
{
    struct pointer array = pointer_to_element(t, pointer_of(t, word(in, 3)), word(in, 4));
    if (!array.size)
        refuse(t, "OpArrayLength outside a buffer");
    line(t, "%s = (%s - min(%s, %uu)) / %uu;", result(t, in), array.size, array.size,
         (uint32_t)MIN(array.offset, UINT32_MAX), MAX(array.type->decorations.array_stride, 1));
}

static void emit_comparison(struct translator *t, const struct instruction *in)
{
    struct pointer a = pointer_of(t, word(in, 3));
    struct pointer b = pointer_of(t, word(in, 4));
    if (a.space == SPACE_PRIVATE)
        refuse(t, "a comparison of pointers to private memory");
    if (in->opcode == SpvOpPtrDiff)
        set_component(t, in, 0,
                      FORMAT(t, "(i64)((u64)(%s) - (%s)) / %" PRIu64, whole_offset(t, &a),
                             whole_offset(t, &b),
                             MAX(neighbour_stride(t, operand_type(t, in, 3)), 1)));
    else
        line(t, "%s = %s((%s == %s) & (%s == %s));", result(t, in),
             in->opcode == SpvOpPtrEqual ? "" : "!", a.place, b.place, whole_offset(t, &a),
             whole_offset(t, &b));
}

bool emit_pointer(struct translator *t, const struct instruction *in)
{
    switch (in->opcode) {
    case SpvOpCopyObject:
        if (result_type(t, in)->kind != TYPE_POINTER)
            return false;
        define_pointer(t, in, pointer_of(t, word(in, 3)), 4);
        return true;
    case SpvOpAccessChain:
    case SpvOpInBoundsAccessChain:
        define_pointer(t, in, pointer_of(t, word(in, 3)), 4);
        return true;
    case SpvOpPtrAccessChain:
    case SpvOpInBoundsPtrAccessChain:
        define_pointer(t, in, move_to_neighbour(t, in), 5);
        return true;
    case SpvOpArrayLength:
        emit_array_length(t, in);
        return true;
    case SpvOpPtrEqual:
    case SpvOpPtrNotEqual:
    case SpvOpPtrDiff:
        emit_comparison(t, in);
        return true;
    default:
        return false;
    }
}
