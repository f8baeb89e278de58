/* Where a kernel's accesses land in its buffers: layouts, aliases, arrays and pointers. */
#include "harness.h"

enum layout { STD140, STD430, SCALAR };

#define BLOCK_WORDS 128

/* Lays out layouts.comp's block by the rules of Vulkan's "Offset and Stride Assignment", in words,
 * and lists each scalar's place in the order that the kernel visits them. */
struct placement {
    enum layout layout;
    uint32_t end;
    uint32_t leaves[BLOCK_WORDS];
    uint32_t count;
};

/* Of a vector; `nested` if it is part of an array, a matrix or a struct's alignment. */
static uint32_t alignment(const struct placement *block, uint32_t components, bool nested)
{
    if (block->layout == SCALAR)
        return 1;
    return components > 2 || (nested && block->layout == STD140) ? 4 : components;
}

static void place_vector(struct placement *block, uint32_t components, bool nested)
{
    uint32_t align = alignment(block, components, nested),
             start = (uint32_t)round_up(block->end, align);
    for (uint32_t i = 0; i < components; i++)
        block->leaves[block->count++] = start + i;
    block->end = start + (nested ? (uint32_t)round_up(components, align) : components);
}

static void place_array(struct placement *block, uint32_t length, uint32_t components)
{
    for (uint32_t i = 0; i < length; i++)
        place_vector(block, components, true);
}

static void place_row_major(struct placement *block, uint32_t columns, uint32_t rows)
{
    struct placement by_row = {.layout = block->layout, .end = block->end};
    place_array(&by_row, rows, columns);
    for (uint32_t i = 0; i < columns * rows; i++)
        block->leaves[block->count++] = by_row.leaves[i % rows * columns + i / rows];
    block->end = by_row.end;
}

static void layouts(struct trial *trial)
{
    struct placement block = {.layout = (enum layout)trial->kernel->variant};
    place_vector(&block, 1, false);
    place_vector(&block, 3, false);
    place_vector(&block, 1, false);
    place_array(&block, 3, 2);
    place_array(&block, 2, 1);
    place_array(&block, 2, 3);
    place_row_major(&block, 2, 3);
    uint32_t second_column = block.count - 3;
    place_row_major(&block, 3, 2);
    place_row_major(&block, 3, 2);
    for (int inner = 0; inner < 2; inner++) {
        place_vector(&block, 2, false);
        place_vector(&block, 1, false);
        block.end = (uint32_t)round_up(block.end, alignment(&block, 2, true));
    }
    place_vector(&block, 4, false);

    uint32_t words[4][BLOCK_WORDS] = {}, expected[BLOCK_WORDS] = {}, two = 2;
    struct launch launch = {.push = &two, .push_size = sizeof two};
    for (uint32_t i = 0; i < 4; i++)
        launch.buffers[i] = (struct launch_buffer){.data = words[i], .size = sizeof words[i]};
    for (uint32_t i = 0; i < BLOCK_WORDS; i++)
        words[0][i] = pattern_word(i + 1);
    if (!trial_launch(trial, &launch))
        return;

    for (uint32_t i = 0; i < block.count + 3; i++) {
        uint32_t place = block.leaves[i < block.count ? i : second_column + i - block.count];
        trial->sample = i;
        expected[place] = pattern_word(place + 1);
        trial_compare(trial, "scalar read", words[3][i], expected[place]);
    }
    /* Padding stays as it was. */
    for (trial->sample = 0; trial->sample < BLOCK_WORDS; trial->sample++) {
        trial_compare(trial, "member copied", words[1][trial->sample], expected[trial->sample]);
        trial_compare(trial, "scalar written", words[2][trial->sample], expected[trial->sample]);
    }
}

KERNEL_TEST(buffers, layouts, {"std140_uniform", .check = layouts, .variant = STD140},
            {"std430_buffer", .check = layouts, .variant = STD430},
            {"std430_buffer_1_0", .check = layouts, .variant = STD430},
            {"scalar_buffer", .check = layouts, .variant = SCALAR,
             .needs = HAL_FEATURE_SCALAR_LAYOUT})

