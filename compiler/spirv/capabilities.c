/* The features that a module's capabilities ask for. */
#include "spirv/module.h"

#define BASIC HAL_FEATURE_SUBGROUP_BASIC

/* A capability with no feature needs nothing, or nothing until an execution mode or a variable
 * uses it. */
static const struct {
    uint32_t capability;
    hal_features features;
} known[] = {
    {SpvCapabilityMatrix, 0},
    {SpvCapabilityShader, 0},
    {SpvCapabilityDeviceGroup, 0},
    {SpvCapabilityUniformDecoration, 0},
    {SpvCapabilityDerivativeControl, 0},
    {SpvCapabilityUniformBufferArrayDynamicIndexing, 0},
    {SpvCapabilityStorageBufferArrayDynamicIndexing, 0},
    {SpvCapabilityUniformBufferArrayNonUniformIndexing, 0},
    {SpvCapabilityStorageBufferArrayNonUniformIndexing, 0},
    {SpvCapabilityShaderNonUniform, 0},
    {SpvCapabilityRuntimeDescriptorArray, 0},
    {SpvCapabilityDenormPreserve, 0},
    {SpvCapabilityDenormFlushToZero, 0},
    {SpvCapabilitySignedZeroInfNanPreserve, 0},
    {SpvCapabilityRoundingModeRTE, 0},
    {SpvCapabilityRoundingModeRTZ, 0},
    {SpvCapabilitySampled1D, 0},
    {SpvCapabilityImage1D, 0},
    {SpvCapabilitySampledBuffer, 0},
    {SpvCapabilityImageBuffer, 0},
    {SpvCapabilityImageQuery, 0},
    {SpvCapabilityStorageImageExtendedFormats, 0},

    {SpvCapabilityFloat16, HAL_FEATURE_F16},
    {SpvCapabilityFloat64, HAL_FEATURE_F64},
    {SpvCapabilityInt8, HAL_FEATURE_INT8},
    {SpvCapabilityInt16, HAL_FEATURE_INT16},
    {SpvCapabilityInt64, HAL_FEATURE_INT64},
    {SpvCapabilityStorageBuffer8BitAccess, HAL_FEATURE_STORAGE_8BIT},
    {SpvCapabilityUniformAndStorageBuffer8BitAccess, HAL_FEATURE_STORAGE_8BIT},
    {SpvCapabilityStoragePushConstant8, HAL_FEATURE_STORAGE_8BIT},
    {SpvCapabilityStorageBuffer16BitAccess, HAL_FEATURE_STORAGE_16BIT},
    {SpvCapabilityUniformAndStorageBuffer16BitAccess, HAL_FEATURE_STORAGE_16BIT},
    {SpvCapabilityStoragePushConstant16, HAL_FEATURE_STORAGE_16BIT},

    {SpvCapabilityInt64Atomics, HAL_FEATURE_INT64 | HAL_FEATURE_ATOMIC_INT64},
    {SpvCapabilityAtomicFloat16AddEXT, HAL_FEATURE_ATOMIC_F16_ADD},
    {SpvCapabilityAtomicFloat32AddEXT, HAL_FEATURE_ATOMIC_F32_ADD},
    {SpvCapabilityAtomicFloat64AddEXT, HAL_FEATURE_ATOMIC_F64_ADD},
    {SpvCapabilityAtomicFloat16MinMaxEXT, HAL_FEATURE_ATOMIC_F16_MIN_MAX},
    {SpvCapabilityAtomicFloat32MinMaxEXT, HAL_FEATURE_ATOMIC_F32_MIN_MAX},
    {SpvCapabilityAtomicFloat64MinMaxEXT, HAL_FEATURE_ATOMIC_F64_MIN_MAX},

    {SpvCapabilityGroupNonUniform, BASIC},
    {SpvCapabilityGroupNonUniformVote, BASIC | HAL_FEATURE_SUBGROUP_VOTE},
    {SpvCapabilityGroupNonUniformArithmetic, BASIC | HAL_FEATURE_SUBGROUP_ARITHMETIC},
    {SpvCapabilityGroupNonUniformBallot, BASIC | HAL_FEATURE_SUBGROUP_BALLOT},
    {SpvCapabilityGroupNonUniformShuffle, BASIC | HAL_FEATURE_SUBGROUP_SHUFFLE},
    {SpvCapabilityGroupNonUniformShuffleRelative, BASIC | HAL_FEATURE_SUBGROUP_SHUFFLE_RELATIVE},
    {SpvCapabilityGroupNonUniformClustered, BASIC | HAL_FEATURE_SUBGROUP_CLUSTERED},
    {SpvCapabilityGroupNonUniformQuad, BASIC | HAL_FEATURE_SUBGROUP_QUAD},
    {SpvCapabilitySubgroupVoteKHR, BASIC | HAL_FEATURE_SUBGROUP_VOTE},
    {SpvCapabilitySubgroupBallotKHR, BASIC | HAL_FEATURE_SUBGROUP_BALLOT},

    {SpvCapabilityDotProduct, HAL_FEATURE_INTEGER_DOT_PRODUCT},
    {SpvCapabilityDotProductInputAll, HAL_FEATURE_INTEGER_DOT_PRODUCT},
    {SpvCapabilityDotProductInput4x8Bit, HAL_FEATURE_INTEGER_DOT_PRODUCT | HAL_FEATURE_INT8},
    {SpvCapabilityDotProductInput4x8BitPacked, HAL_FEATURE_INTEGER_DOT_PRODUCT},
    {SpvCapabilityVulkanMemoryModel, HAL_FEATURE_MEMORY_MODEL},
    {SpvCapabilityVulkanMemoryModelDeviceScope, HAL_FEATURE_MEMORY_MODEL},
    {SpvCapabilityVariablePointers, HAL_FEATURE_VARIABLE_POINTERS},
    {SpvCapabilityVariablePointersStorageBuffer, HAL_FEATURE_VARIABLE_POINTERS},
    {SpvCapabilityWorkgroupMemoryExplicitLayoutKHR, HAL_FEATURE_SHARED_LAYOUT},
    {SpvCapabilityWorkgroupMemoryExplicitLayout8BitAccessKHR, HAL_FEATURE_SHARED_LAYOUT},
    {SpvCapabilityWorkgroupMemoryExplicitLayout16BitAccessKHR, HAL_FEATURE_SHARED_LAYOUT},

    {SpvCapabilityStorageImageReadWithoutFormat, HAL_FEATURE_IMAGES},
    {SpvCapabilityStorageImageWriteWithoutFormat, HAL_FEATURE_IMAGES},
    {SpvCapabilityStorageImageMultisample, HAL_FEATURE_IMAGES},
    {SpvCapabilityImageCubeArray, HAL_FEATURE_IMAGES},
    {SpvCapabilitySampledCubeArray, HAL_FEATURE_IMAGES},
    {SpvCapabilityImageGatherExtended, HAL_FEATURE_IMAGES},
    {SpvCapabilityCooperativeMatrixNV, HAL_FEATURE_COOPERATIVE_MATRIX},
    {SpvCapabilityPhysicalStorageBufferAddresses, HAL_FEATURE_DEVICE_ADDRESS},
};

