/* Variables, loads and stores. */
#include "translate/translator.h"

/* Larger variables start undefined, since clearing them could cost more than the kernel's work. */
#define MAX_CLEARED_SIZE 256

/* The widest access that the layout allows for the next `size` bytes of a scalar or vector. */
static uint32_t access_size(const struct pointer *pointer, uint32_t size)
{
    uint32_t scalar = pointer->type->width / 8;
    if (pointer->space == SPACE_PUSH) /* they are not aligned beyond 4 in the parameter */
        return MIN(scalar, 4);
    if (pointer->is_volatile)
        return scalar;
    uint32_t access = pointer->alignment;
    while (access > size || pointer->offset % access)
        access /= 2;
    return MAX(access, scalar);
}

/* One access, whose raw value holds one or more units: components, or halves of 64-bit ones. */
struct access {
    const char *cast;
    const char *address;
    const char *check;
    const char *raw;
    uint32_t size;
    uint32_t unit_size;
    bool has_words; /* the raw type is a vector */
};

static struct access prepare_access(struct translator *t, const struct pointer *pointer,
                                    uint32_t remaining)
{
    uint32_t size = access_size(pointer, remaining);
    uint32_t scalar = pointer->type->width / 8;
    bool has_words = size > 4 && size != scalar;
    const char *raw = has_words ? FORMAT(t, "hal_raw4x%u", size / 4) : FORMAT(t, "hal_raw%u", size);
    return (struct access){
        .cast = FORMAT(t, "(%s%s %s *)", pointer->is_volatile ? "volatile " : "",
                       space_name(pointer->space), raw),
        .address = address(t, pointer),
        .check = bounds_check(t, pointer, size),
        .raw = temporary(t, raw),
        .size = size,
        .unit_size = has_words ? MIN(scalar, 4) : MIN(scalar, size),
        .has_words = has_words,
    };
}

/* The part of the raw value that holds the given byte. */
static const char *raw_word(struct translator *t, const struct access *access, uint32_t byte)
{
    return access->has_words ? FORMAT(t, "%s.%c", access->raw, "xyzw"[byte / 4]) : access->raw;
}

static void load_raw(struct translator *t, const struct pointer *pointer,
                     const struct access *access)
{
    /* Choosing the address needs no branch, which would keep a load from starting early. */
    if (access->check && t->dialect->has_zeros && pointer->space == SPACE_GLOBAL) {
        line(t, "%s = *%s(%s ? %s : hal_zeros());", access->raw, access->cast, access->check,
             access->address);
        return;
    }
    if (access->check)
        for (uint32_t byte = 0; byte < (access->has_words ? access->size : 1); byte += 4)
            line(t, "%s = 0;", raw_word(t, access, byte));
    line(t, "%s%s = *%s(%s);", guard(t, access->check), access->raw, access->cast, access->address);
}

static void load_vector(struct translator *t, struct pointer pointer, const char *target)
{
    const struct type *type = pointer.type;
    uint32_t scalar = type->width / 8;
    uint32_t size = component_count(type) * scalar;
    const char *low_half = nullptr;
    for (uint32_t done = 0; done < size;) {
        struct access access = prepare_access(t, &pointer, size - done);
        load_raw(t, &pointer, &access);
        for (uint32_t byte = 0; byte < access.size; byte += access.unit_size) {
            const char *bits = raw_word(t, &access, byte);
            if (byte % 4)
                bits = FORMAT(t, "%s >> %u", bits, byte % 4 * 8);
            if ((done + byte + access.unit_size) % scalar) {
                low_half = bits;
                continue;
            }
            if (access.unit_size < scalar)
                bits = FORMAT(t, "hal_pair(%s, %s)", low_half, bits);
            line(t, "%s = %s;", part(t, type, target, (done + byte) / scalar),
                 from_bits(t, type, bits));
        }
        done += access.size;
        pointer.offset += access.size;
    }
}

static void store_vector(struct translator *t, struct pointer pointer, const char *source)
{
    const struct type *type = pointer.type;
    uint32_t scalar = type->width / 8;
    uint32_t size = component_count(type) * scalar;
    for (uint32_t done = 0; done < size;) {
        struct access access = prepare_access(t, &pointer, size - done);
        for (uint32_t byte = 0; byte < access.size; byte += access.unit_size) {
            const char *bits = to_bits(t, type, part(t, type, source, (done + byte) / scalar));
            if (byte % 4)
                line(t, "%s |= %s << %u;", raw_word(t, &access, byte), bits, byte % 4 * 8);
            else
                line(t, "%s = %s%s;", raw_word(t, &access, byte), bits,
                     (done + byte) % scalar ? " >> 32" : "");
        }
        line(t, "%s*%s(%s) = %s;", guard(t, access.check), access.cast, access.address, access.raw);
        done += access.size;
        pointer.offset += access.size;
    }
}

