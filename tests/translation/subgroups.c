/* Subgroup operations, at whatever size the pipeline has. Invocations are taken to fill subgroups
 * in the order of their local index, which the basic family checks. */
#include "harness.h"

#include <sys/param.h>

#define MAX_SUBGROUP 64

enum family { BASIC, VOTE, BALLOT, SHUFFLE, RELATIVE, ARITHMETIC, CLUSTERED, QUAD, WIDTHS };
enum reduction { ADD, MUL, MIN, MAX, AND, OR, XOR };

/* The subgroup of the current sample. */
struct subgroup {
    uint32_t size;
    uint32_t lane;
    uint32_t first_sample;
    uint32_t members; /* less than the size in a group's last subgroup */
};

static struct subgroup subgroup_of(const struct trial *trial)
{
    uint32_t size = trial->info.subgroup_size, local = trial->sample % GROUP_SIZE;
    if (size == 0 || size > MAX_SUBGROUP)
        cr_assert_fail("the reference cannot model subgroups of %u", size);
    uint32_t lane = local % MAX(size, 1);
    return (struct subgroup){size, lane, trial->sample - lane,
                             MIN(size, GROUP_SIZE - local + lane)};
}

/* Lavapipe 22.3 rounds gl_NumSubgroups down. */
static bool counts_partial_subgroups(const struct trial *trial)
{
    return !is_lavapipe(trial->device) ||
           !strstr(hal_device_get_info(trial->device)->driver, "Mesa 22.3");
}

static int64_t reduce(enum reduction reduction, uint64_t lanes, const int64_t *values)
{
    static const int64_t identities[] = {0, 1, INT64_MAX, INT64_MIN, -1, 0, 0};
    int64_t x = identities[reduction];
    for (; lanes; lanes &= lanes - 1) {
        int64_t y = values[__builtin_ctzll(lanes)];
        const int64_t results[] = {(int64_t)((uint64_t)x + (uint64_t)y),
                                   (int64_t)((uint64_t)x * (uint64_t)y),
                                   MIN(x, y),
                                   MAX(x, y),
                                   x & y,
                                   x | y,
                                   x ^ y};
        x = results[reduction];
    }
    return x;
}

/* Of the lane `other`. */
#define A operands[0][other]
#define B operands[1][other]
#define C operands[2][other]
#define SMALL ((C >> 8 & 15) - 8)
#define FLAG ((C & 6) != 0)

#define ALL low_bits(UINT64_MAX, size)
#define BELOW low_bits(UINT64_MAX, lane)
#define UP_TO low_bits(UINT64_MAX, lane + 1)
#define CLUSTER(n) (defined &= (n) <= size, low_bits(UINT64_MAX, n) << lane / (n) * (n))
#define BALLOT_OF(lanes) ((uint32_t)(lanes) ^ 3 * (uint32_t)((lanes) >> 32))
#define SUBGROUP_COUNT (defined &= counts_partial_subgroups(trial), (GROUP_SIZE + size - 1) / size)
#define FOLD(x) ((uint32_t)(x) ^ (uint32_t)((uint64_t)(x) >> 32))

#define SCAN(reduction, lanes, x)                                                                  \
    __extension__({                                                                                \
        int64_t values[MAX_SUBGROUP] = {};                                                         \
        for (uint32_t other = 0; other < size; other++)                                            \
            values[other] = (x);                                                                   \
        reduce(reduction, (lanes) & active, values);                                               \
    })

#define FROM(source, x)                                                                            \
    __extension__({                                                                                \
        uint32_t other = (source);                                                                 \
        defined &= other < size && (active >> other & 1);                                          \
        defined ? (x) : 0;                                                                         \
    })

