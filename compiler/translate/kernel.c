/* The source as a whole: preludes, functions, and the kernel that <hal/plugin.h> describes. */
#include "translate/translate.h"
#include "translate/translator.h"
#include "translator_features.h"

#include <common_inc.h>
#include <cuda_cu.h>
#include <opencl_cl.h>
#include <portable_cl.h>
#include <ptx_inc.h>
#include <subgroups_inc.h>

static const struct dialect cuda = {
    .prelude = cuda_cu,
    .shared_float_atomics = true,
    .has_zeros = true,
    .max_static_shared = 48 << 10,
    .max_tables_size = UINT32_MAX,
};

static const struct dialect opencl = {
    .prelude = opencl_cl,
    .takes_offsets = true,
    .max_static_shared = UINT32_MAX,
    .max_tables_size = 48 << 10, /* every device has 64 KiB, and its compiler takes some */
};

static void emit_call(struct translator *t, const struct instruction *in)
{
    struct text arguments = {.job = t->job};
    for (uint32_t i = 4; i < in->length; i++)
        text_print(&arguments, ", %s", value(t, word(in, i)));
    const char *target =
        result_type(t, in)->kind == TYPE_OPAQUE ? "" : FORMAT(t, "%s = ", result(t, in));
    line(t, "%sfunction%u(HAL_ARGUMENTS%s);", target, word(in, 3), text_string(&arguments));
}

void emit_instruction(struct translator *t, const struct instruction *in)
{
    static bool (*const families[])(struct translator *, const struct instruction *) = {
        emit_memory, emit_pointer,     emit_composite,       emit_arithmetic, emit_conversion,
        emit_matrix, emit_integer_dot, emit_synchronization, emit_extended,   emit_subgroup,
    };
    if (in->opcode == SpvOpNop || in->opcode == SpvOpLine || in->opcode == SpvOpNoLine ||
        in->opcode == SpvOpUndef)
        return;
    if (in->opcode == SpvOpFunctionCall) {
        emit_call(t, in);
        return;
    }
    for (size_t i = 0; i < COUNT_OF(families); i++)
        if (families[i](t, in))
            return;
    refuse(t, FORMAT(t, "Op%s", opcode_name(in->opcode)));
}

static void start_function(struct translator *t, const struct function *function)
{
    t->function = function;
    t->declarations = t->body = (struct text){.job = t->job};
    t->temporaries = 0;
}

static void finish_function(struct translator *t, struct text *out)
{
    text_print(out, ")\n{\n%s%s}\n", text_string(&t->declarations), text_string(&t->body));
}

static void write_function(struct translator *t, const struct function *function, struct text *out)
{
    start_function(t, function);
    const struct type *type = result_type(t, function->first);
    bool returns = type->kind != TYPE_OPAQUE;
    text_print(out, "\nHAL_FUNCTION %s function%u(HAL_PARAMETERS",
               returns ? type_name(t, type) : "void", function->first->result);
    for (const struct instruction *in = function->first; in < function->end; in++) {
        if (in->opcode == SpvOpFunctionParameter) {
            text_print(out, ", %s v%u", type_name(t, result_type(t, in)), in->result);
            symbol_of(t, in->result)->declared_in = function;
        }
    }
    if (returns)
        text_print(&t->declarations, "    %s result = {0};\n", type_name(t, type));
    emit_blocks(t);
    if (returns)
        line(t, "return result;");
    finish_function(t, out);
}

/* Such a variable lives in the kernel, and every function gets a pointer to it. They are not
 * gathered in a struct, where one indexed array would keep them all out of registers. */
static bool is_passed_along(struct translator *t, const struct variable *variable)
{
    if (!variable->used || variable->buffer_count ||
        variable->storage == SpvStorageClassWorkgroup ||
        variable->storage == SpvStorageClassPushConstant)
        return false;
    if (variable->storage != SpvStorageClassPrivate && variable->storage != SpvStorageClassInput)
        refuse(t, FORMAT(t, "a variable of storage class %u", variable->storage));
    return !is_table(t, variable);
}

