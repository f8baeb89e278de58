/* The limits on calls. They hold for every function, used or not, since the validator's time grows
 * with the square of any chain's length. */
#include "spirv/module.h"

#include "input_limits.h"

static void check_nesting(const struct module *module, uint32_t id, uint32_t nesting)
{
    if (nesting > MAX_CALL_NESTING)
        job_fail(module->job, HAL_ERROR_LIMIT, "function %u is past the call nesting limit of %u",
                 id, MAX_CALL_NESTING);
}

static const struct function *measure(const struct module *module, uint32_t id, uint32_t depth)
{
    struct function *function = definition_of(module, id)->function;
    if (!function || function->visiting)
        MALFORMED(module->job, "function %u %s", id, function ? "is recursive" : "is not defined");
    if (function->inlined_size)
        return function;
    check_nesting(module, id, depth);

    function->visiting = true;
    for (const struct instruction *in = function->first; in < function->end; in++) {
        function->inlined_size += !in->dropped;
        if (in->opcode != SpvOpFunctionCall)
            continue;
        const struct function *callee = measure(module, word(in, 3), depth + 1);
        function->inlined_size += callee->inlined_size;
        function->call_nesting = MAX(function->call_nesting, callee->call_nesting + 1);
    }
    function->visiting = false;
    check_nesting(module, id, function->call_nesting);
    if (function->inlined_size > MAX_INLINED_SIZE)
        job_fail(module->job, HAL_ERROR_LIMIT,
                 "function %u, with its calls inlined, is past the limit of %u instructions", id,
                 MAX_INLINED_SIZE);
    return function;
}

void check_calls(const struct module *module)
{
    FOR_EACH_INSTRUCTION(in, module)
        if (in->opcode == SpvOpFunction)
            measure(module, in->result, 0);
}
