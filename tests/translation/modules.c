/* Whole modules: versions, built-ins, entry points, names, and what must be refused. */
#include "harness.h"

#include <spirv/unified1/spirv.h>
#include <stdlib.h>

static void builtins(struct trial *trial)
{
    enum { INVOCATIONS = (5 * 2) * (3 * 3) * (2 * 2), SALT = 77 };
    static const uint32_t size[] = {5, 3, 2}, groups[] = {2, 3, 2};
    static const hal_constant constants[] = {{.id = 0, .value.u32 = 5}, {.id = 1, .value.u32 = 3}};
    uint32_t records[INVOCATIONS][5][4] = {}, settings[4] = {SALT};
    trial->desc.constants = constants;
    trial->desc.constant_count = COUNT_OF(constants);
    struct launch launch = {.buffers = {{.data = records, .size = sizeof records},
                                        {.data = settings, .size = sizeof settings}}};
    memcpy(launch.groups, groups, sizeof groups);
    if (!trial_launch(trial, &launch))
        return;

    for (trial->sample = 0; trial->sample < INVOCATIONS; trial->sample++) {
        uint32_t (*record)[4] = records[trial->sample];
        uint32_t rest = trial->sample, index = 0, stride = 1;
        for (int axis = 0; axis < 3; axis++) {
            uint32_t at = rest % (size[axis] * groups[axis]);
            rest /= size[axis] * groups[axis];
            index += at % size[axis] * stride;
            stride *= size[axis];
            trial_compare(trial, "GlobalInvocationId", record[0][axis], at);
            trial_compare(trial, "LocalInvocationId", record[1][axis], at % size[axis]);
            trial_compare(trial, "WorkgroupId", record[2][axis], at / size[axis]);
            trial_compare(trial, "NumWorkgroups", record[3][axis], groups[axis]);
            trial_compare(trial, "WorkgroupSize", record[4][axis], size[axis]);
            trial_compare(trial, "reflected size", trial->info.group_size[axis], size[axis]);
        }
        trial_compare(trial, "uniform", record[0][3], SALT);
        trial_compare(trial, "LocalInvocationIndex", record[1][3], index);
        trial_compare(trial, "ArrayLength", record[2][3], INVOCATIONS);
    }
}

#define VERSION(minor) {"builtins_1_" #minor, .check = builtins}

KERNEL_TEST(modules, builtins_in_every_version, VERSION(0), VERSION(1), VERSION(2), VERSION(3),
            VERSION(4), VERSION(5), VERSION(6))

static void sum(struct trial *trial, uint32_t a, uint32_t b, uint32_t)
{
    EXPECT(a + b);
    trial_compare(trial, "slots used", trial->info.slot_count, 2);
}

static void other_entry(struct trial *trial, uint32_t, uint32_t, uint32_t)
{
    EXPECT(pattern_word(3));
    trial_compare(trial, "access to the inputs", trial->info.access[0], HAL_ACCESS_NONE);
}

KERNEL_TEST(modules, entry_points_and_names, {"entry_points", .words = sum},
            {"entry_points", .words = other_entry, .desc.entry = "other"},
            {"hostile_names", .words = sum},
            {"hostile_names", .words = sum, .desc.entry = "m(){} */ \" #error entry \\"})

BACKEND_TEST(modules, refusals_name_their_cause)
{
    static const struct {
        const char *kernel;
        hal_features lacking;
    } cases[] = {
        {"refused/STORAGE_IMAGE", HAL_FEATURE_IMAGES},
        {"refused/SAMPLED_IMAGE", HAL_FEATURE_IMAGES},
        {"refused/TEXEL_BUFFER", HAL_FEATURE_IMAGES},
        {"refused/COOPERATIVE_MATRIX", HAL_FEATURE_COOPERATIVE_MATRIX},
        {"refused/DEVICE_ADDRESS", HAL_FEATURE_DEVICE_ADDRESS},
    };
    hal_pipeline *pipeline = nullptr;
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        hal_pipeline_desc desc = {.path = module_path(cases[i].kernel), .label = "a kernel"};
        ASSERT_REFUSED(hal_pipeline_create(device, &desc, &pipeline), HAL_ERROR_UNSUPPORTED,
                       hal_feature_name(cases[i].lacking));
    }

    hal_pipeline_desc desc = {.path = module_path("entry_points"), .entry = "absent"};
    cr_assert(hal_pipeline_create(device, &desc, &pipeline) != HAL_OK);
    cr_assert(strstr(hal_last_error(), "absent"), "%s", hal_last_error());

    const hal_limits *limits = &hal_device_get_info(device)->limits;
    desc = (hal_pipeline_desc){.path = module_path("subgroups_BASIC"),
                               .label = "a kernel",
                               .subgroup_size = 2 * limits->max_subgroup_size};
    ASSERT_REFUSED(hal_pipeline_create(device, &desc, &pipeline), HAL_ERROR_UNSUPPORTED,
                   "subgroup");
}

/* Changes the module's first `from` instruction into `to`, whose types are others. */
static void expect_mistyped(const char *kernel, SpvOp from, SpvOp to)
{
    enum { HEADER_WORDS = 5 };
    hal_code *code = nullptr, *refused = nullptr;
    ASSERT_OK(hal_compile(&(hal_pipeline_desc){.path = module_path(kernel)}, HAL_FORMAT_SPIRV,
                          nullptr, &code));
    uint32_t *words = malloc(code->size);
    cr_assert(words);
    memcpy(words, code->data, code->size);
    size_t at = HEADER_WORDS;
    while (at < code->size / 4 && (words[at] & SpvOpCodeMask) != from)
        at += words[at] >> SpvWordCountShift;
    cr_assert(at < code->size / 4, "%s lacks opcode %d", kernel, from);
    words[at] ^= from ^ to;

    const hal_pipeline_desc desc = {.code = words, .code_size = code->size};
    ASSERT_REFUSED(hal_compile(&desc, HAL_FORMAT_SPIRV, nullptr, &refused), HAL_ERROR_COMPILE,
                   "invalid SPIR-V");
    free(words);
    hal_code_release(code);
}

Test(modules, mistyped_operations_are_refused, .init = test_isolate)
{
    expect_mistyped("subgroups_ARITHMETIC", SpvOpGroupNonUniformFAdd, SpvOpGroupNonUniformSMax);
    expect_mistyped("subgroups_ARITHMETIC", SpvOpGroupNonUniformIAdd, SpvOpGroupNonUniformFMin);
    expect_mistyped("subgroups_ARITHMETIC", SpvOpGroupNonUniformIAdd,
                    SpvOpGroupNonUniformLogicalOr);
    expect_mistyped("subgroups_BALLOT", SpvOpGroupNonUniformBallot,
                    SpvOpGroupNonUniformBroadcastFirst);
    expect_mistyped("subgroups_BALLOT", SpvOpGroupNonUniformBroadcastFirst,
                    SpvOpGroupNonUniformInverseBallot);
    expect_mistyped("dot_products", SpvOpShiftRightLogical, SpvOpUDot);
}