static void transfer(struct translator *t, struct pointer pointer, const char *held, bool storing)
{
    const struct type *type = pointer.type;
    if (pointer.space == SPACE_PRIVATE) {
        if (!storing)
            line(t, "%s = %s;", held, pointer.place);
        else if (!pointer.is_table)
            line(t, "%s = %s;", pointer.place, held);
    } else if (pointer.buffers || type->kind == TYPE_POINTER || type->kind == TYPE_OPAQUE ||
               (type->kind == TYPE_ARRAY && type->count == 0)) {
        refuse(t, "moving a pointer, a runtime array or an array of buffers through memory");
    } else if (type->kind == TYPE_ARRAY) {
        const char *i = open_loop(t, type->count);
        transfer(t, pointer_to_indexed(t, pointer, i), FORMAT(t, "%s.e[%s]", held, i), storing);
        close_brace(t);
    } else if (type->kind == TYPE_STRUCT || type->kind == TYPE_MATRIX || pointer.component_stride) {
        for (uint32_t i = 0; i < type->count; i++)
            transfer(t, pointer_to_element(t, pointer, i), part(t, type, held, i), storing);
    } else if (storing) {
        store_vector(t, pointer, held);
    } else {
        load_vector(t, pointer, held);
    }
}

void store(struct translator *t, struct pointer pointer, const char *source)
{
    if (pointer.space == SPACE_PUSH)
        MALFORMED(t->job, "the kernel writes to its push constants");
    transfer(t, pointer, source, true);
}

/* An undefined index would let the target's compiler drop the check on it. */
void declare_variable(struct translator *t, const struct variable *variable, const char *name)
{
    const struct type *type = variable->type;
    bool cleared = !variable->initializer && type->natural_size <= MAX_CLEARED_SIZE;
    text_print(&t->declarations, "    %s %s%s;\n", type_name(t, type), name,
               cleared ? " = {0}" : "");
    if (variable->initializer)
        line(t, "%s = %s;", name, value(t, variable->initializer));
}

/* Applies the memory operands at word `*at`, and moves past them. */
static struct pointer accessed_pointer(struct translator *t, const struct instruction *in,
                                       uint32_t pointer_word, uint32_t *at)
{
    struct pointer pointer = pointer_of(t, word(in, pointer_word));
    if (*at >= in->length)
        return pointer;
    uint32_t operands = word(in, (*at)++);
    pointer.is_volatile |= (operands & SpvMemoryAccessVolatileMask) != 0;
    *at += (operands & SpvMemoryAccessAlignedMask) != 0;
    int scopes = __builtin_popcount(operands & (SpvMemoryAccessMakePointerAvailableMask |
                                                SpvMemoryAccessMakePointerVisibleMask));
    /* A group shares its cache, so only wider scopes must go past it. */
    for (; scopes > 0; scopes--)
        if (is_beyond_group(t, word(in, (*at)++)))
            pointer.is_volatile |= pointer.space == SPACE_GLOBAL;
    return pointer;
}

static void emit_copy(struct translator *t, const struct instruction *in)
{
    uint32_t at = 3;
    struct pointer to = accessed_pointer(t, in, 1, &at);
    if (at >= in->length) /* one set of operands serves both */
        at = 3;
    struct pointer from = accessed_pointer(t, in, 2, &at);
    const char *copy = temporary(t, type_name(t, from.type));
    transfer(t, from, copy, false);
    store(t, to, copy);
}

bool emit_memory(struct translator *t, const struct instruction *in)
{
    switch (in->opcode) {
    case SpvOpVariable: {
        const struct variable *variable = definition_of(t->module, in->result)->variable;
        if (variable->used && !is_table(t, variable))
            declare_variable(t, variable, FORMAT(t, "v%u", in->result));
        return true;
    }
    case SpvOpLoad:
        transfer(t, accessed_pointer(t, in, 3, &(uint32_t){4}), result(t, in), false);
        return true;
    case SpvOpStore:
        store(t, accessed_pointer(t, in, 1, &(uint32_t){3}), value(t, word(in, 2)));
        return true;
    case SpvOpCopyMemory:
        emit_copy(t, in);
        return true;
    default:
        return false;
    }
}
