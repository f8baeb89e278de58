/* What the core must know about an entry point, and where its variables go. */
#include "spirv/module.h"

#include "input_limits.h"

#include <string.h>

void choose_entry_point(struct module *module, const char *name)
{
    struct text names = {.job = module->job};
    const struct instruction *last = nullptr;
    uint32_t count = 0;
    FOR_EACH_INSTRUCTION(in, module) {
        if (in->opcode != SpvOpEntryPoint || word(in, 1) != SpvExecutionModelGLCompute)
            continue;
        if (strcmp(string_at(in, 3), name ? name : "main") == 0)
            module->entry_point = in;
        text_print(&names, "%s\"%s\"", count++ ? ", " : "", string_at(in, 3));
        last = in;
    }
    if (count == 0)
        job_fail(module->job, HAL_ERROR_COMPILE, "the module has no compute entry point");
    if (!name && count == 1)
        module->entry_point = last;
    if (!module->entry_point)
        job_fail(module->job, HAL_ERROR_INVALID_ARGUMENT,
                 "the module has no entry point \"%s\"; it has %s", name ? name : "main",
                 names.data);
}

struct instruction *next_execution_mode(const struct module *module, struct instruction *previous)
{
    for (struct instruction *in = previous ? previous + 1 : module->instructions;
         in < module->end && in->opcode != SpvOpFunction; in++)
        if ((in->opcode == SpvOpExecutionMode || in->opcode == SpvOpExecutionModeId) &&
            !in->dropped && word(in, 1) == word(module->entry_point, 2))
            return in;
    return nullptr;
}

/* Each float control has three consecutive bits: f16, f32 and f64. */
static hal_features float_control(const struct instruction *mode, hal_features for_f16)
{
    return for_f16 << (word(mode, 3) == 64 ? 2 : word(mode, 3) == 32);
}

static hal_features mode_features(const struct instruction *mode)
{
    switch (word(mode, 2)) {
    case SpvExecutionModeDenormPreserve:
        return float_control(mode, HAL_FEATURE_DENORM_PRESERVE_F16);
    case SpvExecutionModeDenormFlushToZero:
        return float_control(mode, HAL_FEATURE_DENORM_FLUSH_F16);
    case SpvExecutionModeSignedZeroInfNanPreserve:
        return float_control(mode, HAL_FEATURE_INF_NAN_PRESERVE_F16);
    case SpvExecutionModeRoundingModeRTE:
        return float_control(mode, HAL_FEATURE_ROUND_EVEN_F16);
    case SpvExecutionModeRoundingModeRTZ:
        return float_control(mode, HAL_FEATURE_ROUND_ZERO_F16);
    case SpvExecutionModeSubgroupUniformControlFlowKHR:
        return HAL_FEATURE_SUBGROUP_UNIFORM_CONTROL_FLOW;
    default:
        return 0;
    }
}

static void reflect_modes(const struct module *module, struct compiler_reflection *reflection)
{
    uint32_t *size = reflection->group_size;
    for (struct instruction *mode = nullptr; (mode = next_execution_mode(module, mode));) {
        reflection->features |= mode_features(mode);
        for (uint32_t i = 0; i < 3; i++) {
            if (word(mode, 2) == SpvExecutionModeLocalSize)
                size[i] = word(mode, 3 + i);
            else if (word(mode, 2) == SpvExecutionModeLocalSizeId)
                size[i] = (uint32_t)constant_value(module, word(mode, 3 + i));
        }
    }
    /* A constant that is decorated as the group size wins over the modes. */
    FOR_EACH_INSTRUCTION(in, module) {
        const struct constant *constant = module->definitions[in->result].constant;
        if (constant && decorations_of(module, in->result)->builtin == SpvBuiltInWorkgroupSize)
            for (uint32_t i = 0; i < 3; i++)
                size[i] = (uint32_t)constant_element(constant, i)->bits;
    }
    if (!size[0] || !size[1] || !size[2])
        job_fail(module->job, HAL_ERROR_COMPILE, "the kernel's group size is %u x %u x %u", size[0],
                 size[1], size[2]);
}

static int compare_locations(hal_binding a, hal_binding b)
{
    if (a.set != b.set)
        return a.set < b.set ? -1 : 1;
    if (a.binding != b.binding)
        return a.binding < b.binding ? -1 : 1;
    return (a.element > b.element) - (a.element < b.element);
}

/* Where the location is, or belongs. */
static uint32_t find_binding(const struct compiler_reflection *reflection, hal_binding location)
{
    uint32_t at = 0;
    while (at < reflection->binding_count &&
           compare_locations(reflection->bindings[at].location, location) < 0)
        at++;
    return at;
}

static void add_binding(const struct module *module, struct compiler_reflection *reflection,
                        struct compiler_binding added)
{
    uint32_t at = find_binding(reflection, added.location);
    struct compiler_binding *binding = &reflection->bindings[at];
    if (at < reflection->binding_count && !compare_locations(binding->location, added.location)) {
        if (binding->uniform != added.uniform)
            job_fail(module->job, HAL_ERROR_COMPILE,
                     "binding %u of set %u is used both as a uniform and as a storage buffer",
                     added.location.binding, added.location.set);
        binding->access |= added.access;
        return;
    }
    if (reflection->binding_count == HAL_MAX_SLOTS)
        job_fail(module->job, HAL_ERROR_LIMIT,
                 "the kernel's buffers are past the limit of %d (HAL_MAX_SLOTS)", HAL_MAX_SLOTS);
    memmove(binding + 1, binding, (reflection->binding_count++ - at) * sizeof *binding);
    *binding = added;
}