#define EVERY_FAMILY
#define FAMILY(name) wanted = trial->kernel->variant == (name);
#define ROW(kernel, reference)                                                                     \
    if (wanted) {                                                                                  \
        bool defined = true;                                                                       \
        uint32_t expected = (uint32_t)(reference);                                                 \
        uint64_t got = trial_next(trial);                                                          \
        if (defined)                                                                               \
            trial_compare(trial, #kernel, got, expected);                                          \
    }

static void families(struct trial *trial, uint32_t a, uint32_t b, uint32_t c)
{
    struct subgroup subgroup = subgroup_of(trial);
    uint32_t size = subgroup.size, lane = subgroup.lane, local = trial->sample % GROUP_SIZE;
    int64_t operands[3][MAX_SUBGROUP] = {};
    for (uint32_t i = 0; i < 3 * subgroup.members; i++)
        operands[i % 3][i / 3] =
            (int64_t)trial_operand(trial, i % 3, subgroup.first_sample + i / 3);

    for (uint32_t round = 0; round < 3; round++) {
        if (round != 0 && round % 2 != c % 2)
            continue;
        uint64_t active = 0, flags = 0;
        for (uint32_t other = 0; other < subgroup.members; other++) {
            active |= (uint64_t)(round == 0 || round % 2 == C % 2) << other;
            flags |= active & (uint64_t)FLAG << other;
        }
        uint32_t first = (uint32_t)__builtin_ctzll(active);
        bool wanted;
        trial->row = round * (MAX_ROWS / 3);
#include "kernels/subgroups.inc"
    }
}

#define FAMILY_CASE(name, features)                                                                \
    "subgroups_" #name, .words = families, .variant = (name), .needs = (features)

KERNEL_TEST(subgroups, basic_vote_and_ballot, {FAMILY_CASE(BASIC, HAL_FEATURE_SUBGROUP_BASIC)},
            {FAMILY_CASE(VOTE, HAL_FEATURE_SUBGROUP_VOTE)},
            {FAMILY_CASE(BALLOT, HAL_FEATURE_SUBGROUP_BALLOT)})

KERNEL_TEST(subgroups, shuffles_and_arithmetic,
            {FAMILY_CASE(SHUFFLE, HAL_FEATURE_SUBGROUP_SHUFFLE)},
            {FAMILY_CASE(RELATIVE, HAL_FEATURE_SUBGROUP_SHUFFLE_RELATIVE)},
            {FAMILY_CASE(ARITHMETIC, HAL_FEATURE_SUBGROUP_ARITHMETIC)})

KERNEL_TEST(subgroups, other_widths,
            {FAMILY_CASE(WIDTHS, HAL_FEATURE_SUBGROUP_ARITHMETIC | HAL_FEATURE_SUBGROUP_SHUFFLE |
                                     HAL_FEATURE_INT8 | HAL_FEATURE_INT16 | HAL_FEATURE_INT64 |
                                     HAL_FEATURE_F16 | HAL_FEATURE_F64)})

KERNEL_TEST(subgroups, clusters_and_quads, {FAMILY_CASE(CLUSTERED, HAL_FEATURE_SUBGROUP_CLUSTERED)},
            {FAMILY_CASE(QUAD, HAL_FEATURE_SUBGROUP_QUAD)})

static void every_required_size(struct trial *trial)
{
    const hal_limits *limits = &hal_device_get_info(trial->device)->limits;
    cr_assert(limits->min_subgroup_size > 0);
    for (uint32_t size = limits->min_subgroup_size; size <= limits->max_subgroup_size; size *= 2) {
        trial->desc.subgroup_size = size;
        trial_run_table(trial);
        trial_compare(trial, "reflected size", trial->info.subgroup_size, size);
    }
}

static bool reached[MAX_ROWS];

#define FUNCTION static
#define PROBE(site) reached[site] = true
#define ENTRY(name) static void name(uint a, uint b, uint c)
#include "kernels/divergence.inc"

static void probes(struct trial *trial, uint32_t a, uint32_t b, uint32_t c)
{
    struct subgroup subgroup = subgroup_of(trial);
    uint32_t sums[MAX_ROWS] = {};
    for (uint32_t i = subgroup.first_sample; i < subgroup.first_sample + subgroup.members; i++) {
        uint32_t addend = (uint32_t)trial_operand(trial, 2, i);
        memset(reached, 0, sizeof reached);
        divergence((uint)trial_operand(trial, 0, i), (uint)trial_operand(trial, 1, i), addend);
        for (uint32_t site = 0; site < MAX_ROWS; site++)
            sums[site] += reached[site] ? addend : 0;
    }
    memset(reached, 0, sizeof reached);
    divergence(a, b, c);
    for (uint32_t site = 0; site < MAX_ROWS; site++) {
        trial->row = site;
        if (reached[site])
            EXPECT_AS("the probe whose site is this row", sums[site]);
    }
}

KERNEL_TEST(subgroups, divergence_and_required_size,
            {"divergence", .words = probes, .needs = HAL_FEATURE_SUBGROUP_ARITHMETIC},
            {FAMILY_CASE(BASIC, HAL_FEATURE_SUBGROUP_BASIC), .check = every_required_size})
