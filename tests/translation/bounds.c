/* Stray accesses: reads give zero, writes are dropped, and array indices are clamped. */
#include "harness.h"

/* Each binding is the middle third of its buffer, so a stray access would find something. */
enum { BOUND = 64, WORDS = 3 * BOUND, RESULTS = 6 };

static const uint32_t inside[] = {0, 7, 15};
static const uint32_t nearby[] = {0, 15, 16, 20, 21, 62, 63, 64, 65, 127, 128, 1000, 1 << 24};
/* Scaled to bytes, these wrap 32 bits to land in or just before the binding. */
static const uint32_t huge[] = {0x10000000, 0x10000001, 0x15555556, 0x3fffffff, 0x40000000,
                                0x40000002, 0x7fffffff, 0x80000000, 0xffffffc0, 0xffffffff};

static uint32_t word_at(uint64_t index)
{
    return index < BOUND ? 1000 + BOUND + (uint32_t)index : 0;
}

static void check_indices(struct trial *trial, const uint32_t *list, uint32_t count)
{
    uint32_t indices[16], results[16][RESULTS] = {}, words[5][WORDS], expected[2][WORDS];
    memcpy(indices, list, count * sizeof *list);
    struct launch launch = {.buffers = {{.data = indices, .size = count * sizeof *list},
                                        {.data = results, .size = sizeof results}},
                            .groups = {count}};
    for (int buffer = 0; buffer < 5; buffer++) {
        for (uint32_t i = 0; i < WORDS; i++)
            words[buffer][i] = expected[buffer % 2][i] = 1000 + i;
        launch.buffers[2 + buffer] =
            (struct launch_buffer){words[buffer], sizeof *words, {4 * BOUND, 4 * BOUND}};
    }
    if (!trial_launch(trial, &launch))
        return;

    for (trial->sample = 0; trial->sample < count; trial->sample++) {
        uint64_t i = list[trial->sample];
        const uint32_t *got = results[trial->sample];
        trial_compare(trial, "word", got[0], word_at(i));
        trial_compare(trial, "signed index", got[1], word_at(i));
        trial_compare(trial, "vector", got[2], word_at(4 * i) + word_at(4 * i + 3));
        trial_compare(trial, "member", got[3], word_at(3 * i + 3));
        trial_compare(trial, "uniform", got[4], word_at(4 * i + 1));
        trial_compare(trial, "length", got[5], BOUND);
        if (i < BOUND)
            expected[0][BOUND + i] = 1;
        for (uint64_t at = 4 * i; at < 4 * i + 4 && at < BOUND; at++)
            expected[1][BOUND + at] = 1;
    }
    for (uint32_t i = 0; i < WORDS; i++) {
        trial->sample = i;
        trial_compare(trial, "store", words[2][i], expected[0][i]);
        trial_compare(trial, "vector store", words[3][i], expected[1][i]);
        trial_compare(trial, "atomic", words[4][i], expected[0][i]);
    }
}

static void stay_inside(struct trial *trial)
{
    check_indices(trial, inside, COUNT_OF(inside));
}

static void stray_nearby(struct trial *trial)
{
    check_indices(trial, nearby, COUNT_OF(nearby));
}

static void stray_far(struct trial *trial)
{
    check_indices(trial, huge, COUNT_OF(huge));
}

BACKEND_TEST(bounds, buffers)
{
    const struct kernel_case cases[] = {
        {"bounds", .check = stay_inside, .desc.flags = HAL_PIPELINE_UNCHECKED},
        {"bounds", .check = stray_nearby},
    };
    bool exact = hal_device_get_info(device)->features & HAL_FEATURE_EXACT_BOUNDS;
    run_cases(device, cases, exact ? 2 : 1);
    if (!exact) {
        test_device_close(device);
        cr_skip_test("the device lacks exact_bounds");
    }
}

static void expect_clamped(struct trial *trial, const char *label, uint32_t index, uint32_t length)
{
    uint64_t got = trial_next(trial);
    if (index < length)
        trial_compare(trial, label, got, index);
    else if (got >= length)
        trial_fail(trial, label, "index %#x gave %#x, which is no element", index, (unsigned)got);
}

static void stray_arrays(struct trial *trial, uint32_t a, uint32_t b, uint32_t)
{
    expect_clamped(trial, "shared", b, 2);
    EXPECT_AS("shared neighbours", 10);
    expect_clamped(trial, "private", a, 3);
    expect_clamped(trial, "constant", b, 3);
    expect_clamped(trial, "function", a, 4);
    expect_clamped(trial, "vector", b, 3);
    expect_clamped(trial, "push constant", a, 4);
    /* The guards hold 13 and the array 166, less the one element that was cleared. */
    uint64_t cleared = 13 + 166 - trial_next(trial) - 40;
    if (b < 4 ? cleared != b : cleared >= 4)
        trial_fail(trial, "function store", "index %#x cleared %#x", b, (unsigned)cleared);
}

TRANSLATED_TEST(bounds, huge_indices_and_arrays)
CASES_BODY({"bounds", .check = stray_far}, {"stray_arrays", .words = stray_arrays})
