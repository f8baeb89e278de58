/* The module that a Vulkan plugin gets: one set, with bindings numbered by parameter. */
#include "spirv/module.h"

#include <string.h>

static bool is_unused_resource(const struct module *module, uint32_t id)
{
    const struct variable *variable = definition_of(module, id)->variable;
    return variable && !variable->used &&
           (decorations_of(module, id)->flags & DECORATED_BINDING ||
            variable->storage == SpvStorageClassPushConstant);
}

/* What an interface lists counts as used, and would have to be in the pipeline's layout. */
static void trim_interface(const struct module *module, struct instruction *entry_point)
{
    uint32_t kept = 3 + (uint32_t)strlen(string_at(entry_point, 3)) / 4 + 1;
    for (uint32_t i = kept; i < entry_point->length; i++)
        if (!is_unused_resource(module, entry_point->words[i]))
            entry_point->words[kept++] = entry_point->words[i];
    entry_point->length = kept;
}

static bool is_location(const struct instruction *in)
{
    return in->opcode == SpvOpDecorate &&
           (word(in, 2) == SpvDecorationDescriptorSet || word(in, 2) == SpvDecorationBinding);
}

static void write_decoration(struct text *out, uint32_t id, SpvDecoration decoration,
                             uint32_t value)
{
    uint32_t words[] = {0, id, decoration, value};
    write_instruction(out,
                      &(struct instruction){.words = words, .opcode = SpvOpDecorate, .length = 4});
}

/* All are written anew, since the old ones may have come through a decoration group. */
static void write_locations(const struct module *module, struct text *out)
{
    for (const struct variable *variable = module->variables; variable; variable = variable->next) {
        const struct decorations *old = decorations_of(module, variable->id);
        if (!variable->buffer_count && !(old->flags & DECORATED_BINDING))
            continue;
        write_decoration(out, variable->id, SpvDecorationDescriptorSet, 0);
        write_decoration(out, variable->id, SpvDecorationBinding,
                         variable->buffer_count ? variable->parameter : old->binding);
    }
}

struct bytes rebind(struct module *module, const struct compiler_reflection *reflection)
{
    /* A literal size spares the device maintenance4. */
    for (struct instruction *mode = nullptr; (mode = next_execution_mode(module, mode));) {
        if (word(mode, 2) == SpvExecutionModeLocalSizeId) {
            mode->opcode = SpvOpExecutionMode;
            mode->words[2] = SpvExecutionModeLocalSize;
            memcpy(mode->words + 3, reflection->group_size, sizeof reflection->group_size);
        }
    }

    struct text out = {.job = module->job};
    text_append(&out, (const char *)module->words, HEADER_WORDS * sizeof(uint32_t));
    bool located = false;
    FOR_EACH_INSTRUCTION(in, module) {
        if (in == module->entry_point)
            trim_interface(module, in);
        if (!is_location(in)) {
            write_instruction(&out, in);
        } else if (!located) {
            write_locations(module, &out);
            located = true;
        }
    }
    return (struct bytes){out.data, out.size};
}