static void write_interface(struct translator *t, struct text *out)
{
    uint32_t buffers = t->reflection->binding_count;
    uint32_t words = (uint32_t)round_up(buffers * 4 + (uint64_t)t->reflection->push_size, 8) / 4;
    text_print(out, "\nstruct hal_constants {\n");
    if (buffers && t->dialect->takes_offsets)
        text_print(out, "    u64 offset[%u];\n", buffers);
    if (buffers)
        text_print(out, "    u32 size[%u];\n", buffers);
    if (MAX(words, 2) > buffers)
        text_print(out, "    u32 push[%u];\n", MAX(words, 2) - buffers);
    text_print(out, "};\n");

    struct text parameters = {.job = t->job};
    struct text arguments = {.job = t->job};
    text_print(&parameters, "u32 mask, const struct hal_constants *constants%s",
               t->reflection->shared_size ? ", HAL_SHARED u8 *shared" : "");
    text_print(&arguments, "mask, constants%s", t->reflection->shared_size ? ", shared" : "");
    for (uint32_t i = 0; i < buffers; i++) {
        text_print(&parameters, ", HAL_GLOBAL u8 *buffer%u", i);
        text_print(&arguments, ", buffer%u", i);
    }
    for (const struct variable *variable = t->module->variables; variable;
         variable = variable->next) {
        if (is_passed_along(t, variable)) {
            text_print(&parameters, ", %s *v%u", type_name(t, variable->type), variable->id);
            text_print(&arguments, ", v%u", variable->id);
        }
    }
    text_print(out, "#define HAL_PARAMETERS %s\n#define HAL_ARGUMENTS %s\n", parameters.data,
               arguments.data);
}

uint32_t group_invocations(const struct translator *t)
{
    const uint32_t *size = t->reflection->group_size;
    return size[0] * size[1] * size[2];
}

static void emit_invocation(struct translator *t)
{
    const uint32_t *size = t->reflection->group_size;
    for (uint32_t axis = 0; axis < 3; axis++) {
        /* The mask tells the compiler the range, which is what lets it drop most clamps. */
        uint32_t bits = size[axis] == 1 ? 0 : UINT32_MAX >> __builtin_clz(size[axis] - 1);
        line(t, "const u32 local%u = hal_local_id(%u) & %uu;", axis, axis,
             t->has_ptx || !bits ? bits : UINT32_MAX);
    }
    line(t, "const u32 local_index = (local2 * %uu + local1) * %uu + local0;", size[1], size[0]);

    uint32_t subgroup_size = t->request->subgroup_size;
    uint32_t whole = UINT32_MAX >> (32 - subgroup_size);
    uint32_t left_over = group_invocations(t) % subgroup_size;
    if (left_over)
        line(t, "const u32 mask = hal_subgroup_id(local_index) < %uu ? %#xu : %#xu;",
             group_invocations(t) / subgroup_size, whole, (1u << left_over) - 1);
    else
        line(t, "const u32 mask = %#xu;", whole);
}

static void emit_shared_memory(struct translator *t)
{
    uint32_t size = t->reflection->shared_size;
    if (size)
        text_print(&t->declarations, "    HAL_%s_SHARED(%u);\n",
                   t->reflection->dynamic_shared_size ? "DYNAMIC" : "STATIC", size);
    if (!size || !(t->reflection->features & HAL_FEATURE_SHARED_INITIALIZER))
        return;
    /* Zero is the only initializer that shared memory can have, and suits the rest of it too. */
    line(t, "hal_clear(shared, %uu, local_index, %uu);", size, group_invocations(t));
}

static void emit_bindings(struct translator *t)
{
    uint32_t count = t->reflection->binding_count;
    for (uint32_t i = 1; i < count; i++)
        line(t, "buffer%u = buffer%u ? buffer%u : buffer%u;", i, i, i, i - 1);
    for (uint32_t i = 0; i < count; i++)
        line(t, "buffer%u = hal_binding(buffer%u, given.offset[%u]);", i, i, i);
}

