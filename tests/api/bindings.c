/* What a portable kernel's slots see, wherever their buffers lie and their ranges end. */
#include "fixture.h"

#include "digits_comp.h"

enum { SLOTS = 4, GROUP = 64, GROUPS = 3, WORDS = GROUP * GROUPS, SIZE = 4 * WORDS };

TestSuite(bindings, .init = test_isolate);
RUN_CASES_ON_BACKENDS(bindings)

BACKEND_CASE(bindings, slots_may_share_blocks_in_any_way)
{
    hal_buffer *blocks[2];
    for (uint32_t block = 0; block < 2; block++) {
        blocks[block] = make_buffer(
            device, (hal_buffer_desc){.size = SLOTS * SIZE, .flags = HAL_BUFFER_DEDICATED});
        for (uint32_t slot = 0; slot < SLOTS; slot++)
            ASSERT_OK(hal_queue_fill(hal_device_queue(device), blocks[block], slot * SIZE, SIZE,
                                     block * SLOTS + slot));
    }
    hal_buffer *buffers[SLOTS];
    hal_range ranges[SLOTS];
    hal_dispatch_desc dispatch = {
        .pipeline = make_pipeline(device, (hal_pipeline_desc){.code = digits_comp}),
        .buffers = buffers,
        .ranges = ranges,
        .buffer_count = SLOTS};
    for (uint32_t choice = 0; choice < 1U << SLOTS; choice++) {
        uint32_t expected = 0;
        for (uint32_t slot = 0; slot < SLOTS; slot++) {
            uint32_t block = choice >> slot & 1;
            buffers[slot] = blocks[block];
            ranges[slot] = (hal_range){slot * SIZE, SIZE};
            expected = slot ? 10 * expected + block * SLOTS + slot : 0;
        }
        ASSERT_OK(hal_dispatch(device, &dispatch, GROUPS, 1, 1));
        ASSERT_EQ(read_word(buffers[0], WORDS - 1), expected);
    }
    RELEASE(blocks[0], blocks[1]);
    hal_pipeline_release(dispatch.pipeline);
}

BACKEND_CASE(bindings, a_range_may_end_anywhere_in_a_group)
{
    static const uint32_t lengths[] = {1, GROUP - 1, GROUP, GROUP + 1, 2 * GROUP, WORDS - 1, WORDS};
    if (!(hal_device_get_info(device)->features & HAL_FEATURE_EXACT_BOUNDS))
        return;
    hal_buffer *result = make_filled(device, HAL_MEMORY_DEVICE, SIZE, 0);
    hal_buffer *input = make_filled(device, HAL_MEMORY_DEVICE, SIZE, 1);
    hal_dispatch_desc dispatch = {
        .pipeline = make_pipeline(device, (hal_pipeline_desc){.code = digits_comp}),
        .buffers = (hal_buffer *[]){result, input, input, input},
        .buffer_count = SLOTS};
    for (size_t pair = 0; pair < COUNT_OF(lengths) * COUNT_OF(lengths); pair++) {
        uint32_t written = lengths[pair / COUNT_OF(lengths)],
                 read = lengths[pair % COUNT_OF(lengths)];
        uint32_t words[WORDS];
        dispatch.ranges = (hal_range[SLOTS]){{0, 4 * written}, {0, 4 * read}};
        ASSERT_OK(hal_queue_fill(hal_device_queue(device), result, 0, SIZE, 7));
        ASSERT_OK(hal_dispatch(device, &dispatch, GROUPS, 1, 1));
        ASSERT_OK(hal_download(result, words, sizeof words));
        for (uint32_t i = 0; i < WORDS; i++)
            ASSERT_EQ(words[i], i >= written ? 7 : i >= read ? 11 : 111);
    }
    RELEASE(result, input);
    hal_pipeline_release(dispatch.pipeline);
}
