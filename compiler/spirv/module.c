#define SPV_ENABLE_UTILITY_CODE
#include "spirv/module.h"

#include "input_limits.h"

#include <byteswap.h>
#include <string.h>

/* The header's inline function needs one external definition. */
// NOLINTNEXTLINE(readability-redundant-declaration)
extern inline void SpvHasResultAndType(SpvOp opcode, bool *hasResult, bool *hasResultType);

uint32_t word(const struct instruction *in, uint32_t index)
{
    if (index >= in->length)
        MALFORMED(in->job, "an instruction with opcode %u lacks an operand", in->opcode);
    return in->words[index];
}

const char *string_at(const struct instruction *in, uint32_t index)
{
    if (index >= in->length ||
        !memchr(in->words + index, 0, (in->length - index) * sizeof(uint32_t)))
        MALFORMED(in->job, "a string in an instruction with opcode %u has no end", in->opcode);
    return (const char *)(in->words + index);
}

struct definition *definition_of(const struct module *module, uint32_t id)
{
    if (id == 0 || id >= module->bound)
        MALFORMED(module->job, "id %u is outside the module's bound of %u", id, module->bound);
    return &module->definitions[id];
}

const struct decorations *decorations_of(const struct module *module, uint32_t id)
{
    static const struct decorations none;
    const struct decorations *decorations = definition_of(module, id)->decorations;
    return decorations ? decorations : &none;
}

static struct decorations read_decoration(const struct instruction *in, uint32_t at)
{
    switch (word(in, at)) {
    case SpvDecorationDescriptorSet:
        return (struct decorations){.flags = DECORATED_SET, .set = word(in, at + 1)};
    case SpvDecorationBinding:
        return (struct decorations){.flags = DECORATED_BINDING, .binding = word(in, at + 1)};
    case SpvDecorationBuiltIn:
        return (struct decorations){.flags = DECORATED_BUILTIN, .builtin = word(in, at + 1)};
    case SpvDecorationSpecId:
        return (struct decorations){.flags = DECORATED_SPEC_ID, .spec_id = word(in, at + 1)};
    case SpvDecorationOffset:
        return (struct decorations){.offset = word(in, at + 1)};
    case SpvDecorationArrayStride:
        return (struct decorations){.array_stride = word(in, at + 1)};
    case SpvDecorationMatrixStride:
        return (struct decorations){.matrix_stride = word(in, at + 1)};
    case SpvDecorationFPRoundingMode:
        return (struct decorations){.rounding = word(in, at + 1)};
    case SpvDecorationBlock:
        return (struct decorations){.flags = DECORATED_BLOCK};
    case SpvDecorationBufferBlock:
        return (struct decorations){.flags = DECORATED_BUFFER_BLOCK};
    case SpvDecorationRowMajor:
        return (struct decorations){.flags = DECORATED_ROW_MAJOR};
    case SpvDecorationCoherent:
        return (struct decorations){.flags = DECORATED_COHERENT};
    case SpvDecorationVolatile:
        return (struct decorations){.flags = DECORATED_VOLATILE};
    case SpvDecorationNonWritable:
        return (struct decorations){.flags = DECORATED_NON_WRITABLE};
    case SpvDecorationNoContraction:
        return (struct decorations){.flags = DECORATED_NO_CONTRACTION};
    default:
        return (struct decorations){};
    }
}

void merge_decorations(struct decorations *into, const struct decorations *from)
{
    into->flags |= from->flags;
#define MERGE(field) into->field = from->field ? from->field : into->field
    MERGE(set);
    MERGE(binding);
    MERGE(builtin);
    MERGE(spec_id);
    MERGE(offset);
    MERGE(array_stride);
    MERGE(matrix_stride);
    MERGE(rounding);
#undef MERGE
}

static void decorate(struct module *module, uint32_t id, struct decorations decorations)
{
    struct definition *target = definition_of(module, id);
    if (!target->decorations)
        target->decorations = NEW(module->job, struct decorations, 1);
    merge_decorations(target->decorations, &decorations);
}

static void decorate_member(struct module *module, uint32_t id, uint32_t member,
                            struct decorations decorations)
{
    struct definition *target = definition_of(module, id);
    struct member_decorations *added = NEW(module->job, struct member_decorations, 1);
    *added = (struct member_decorations){target->member_decorations, member, decorations};
    target->member_decorations = added;
}

