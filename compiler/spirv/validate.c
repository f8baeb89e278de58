/* What SPIRV-Tools is asked. Its header defines a constant, so only one file can include it. */
#include "spirv/module.h"

#include "input_limits.h"

#include <spirv-tools/libspirv.h>
#include <string.h>

static void release_context(void *context)
{
    spvContextDestroy(context);
}

static void release_options(void *options)
{
    spvValidatorOptionsDestroy(options);
}

static void release_diagnostic(void *diagnostic)
{
    spvDiagnosticDestroy(diagnostic);
}

static void release_text(void *text)
{
    spvTextDestroy(text);
}

static spv_context create_context(struct job *job)
{
    return job_own(job, spvContextCreate(SPV_ENV_VULKAN_1_3), release_context);
}

void fail_for_control_nesting(struct job *job)
{
    job_fail(job, HAL_ERROR_LIMIT, "the kernel is past the control flow nesting limit of %u",
             MAX_CONTROL_NESTING);
}

/* The validator's complaint, or NULL. */
static const char *find_fault(struct job *job, struct bytes code, bool scalar_layout)
{
    spv_validator_options options = job_own(job, spvValidatorOptionsCreate(), release_options);
    spvValidatorOptionsSetAllowLocalSizeId(options, true);
    spvValidatorOptionsSetUniformBufferStandardLayout(options, true);
    spvValidatorOptionsSetScalarBlockLayout(options, scalar_layout);
    spvValidatorOptionsSetWorkgroupScalarBlockLayout(options, scalar_layout);
    spvValidatorOptionsSetFriendlyNames(options, false);
    /* Its later checks take time in the cube of the depth. */
    spvValidatorOptionsSetUniversalLimit(
        options, spv_validator_limit_max_control_flow_nesting_depth, MAX_CONTROL_NESTING);
    spv_const_binary_t binary = {code.data, code.size / sizeof(uint32_t)};
    spv_diagnostic diagnostic = nullptr;
    spv_result_t result =
        spvValidateWithOptions(create_context(job), options, &binary, &diagnostic);
    if (diagnostic)
        job_own(job, diagnostic, release_diagnostic);
    if (result == SPV_SUCCESS)
        return nullptr;
    if (diagnostic && strstr(diagnostic->error, "Control Flow nesting depth"))
        fail_for_control_nesting(job);
    return diagnostic ? diagnostic->error : "the validator gave no reason";
}

hal_features validate(const struct module *module)
{
    struct bytes code = module_write(module);
    if (!find_fault(module->job, code, false))
        return 0;
    /* No capability declares the scalar layout: a module needs it if it is valid only with it. */
    const char *fault = find_fault(module->job, code, true);
    if (!fault)
        return HAL_FEATURE_SCALAR_LAYOUT;
    size_t size = strlen(fault);
    while (size > 0 && fault[size - 1] == '\n')
        size--;
    MALFORMED(module->job, "%.*s", (int)size, fault);
}

const char *capability_name(struct job *job, uint32_t capability)
{
    const uint32_t words[] = {
        SpvMagicNumber, 0x10600, 0, 1, 0, 2 << SpvWordCountShift | SpvOpCapability, capability};
    spv_text text = nullptr;
    if (spvBinaryToText(create_context(job), words, COUNT_OF(words),
                        SPV_BINARY_TO_TEXT_OPTION_NO_HEADER, &text, nullptr) != SPV_SUCCESS)
        return nullptr;
    job_own(job, text, release_text);
    const char *name = text->str + strlen("OpCapability ");
    return job_format(job, "%.*s", (int)strcspn(name, "\n"), name);
}

const char *opcode_name(uint32_t opcode)
{
    return spvOpcodeString(opcode);
}
