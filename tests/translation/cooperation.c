/* Invocations that work together: shared memory, barriers, atomics and the memory model. */
#include "harness.h"

#include <math.h>
#include <sys/param.h>

/* An operand of another invocation in the current sample's group. */
static uint64_t neighbour(const struct trial *trial, unsigned operand, uint32_t local)
{
    uint32_t first = trial->sample / GROUP_SIZE * GROUP_SIZE;
    return trial_operand(trial, operand, first + local % GROUP_SIZE);
}

static uint64_t prefix_sum(const struct trial *trial, unsigned operand)
{
    uint64_t sum = 0;
    for (uint32_t i = 0; i <= trial->sample % GROUP_SIZE; i++)
        sum += neighbour(trial, operand, i);
    return sum;
}

static void shared_memory(struct trial *trial, uint32_t a, uint32_t, uint32_t)
{
    uint32_t local = trial->sample % GROUP_SIZE, next = local + 1;
    EXPECT(prefix_sum(trial, 0));
    EXPECT_AS("transpose",
              neighbour(trial, 1, local % (GROUP_SIZE / 4) * 4 + local / (GROUP_SIZE / 4)));
    EXPECT_AS("struct", neighbour(trial, 0, next) & 1 ? neighbour(trial, a % 3, next)
                                                      : neighbour(trial, 2, next) & 255);
    EXPECT_AS("through a buffer", neighbour(trial, 2, next));
    uint32_t rounds = (uint32_t)neighbour(trial, 2, GROUP_SIZE - 1) % 5;
    EXPECT_AS("barriers in a loop", neighbour(trial, 0, local + rounds));
    if (trial->sample / GROUP_SIZE != 1)
        EXPECT(prefix_sum(trial, 2));
}

static void all_shared_memory(struct trial *trial, uint32_t, uint32_t, uint32_t c)
{
    uint32_t words = trial->desc.constants->value.u32, group = trial->sample / GROUP_SIZE;
    EXPECT(c % words * 7 + group);
    EXPECT((words - 1) * 7 + group);
}

/* CUDA needs another kind of declaration above 48 KiB. */
static void up_to_the_limit(struct trial *trial)
{
    static hal_constant words;
    words.value.u32 = hal_device_get_info(trial->device)->limits.max_shared_size / 4;
    trial->desc.constants = &words;
    trial->desc.constant_count = 1;
    trial_run_table(trial);

    hal_pipeline *pipeline = nullptr;
    words.value.u32++;
    ASSERT_REFUSED(hal_pipeline_create(trial->device, &trial->desc, &pipeline), HAL_ERROR_LIMIT,
                   "max_shared_size");
}

static void shared_initializer(struct trial *trial, uint32_t a, uint32_t, uint32_t)
{
    EXPECT_AS("zeroed", GROUP_SIZE);
    EXPECT_AS("written", a);
}

static void shared_blocks(struct trial *trial, uint32_t a, uint32_t b, uint32_t)
{
    EXPECT(a + b);
}

KERNEL_TEST(cooperation, shared_memory, {"shared_memory", .words = shared_memory},
            {"all_shared_memory", .words = all_shared_memory, .check = up_to_the_limit},
            {"shared_initializer", .words = shared_initializer,
             .needs = HAL_FEATURE_SHARED_INITIALIZER})

KERNEL_TEST(cooperation, shared_blocks,
            {"shared_blocks", .words = shared_blocks, .needs = HAL_FEATURE_SHARED_LAYOUT})

static void atomics(struct trial *trial, uint64_t a, uint64_t b, uint64_t c)
{
    unsigned width = trial->width;
    uint64_t sum = 0, least = UINT64_MAX, most = 0, bits = 0, parity = 0;
    int64_t signed_least = 0, signed_most = 0;
    for (uint32_t i = 0; i < GROUP_SIZE; i++) {
        uint64_t x = neighbour(trial, 2, i);
        sum += neighbour(trial, 0, i);
        least = MIN(least, x);
        most = MAX(most, x);
        bits |= UINT64_C(1) << x % width;
        parity ^= x;
        signed_least = MIN(signed_least, sign_extend(x, width));
        signed_most = MAX(signed_most, sign_extend(x, width));
    }
    for (int storage = 0; storage < 2; storage++) {
        EXPECT(sum);
        EXPECT(least);
        EXPECT(most);
        EXPECT(~bits);
        EXPECT(bits);
        EXPECT(parity);
        EXPECT_AS("sum of tickets", GROUP_SIZE * (GROUP_SIZE - 1) / 2);
        EXPECT_AS("tickets", GROUP_SIZE);
        EXPECT(signed_least);
        EXPECT(signed_most);
        EXPECT_AS("before add", a);
        EXPECT_AS("before exchange", a + b);
        EXPECT_AS("failed swap", c);
        EXPECT_AS("swap", c);
        EXPECT_AS("before max", b);
        EXPECT_AS("load", MAX(a, b));
        EXPECT_AS("store", c);
        EXPECT_AS("before signed min", a);
        EXPECT_AS("signed min", MIN(sign_extend(a, width), sign_extend(b, width)));
    }
}

static void rare_atomics(struct trial *trial, uint32_t a, uint32_t b, uint32_t c)
{
    EXPECT(a);
    EXPECT(a + 1);
    EXPECT(a + 1 - b);
    EXPECT(a - b);
    EXPECT(MAX((int32_t)(a - b), (int32_t)c));
}

static void memory_model(struct trial *trial, uint32_t, uint32_t, uint32_t c)
{
    if (trial->sample >= GROUP_SIZE)
        return;
    for (uint32_t group = 1; group < GROUPS; group++)
        c += (uint32_t)trial_operand(trial, 2, group * GROUP_SIZE + trial->sample);
    EXPECT_AS("sum over all groups", c);
}

KERNEL_TEST(cooperation, integer_atomics, {"atomics_32", .elements = atomics},
            {"atomics_64", .elements = atomics, .width = 64, .needs = HAL_FEATURE_ATOMIC_INT64},
            {"rare_atomics", .words = rare_atomics},
            {"memory_model", .words = memory_model, .needs = HAL_FEATURE_MEMORY_MODEL})

enum { MIN_MAX, ADD };

static void float_atomics(struct trial *trial, uint32_t, uint32_t, uint32_t)
{
    long double cells[2] = {};
    for (uint32_t i = 0; i < GROUP_SIZE; i++) {
        long double x = (int)(neighbour(trial, 2, i) % 31) - 15;
        bool add = trial->kernel->variant == ADD;
        cells[0] = add ? cells[0] + x : fminl(cells[0], x);
        cells[1] = add ? cells[1] - x : fmaxl(cells[1], x);
    }
    for (int i = 0; i < 2; i++) {
        EXPECT_NEAR("in a buffer", cells[i], 0);
        EXPECT_NEAR("in shared memory", cells[i], 0);
    }
}

#define FLOAT_ATOMICS(operation, bits)                                                             \
    "atomic_" #operation "_" #bits, .words = float_atomics, .variant = (operation),                \
        .needs = HAL_FEATURE_ATOMIC_F##bits##_##operation

KERNEL_TEST(cooperation, float_atomics, {FLOAT_ATOMICS(ADD, 32)}, {FLOAT_ATOMICS(MIN_MAX, 32)})
KERNEL_TEST(cooperation, half_and_double_atomics, {FLOAT_ATOMICS(ADD, 16)},
            {FLOAT_ATOMICS(MIN_MAX, 16)}, {FLOAT_ATOMICS(ADD, 64)}, {FLOAT_ATOMICS(MIN_MAX, 64)})