/* Newer than the oldest SPIRV-Tools that libhal builds with, which cannot name them. */
static const struct {
    uint32_t capability;
    const char *name;
    hal_features features;
} recent[] = {
    {4212, "Float8EXT", 0},
    {4473, "UntypedPointersKHR", 0},
    {5087, "QuadControlKHR", HAL_FEATURE_SUBGROUP_QUAD},
    {5116, "BFloat16TypeKHR", 0},
    {5117, "BFloat16DotProductKHR", 0},
    {6022, "CooperativeMatrixKHR", HAL_FEATURE_COOPERATIVE_MATRIX},
    {6024, "ReplicatedCompositesEXT", 0},
    {6029, "FloatControls2", 0},
};

/* An unknown capability comes with an extension, whose name says more than its number. */
static const char *describe_unknown(const struct module *module, uint32_t capability)
{
    struct text text = {.job = module->job};
    text_print(&text, "number %u", capability);
    const char *separator = ", of ";
    FOR_EACH_INSTRUCTION(in, module) {
        if (in->opcode == SpvOpExtension) {
            text_print(&text, "%s%s", separator, string_at(in, 1));
            separator = " or ";
        }
    }
    return text.data;
}

static void add_capability(const struct module *module, enum compiler_format format,
                           uint32_t capability, struct capabilities *found)
{
    for (size_t i = 0; i < COUNT_OF(known); i++) {
        if (known[i].capability == capability) {
            found->features |= known[i].features;
            return;
        }
    }
    const char *name = capability_name(module->job, capability);
    bool driver_decides = !name;
    found->too_new |= !name;
    for (size_t i = 0; i < COUNT_OF(recent); i++) {
        if (recent[i].capability == capability) {
            found->features |= recent[i].features;
            name = recent[i].name;
            driver_decides = true;
        }
    }
    if (!found->refused && !(driver_decides && format == COMPILER_SPIRV))
        found->refused = name ? name : describe_unknown(module, capability);
}

struct capabilities read_capabilities(const struct module *module, enum compiler_format format)
{
    struct capabilities found = {};
    FOR_EACH_INSTRUCTION(in, module) {
        if (in->opcode == SpvOpCapability)
            add_capability(module, format, word(in, 1), &found);
        else if (in->opcode == SpvOpExecutionMode && !in->dropped)
            found.too_new |= word(in, 2) == MODE_MAXIMALLY_RECONVERGES;
    }
    return found;
}