static void aliases(struct trial *trial, uint32_t a, uint32_t b, uint32_t c)
{
    const uint32_t words[] = {a, b, c};
    EXPECT(words[c % 12 / 4] >> c % 4 * 8 & 255);
    EXPECT(sign_extend(b >> 16, 16));
    EXPECT(sign_extend(b >> 8, 8));
    EXPECT_NEAR("half", -2, 0);
    EXPECT(a >> 24 | b << 8);
    EXPECT((b >> 16) + (c >> 16 & 255));

    EXPECT((a & 0xffff00ff) | (c & 255) << 8);
    EXPECT((b & 0xffff) | 0x02010000);
    EXPECT((c & 0xffffff00) | 3);
    EXPECT_NEAR("float", 1, 0);

    uint64_t gathered = 0;
    for (uint32_t i = 0; i < 4; i++)
        gathered |= (trial_operand(trial, 0, trial->sample / 4 * 4 + i) & 255) << 8 * i;
    EXPECT(gathered);

    EXPECT(pattern_word(2) >> 16);
    EXPECT(pattern_word(3) >> 24);
    EXPECT(pattern_word(7));
    EXPECT(pattern_word(10));
    EXPECT(pattern_word(16 + trial->sample / GROUP_SIZE));
}

static void buffer_arrays(struct trial *trial)
{
    static const hal_binding bindings[] = {{2, 0, 0}, {2, 0, 1}, {2, 0, 2},
                                           {1, 9, 1}, {1, 9, 0}, {0, 5, 0}};
    uint32_t words[6][32], *results = words[5];
    struct launch launch = {.groups = {3}};
    for (uint32_t slot = 0; slot < 6; slot++) {
        for (uint32_t i = 0; i < 32; i++)
            words[slot][i] = 100 * slot + i;
        launch.buffers[slot] = (struct launch_buffer){.data = words[slot], .size = sizeof *words};
    }
    /* Items begin at byte 16 and are 16 bytes apart. Part of one does not count. */
    launch.buffers[0].range.size = 32;
    launch.buffers[1].range.size = 72;
    trial->desc.bindings = bindings;
    trial->desc.binding_count = COUNT_OF(bindings);
    if (!trial_launch(trial, &launch))
        return;

    static const uint32_t lengths[] = {1, 3, 7};
    for (uint32_t i = 0; i < 3; i++) {
        trial->sample = i;
        trial_compare(trial, "length", results[4 * i], lengths[i]);
        trial_compare(trial, "read", results[4 * i + 1], 100 * i + (i % 2 ? 300 : 400));
        trial_compare(trial, "atomic's result", results[4 * i + 2], 100 * i + 5);
        trial_compare(trial, "atomic's effect", words[i][5], 100 * i + 1005);
        trial_compare(trial, "constant element", results[4 * i + 3], 200 + 32);
    }
}

KERNEL_TEST(buffers, aliases_and_arrays, {"buffer_arrays", .check = buffer_arrays},
            {"aliases", .words = aliases,
             .needs = HAL_FEATURE_SCALAR_LAYOUT | HAL_FEATURE_INT8 | HAL_FEATURE_INT16 |
                      HAL_FEATURE_INT64 | HAL_FEATURE_F16 | HAL_FEATURE_STORAGE_8BIT |
                      HAL_FEATURE_STORAGE_16BIT})

static void variable_pointers(struct trial *trial, uint32_t a, uint32_t b, uint32_t c)
{
    uint32_t steps = c % 4 + 1;
    EXPECT_AS("select", a < b ? pattern_word(1) : c);
    EXPECT_AS("phi", pattern_word(1 + 2 * steps));
    EXPECT_AS("difference", 2 * steps);
    EXPECT_AS("equal", steps == 1);
    EXPECT_AS("not null", a < b);
    EXPECT_AS("store to shared", a < b ? c : a);
}

KERNEL_TEST(buffers, variable_pointers,
            {"variable_pointers", .words = variable_pointers,
             .needs = HAL_FEATURE_VARIABLE_POINTERS})
