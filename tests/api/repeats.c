/* Ordinary loops must come to run as cached graphs. */
#include "fixture.h"

TestSuite(repeats, .init = test_isolate);

enum { KERNELS = 5 };

struct loop {
    uint32_t length;
    bool waits;
    bool has_temporaries;
    bool transfers;
    bool never_repeats;
};

struct state {
    hal_device *device;
    hal_pipeline *kernels[KERNELS];
    hal_buffer *pair[2];
    uint32_t side, expected, seen, random;
};

/* Each dispatch writes the buffer that the one before it read. */
static void run_step(struct state *state, struct loop loop, uint32_t step)
{
    hal_device *device = state->device;
    hal_queue *queue = hal_device_queue(device);
    if (loop.has_temporaries) {
        hal_buffer_release(state->pair[!state->side]);
        ASSERT_EQ(hal_device_buffer(device, 4, &state->pair[!state->side]), HAL_OK);
    }
    if (loop.transfers)
        ASSERT_EQ(hal_queue_upload(queue, state->pair[state->side], 0, &state->expected, 4),
                  HAL_OK);
    if (!loop.never_repeats)
        state->random = 1;
    for (uint32_t i = 0; i < loop.length; i++, state->side ^= 1) {
        state->random = state->random * 1664525 + 1013904223;
        ASSERT_EQ(queue_affine(device, state->kernels[(state->random >> 16) % KERNELS],
                               state->pair[!state->side], state->pair[state->side], 3, step + i),
                  HAL_OK);
        state->expected = state->expected * 3 + step + i;
    }
    if (loop.transfers)
        ASSERT_EQ(hal_queue_download(queue, state->pair[state->side], 0, &state->seen, 4), HAL_OK);
    if (loop.waits)
        ASSERT_EQ(hal_queue_wait(queue), HAL_OK);
}

/* After a warm-up, nearly all commands must go in graphs that exist already. */
static void check_loop(struct loop loop)
{
    enum { COMMANDS = 20000 };
    struct state state = {.device = plugin_open("", (hal_device_desc){})};
    for (int i = 0; i < KERNELS; i++)
        state.kernels[i] = make_affine(state.device);
    for (int i = 0; i < 2; i++)
        state.pair[i] = make_filled(state.device, HAL_MEMORY_DEVICE, 4, 0);

    for (int half = 0; half < 2; half++) {
        counters()->commands = counters()->graph_builds = 0;
        for (uint32_t step = 0; step < COMMANDS / loop.length; step++)
            run_step(&state, loop, step);
    }
    uint64_t singly = counters()->commands, builds = counters()->graph_builds;
    cr_expect(singly <= (loop.never_repeats ? COMMANDS / 10 : COMMANDS / 100) && builds <= 2,
              "a step of %u (%d%d%d): %" PRIu64 " commands went singly, %" PRIu64 " graphs built",
              loop.length, loop.waits, loop.has_temporaries, loop.transfers, singly, builds);
    ASSERT_EQ(read_word(state.pair[state.side], 0), state.expected);
    ASSERT_EQ(state.seen, loop.transfers ? state.expected : 0);

    release_buffers(state.pair, 2);
    for (int i = 0; i < KERNELS; i++)
        hal_pipeline_release(state.kernels[i]);
    plugin_close(state.device);
}

Test(repeats, real_loops_run_as_graphs)
{
    static const uint32_t lengths[] = {7, 30, 500};
    plugin_choose("with_graphs");
    for (size_t i = 0; i < COUNT_OF(lengths); i++)
        for (int style = 0; style < 8; style++)
            check_loop((struct loop){lengths[i], style & 1, style & 2, style & 4, false});
}

Test(repeats, dispatches_that_never_repeat_share_a_few_graphs)
{
    plugin_choose("with_graphs");
    check_loop((struct loop){.length = 100, .never_repeats = true});
    check_loop((struct loop){.length = 45, .waits = true, .never_repeats = true});
}

Test(repeats, independent_commands_run_side_by_side)
{
    plugin_choose("with_graphs");
    hal_device *device = plugin_open("", (hal_device_desc){});
    hal_pipeline *affine = make_affine(device);
    hal_buffer *buffers[8];
    for (size_t i = 0; i < COUNT_OF(buffers); i++)
        buffers[i] = make_filled(device, HAL_MEMORY_DEVICE, 4, 1);
    for (int step = 0; step < 3; step++) {
        for (size_t i = 0; i < COUNT_OF(buffers); i++)
            ASSERT_OK(queue_affine(device, affine, buffers[i], buffers[i], 2, 0));
        ASSERT_OK(hal_device_wait(device));
    }
    ASSERT_EQ(counters()->graph_launches, 2);
    ASSERT_EQ(counters()->graph_edges, 0);

    /* The same kernels on buffers that alias have another shape. */
    for (size_t i = 0; i < COUNT_OF(buffers); i++)
        ASSERT_OK(queue_affine(device, affine, buffers[0], buffers[0], 2, (uint32_t)(i == 0)));
    ASSERT_OK(hal_device_wait(device));
    ASSERT_EQ(read_word(buffers[0], 0), 17 << 7);
    release_buffers(buffers, COUNT_OF(buffers));
    hal_pipeline_release(affine);
    plugin_close(device);
}

Test(repeats, the_cache_is_bounded)
{
    plugin_choose("with_graphs");
    hal_device *device = plugin_open("", (hal_device_desc){});
    hal_pipeline *kernels[] = {make_affine(device), make_affine(device)};
    hal_buffer *buffer = make_filled(device, HAL_MEMORY_DEVICE, 4, 0);
    for (uint32_t shape = 0; shape < 600; shape++) {
        for (int step = 0; step < 20; step++) {
            for (int bit = 0; bit < 10; bit++)
                ASSERT_EQ(queue_affine(device, kernels[shape >> bit & 1], buffer, buffer, 1, 1),
                          HAL_OK);
            ASSERT_EQ(hal_device_wait(device), HAL_OK);
        }
    }
    cr_assert(counters()->graph_builds >= 600 && counters()->graphs <= 256);
    ASSERT_EQ(read_word(buffer, 0), 600 * 20 * 10);
    hal_buffer_release(buffer);
    hal_pipeline_release(kernels[0]);
    hal_pipeline_release(kernels[1]);
    plugin_close(device);
}
