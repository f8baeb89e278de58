/* Translations that are easy to get wrong, each reduced to a small kernel. */
#include "harness.h"

static void load_after_barrier(struct trial *trial, uint32_t a, uint32_t, uint32_t)
{
    EXPECT_AS("before the barrier", 0);
    EXPECT_AS("after the barrier", 7 + a);
}

static void prefetch(struct trial *trial, uint32_t a, uint32_t b, uint32_t)
{
    uint32_t neighbour = trial->sample ^ 1;
    uint32_t first = (uint32_t)trial_operand(trial, 0, neighbour);
    uint32_t second = first % 2 ? (uint32_t)trial_operand(trial, 1, neighbour) : first;
    EXPECT_AS("the neighbour's operands", 3 * first + second);
    uint64_t last = trial_next(trial);
    if (hal_device_get_info(trial->device)->features & HAL_FEATURE_EXACT_BOUNDS)
        trial_compare(trial, "the last load", last, a % 2 == 0 ? a : b % 2 == 0 ? b : 0);
}

KERNEL_TEST(regressions, kernels, {"load_after_barrier", .words = load_after_barrier},
            {"prefetch", .words = prefetch})

static bool pins_loads(const char *kernel, uint32_t flags)
{
    hal_device_info nvidia = {.features = UINT64_MAX, .limits.subgroup_size = 32, .cuda_arch = 90};
    hal_code *code = nullptr;
    ASSERT_OK(hal_compile(&(hal_pipeline_desc){.path = module_path(kernel), .flags = flags},
                          HAL_FORMAT_OPENCL, &nvidia, &code));
    bool pinned = strstr(code->data, "hal_pin();");
    hal_code_release(code);
    return pinned;
}

Test(regressions, only_checked_prefetches_are_pinned)
{
    cr_assert(pins_loads("prefetch", 0) && pins_loads("prefetch.opt", 0));
    cr_assert(!pins_loads("prefetch", HAL_PIPELINE_UNCHECKED));
    cr_assert(!pins_loads("load_after_barrier", 0) && !pins_loads("flow", 0));
}

static bool keeps_unroll_hint(unsigned trips)
{
    hal_pipeline_desc desc = {
        .code = test_format("#version 450\n#extension GL_EXT_control_flow_attributes : require\n"
                            "layout(binding = 0) buffer Data { uint data[]; };\n"
                            "void step(uint i) { data[i] += data[i + 1] * data[i + 2]; }\n"
                            "void main() { [[unroll]] for (uint i = 0; i < %u; i += 2) step(i); }",
                            2 * trips)};
    hal_code *code = nullptr;
    ASSERT_OK(hal_compile(&desc, HAL_FORMAT_CUDA, nullptr, &code));
    bool kept = strstr(code->data, "#pragma unroll\n");
    hal_code_release(code);
    return kept;
}

/* NVRTC takes tens of seconds over a long loop that it is told to unroll. */
Test(regressions, long_loops_are_not_unrolled)
{
    cr_assert(keeps_unroll_hint(8) && keeps_unroll_hint(128));
    cr_assert(!keeps_unroll_hint(4096));
}
