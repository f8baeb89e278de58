/* Random kernels against their CPU evaluation. HAL_TEST_SEED is the first of the seeds that are
 * compiled at run time, and HAL_TEST_SEEDS is how many there are. */
#include "harness.h"
#include "random_kernel.h"

#include <stdlib.h>

static void compare(struct trial *trial, const struct random_kernel *kernel)
{
    uint32_t got[RANDOM_LANES][RANDOM_VARIABLES], expected[RANDOM_LANES][RANDOM_VARIABLES];
    for (uint32_t lane = 0; lane < RANDOM_LANES; lane++)
        for (uint32_t i = 0; i < RANDOM_VARIABLES; i++)
            got[lane][i] = expected[lane][i] = (uint32_t)scramble(lane * RANDOM_VARIABLES + i);
    if (!trial_launch(trial, &(struct launch){.buffers = {{.data = got, .size = sizeof got}}}))
        return;
    random_kernel_evaluate(kernel, trial->info.subgroup_size, expected);
    for (trial->sample = 0; trial->sample < RANDOM_LANES; trial->sample++)
        for (uint32_t i = 0; i < RANDOM_VARIABLES; i++)
            trial_compare(trial, "variable", got[trial->sample][i], expected[trial->sample][i]);
}

static void built_kernel(struct trial *trial)
{
    struct random_kernel *kernel =
        random_kernel_create(trial->kernel->variant, trial->kernel->needs != 0);
    cr_assert(kernel);
    compare(trial, kernel);
    free(kernel);
}

static uint64_t setting(const char *name, uint64_t fallback)
{
    const char *text = getenv(name);
    return text && *text ? strtoull(text, nullptr, 0) : fallback;
}

static void run_seeds(hal_device *device, bool subgroups)
{
    uint64_t first = setting("HAL_TEST_SEED", 100), count = setting("HAL_TEST_SEEDS", 6);
    cr_assert(count > 0, "HAL_TEST_SEEDS is not a positive number");
    for (uint64_t i = 0; i < count; i++) {
        struct random_kernel *kernel = random_kernel_create(first + i, subgroups);
        char *source = nullptr, label[64];
        size_t size = 0;
        FILE *out = open_memstream(&source, &size);
        cr_assert(kernel && out);
        random_kernel_print(kernel, out);
        cr_assert(fclose(out) == 0);
        snprintf(label, sizeof label, "seed %llu", (unsigned long long)first + i);
        compare(&(struct trial){.device = device, .desc = {.code = source, .label = label}},
                kernel);
        free(source);
        free(kernel);
    }
}

#define PLAIN(seed) "random_plain_" #seed, .check = built_kernel, .variant = (seed)
#define SUBGROUPS(seed)                                                                            \
    "random_subgroups_" #seed, .check = built_kernel, .variant = (seed),                           \
        .needs = HAL_FEATURE_SUBGROUP_ARITHMETIC

KERNEL_TEST(random, optimized, {PLAIN(1)}, {PLAIN(2)}, {PLAIN(3)}, {PLAIN(4)})

BACKEND_TEST(random, seeded)
{
    run_seeds(device, false);
}

/* Vulkan does not promise that invocations meet again after a divergent branch. The translator
 * does. */
TRANSLATED_TEST(random, subgroups)
{
    const struct kernel_case cases[] = {{SUBGROUPS(1)}, {SUBGROUPS(2)}};
    run_cases(device, cases, COUNT_OF(cases));
    run_seeds(device, true);
}