static hal_binding location_of(const struct module *module, const struct variable *variable,
                               uint32_t element)
{
    const struct decorations *decorations = decorations_of(module, variable->id);
    return (hal_binding){decorations->set, decorations->binding, element};
}

static void reflect_buffer(const struct module *module, struct variable *variable,
                           struct compiler_reflection *reflection)
{
    bool is_array = variable->type->kind == TYPE_ARRAY;
    const struct type *block = is_array ? variable->type->element : variable->type;
    variable->buffer_count = is_array ? variable->type->count : 1;
    if (variable->buffer_count == 0 || block->kind != TYPE_STRUCT)
        job_fail(module->job, HAL_ERROR_UNSUPPORTED,
                 "binding %u is an array of buffers without one fixed length "
                 "(RuntimeDescriptorArray), which is not supported",
                 location_of(module, variable, 0).binding);
    bool uniform = variable->storage == SpvStorageClassUniform &&
                   !(block->decorations.flags & DECORATED_BUFFER_BLOCK);
    hal_access access = uniform || !variable->access ? HAL_ACCESS_READ : variable->access;
    for (uint32_t i = 0; i < variable->buffer_count; i++)
        add_binding(module, reflection,
                    (struct compiler_binding){location_of(module, variable, i), access, uniform});
}

static void reflect_variable(const struct module *module, struct variable *variable,
                             struct compiler_reflection *reflection)
{
    switch (variable->storage) {
    case SpvStorageClassUniform:
    case SpvStorageClassStorageBuffer:
        reflect_buffer(module, variable, reflection);
        break;
    case SpvStorageClassPushConstant:
        if (variable->type->explicit_size > HAL_MAX_PUSH_SIZE)
            job_fail(module->job, HAL_ERROR_LIMIT,
                     "the kernel's push bytes are past every max_push_size, and past the limit of "
                     "%d (HAL_MAX_PUSH_SIZE)",
                     HAL_MAX_PUSH_SIZE);
        reflection->push_size = (uint32_t)variable->type->explicit_size;
        break;
    case SpvStorageClassUniformConstant:
        reflection->features |= HAL_FEATURE_IMAGES;
        break;
    case SpvStorageClassWorkgroup:
        if (variable->initializer)
            reflection->features |= HAL_FEATURE_SHARED_INITIALIZER;
        break;
    default:
        break;
    }
}

/* Variables start at multiples of 16, for wide accesses. Those whose size would leave a gap come
 * last, and the small ones among them are packed. */
static uint32_t place_shared_variables(const struct module *module)
{
    uint64_t end = 0;
    for (int ragged = 0; ragged < 2; ragged++) {
        for (struct variable *variable = module->variables; variable; variable = variable->next) {
            const struct type *type = variable->type;
            if (!variable->used || variable->storage != SpvStorageClassWorkgroup ||
                (type->natural_size % 16 != 0) != ragged)
                continue;
            if (type->decorations.flags & DECORATED_BLOCK) { /* these all overlap */
                end = MAX(end, type->explicit_size);
            } else {
                end = round_up(end, type->natural_size < 16 ? type->natural_alignment : 16);
                variable->shared_offset = (uint32_t)end;
                end += type->natural_size;
            }
            if (end > MAX_SHARED_SIZE)
                job_fail(module->job, HAL_ERROR_LIMIT,
                         "the kernel's shared memory is past every max_shared_size, and past the "
                         "compiler's limit of %u MiB",
                         MAX_SHARED_SIZE >> 20);
        }
    }
    return (uint32_t)end;
}

static void check_definition(const struct module *module, const struct instruction *in)
{
    const struct variable *variable = module->definitions[in->result].variable;
    if (in->opcode == SpvOpVariable && variable && variable->used &&
        (variable->storage == SpvStorageClassPrivate ||
         variable->storage == SpvStorageClassFunction) &&
        variable->type->natural_size > MAX_PRIVATE_SIZE)
        job_fail(module->job, HAL_ERROR_LIMIT,
                 "a private variable of %llu bytes is past the limit of %u KiB",
                 (unsigned long long)variable->type->natural_size, MAX_PRIVATE_SIZE >> 10);
    /* Missing a buffer would hide its hazards. */
    if (in->opcode == SpvOpDecorate && word(in, 2) == SpvDecorationBinding &&
        !definition_of(module, word(in, 1))->instruction)
        job_fail(module->job, HAL_ERROR_UNSUPPORTED,
                 "binding %u is declared by an instruction that is not supported", word(in, 3));
}

void reflect(struct module *module, struct compiler_reflection *reflection)
{
    FOR_EACH_INSTRUCTION(in, module)
        check_definition(module, in);
    reflect_modes(module, reflection);
    for (struct variable *variable = module->variables; variable; variable = variable->next)
        if (variable->used)
            reflect_variable(module, variable, reflection);
    for (struct variable *variable = module->variables; variable; variable = variable->next)
        if (variable->buffer_count)
            variable->parameter = find_binding(reflection, location_of(module, variable, 0));
    reflection->shared_size = place_shared_variables(module);
}