static void index_instruction(struct module *module, struct instruction *in)
{
    bool has_result;
    bool has_type;
    SpvHasResultAndType((SpvOp)in->opcode, &has_result, &has_type);
    if (has_result) {
        in->result = word(in, has_type ? 2 : 1);
        in->result_type = has_type ? word(in, 1) : 0;
        struct definition *definition = definition_of(module, in->result);
        if (definition->instruction)
            MALFORMED(module->job, "id %u is defined twice", in->result);
        definition->instruction = in;
    }

    switch (in->opcode) {
    case SpvOpDecorate:
        decorate(module, word(in, 1), read_decoration(in, 2));
        break;
    case SpvOpMemberDecorate:
        decorate_member(module, word(in, 1), word(in, 2), read_decoration(in, 3));
        break;
    case SpvOpGroupDecorate:
        for (uint32_t i = 2; i < in->length; i++)
            decorate(module, word(in, i), *decorations_of(module, word(in, 1)));
        break;
    case SpvOpGroupMemberDecorate:
        for (uint32_t i = 2; i < in->length; i += 2)
            decorate_member(module, word(in, i), word(in, i + 1),
                            *decorations_of(module, word(in, 1)));
        break;
    default:
        break;
    }
}

static void read_header(struct module *module, const uint32_t *words, size_t word_count)
{
    struct job *job = module->job;
    if (word_count > MAX_MODULE_SIZE / sizeof *words)
        job_fail(job, HAL_ERROR_LIMIT, "a module size of %zu bytes is past the limit of %u MiB",
                 word_count * sizeof *words, MAX_MODULE_SIZE >> 20);
    if (word_count < HEADER_WORDS)
        MALFORMED(job, "the module ends within its header");
    module->words = memcpy(NEW(job, uint32_t, word_count), words, word_count * sizeof *words);
    if (module->words[0] == bswap_32(SpvMagicNumber))
        for (size_t i = 0; i < word_count; i++)
            module->words[i] = bswap_32(module->words[i]);
    if (module->words[0] != SpvMagicNumber)
        MALFORMED(job, "the magic number is 0x%08x", module->words[0]);
    module->version = module->words[1];
    module->bound = module->words[3];
    if (module->bound > MAX_ID_BOUND)
        job_fail(job, HAL_ERROR_LIMIT, "an id bound of %u is past the limit of %u", module->bound,
                 MAX_ID_BOUND);
}

struct module *module_read(struct job *job, const uint32_t *words, size_t word_count)
{
    struct module *module = NEW(job, struct module, 1);
    module->job = job;
    read_header(module, words, word_count);

    size_t count = 0;
    for (size_t at = HEADER_WORDS, length; at < word_count; at += length, count++) {
        length = module->words[at] >> SpvWordCountShift;
        if (length == 0 || length > word_count - at)
            MALFORMED(job, "the instruction at word %zu %s", at,
                      length ? "runs past the end of the module" : "has a length of 0");
    }
    module->definitions = NEW(job, struct definition, module->bound);
    module->instructions = NEW(job, struct instruction, count);
    module->end = module->instructions + count;

    uint32_t *at = module->words + HEADER_WORDS;
    FOR_EACH_INSTRUCTION(in, module) {
        *in = (struct instruction){.job = job,
                                   .words = at,
                                   .opcode = *at & SpvOpCodeMask,
                                   .length = *at >> SpvWordCountShift};
        index_instruction(module, in);
        at += in->length;
    }
    return module;
}

void write_instruction(struct text *out, const struct instruction *in)
{
    if (in->dropped)
        return;
    uint32_t first = in->length << SpvWordCountShift | in->opcode;
    text_append(out, (const char *)&first, sizeof first);
    text_append(out, (const char *)(in->words + 1), (in->length - 1) * sizeof first);
}

struct bytes module_write(const struct module *module)
{
    struct text out = {.job = module->job};
    text_append(&out, (const char *)module->words, HEADER_WORDS * sizeof(uint32_t));
    FOR_EACH_INSTRUCTION(in, module)
        write_instruction(&out, in);
    return (struct bytes){out.data, out.size};
}