static void write_kernel(struct translator *t, struct text *out)
{
    static const struct function kernel;
    start_function(t, &kernel);
    const uint32_t *size = t->reflection->group_size;
    text_print(out, "\nHAL_KERNEL(%u, %u, %u) void " COMPILER_ENTRY_POINT "(", size[0], size[1],
               size[2]);
    line(t, "const struct hal_constants *constants = &given;");
    for (uint32_t i = 0; i < t->reflection->binding_count; i++)
        text_print(out, "HAL_GLOBAL u8 *buffer%u, ", i);
    if (t->dialect->takes_offsets)
        emit_bindings(t);
    text_print(out, "HAL_BY_VALUE struct hal_constants given");

    line(t, "hal_start(constants);");
    emit_invocation(t);
    emit_shared_memory(t);
    for (const struct variable *variable = t->module->variables; variable;
         variable = variable->next) {
        if (!is_passed_along(t, variable))
            continue;
        const char *name = FORMAT(t, "global%u", variable->id);
        declare_variable(t, variable, name);
        line(t, "%s *v%u = &%s;", type_name(t, variable->type), variable->id, name);
        if (variable->storage == SpvStorageClassInput)
            emit_builtin(t, variable, name);
    }
    line(t, "function%u(HAL_ARGUMENTS);", word(t->module->entry_point, 2));
    finish_function(t, out);
}

static void write_prelude(const struct translator *t, struct text *out)
{
    hal_features features = t->reflection->features;
    hal_features exact = HAL_FEATURE_DENORM_PRESERVE_F32 | HAL_FEATURE_INF_NAN_PRESERVE_F32;
    hal_features wide_atomics =
        HAL_FEATURE_ATOMIC_INT64 | HAL_FEATURE_ATOMIC_F64_ADD | HAL_FEATURE_ATOMIC_F64_MIN_MAX;
    text_print(out, "/* Translated from SPIR-V by libhal. */\n");
    if (t->request->target->cuda_arch)
        text_print(out, "#define HAL_ARCH %u\n", t->request->target->cuda_arch);
    text_print(out, "#define HAL_SUBGROUP_SIZE %uu\n", t->request->subgroup_size);
    text_print(out, "#define HAL_ROW_LENGTH %uu\n", t->reflection->group_size[0]);
    text_print(out, "#define HAL_F64 %d\n", !!(features & HAL_FEATURE_F64));
    text_print(out, "#define HAL_ATOMIC_INT64 %d\n", !!(features & wide_atomics));
    text_print(out, "#define HAL_FAST_MATH %d\n\n", !(features & exact));
    text_print(
        out, "%s%s%s%s\n", t->dialect->prelude, t->has_ptx ? ptx_inc : portable_cl, common_inc,
        features & HAL_FEATURE_SUBGROUP_BASIC || t->has_subgroup_operations ? subgroups_inc : "");
}

static void survey(struct translator *t)
{
    FOR_EACH_INSTRUCTION(in, t->module) {
        uint32_t at = in->opcode == SpvOpDecorate ? 2 : in->opcode == SpvOpMemberDecorate ? 3 : 0;
        t->has_volatile_buffers |=
            at && (word(in, at) == SpvDecorationCoherent || word(in, at) == SpvDecorationVolatile);
    }
    for (const struct variable *variable = t->module->variables; variable;
         variable = variable->next)
        t->has_shared_blocks |= variable->used && variable->storage == SpvStorageClassWorkgroup &&
                                variable->type->decorations.flags & DECORATED_BLOCK;
}

struct bytes translate(const struct module *module, const struct compiler_request *request,
                       struct compiler_reflection *reflection)
{
    struct job *job = module->job;
    struct translator *t = NEW(job, struct translator, 1);
    *t = (struct translator){
        .job = job,
        .module = module,
        .request = request,
        .reflection = reflection,
        .dialect = request->format == COMPILER_CUDA ? &cuda : &opencl,
        .symbols = NEW(job, struct symbol, module->bound),
        .definitions = {.job = job},
        .has_ptx = request->format == COMPILER_CUDA || request->target->cuda_arch,
        .checked = !request->unchecked,
    };
    uint32_t subgroup_size = request->subgroup_size;
    if (t->has_ptx ? subgroup_size != 32 : subgroup_size - 1 >= TRANSLATOR_MAX_SUBGROUP_SIZE)
        refuse(t, FORMAT(t, "a subgroup size of %u", subgroup_size));
    if (reflection->shared_size > t->dialect->max_static_shared)
        reflection->dynamic_shared_size = reflection->shared_size;
    survey(t);
    plan_functions(t);

    struct text code = {.job = job};
    write_interface(t, &code);
    for (const struct function *function = module->used_functions; function;
         function = function->next_used)
        write_function(t, function, &code);
    write_kernel(t, &code);

    struct text source = {.job = job};
    write_prelude(t, &source);
    text_append(&source, text_string(&t->definitions), t->definitions.size);
    text_append(&source, code.data, code.size);
    return (struct bytes){source.data, source.size};
}
