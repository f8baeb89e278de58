#include "fixture.h"

#include "demanding_comp.h"

#include <hal/plugin.h>
#include <pthread.h>

TestSuite(threads, .init = test_isolate);
RUN_CASES_ON_BACKENDS(threads)

enum { THREADS = 16, ROUNDS = 100 };

/* Criterion's assertions belong on the test's own thread, so a worker leaves a message. */
struct worker {
    pthread_t thread;
    uint32_t index;
    hal_device *device;
    hal_pipeline *affine;
    hal_buffer *shared;
    hal_graph *graph;
    bool (*job)(struct worker *worker);
    char failure[512];
};

static void *work(void *argument)
{
    struct worker *worker = argument;
    if (!worker->job(worker))
        snprintf(worker->failure, sizeof worker->failure, "failed; last error: %s",
                 hal_last_error());
    return nullptr;
}

static void run_workers(struct worker common)
{
    struct worker workers[THREADS];
    for (uint32_t i = 0; i < THREADS; i++) {
        workers[i] = common;
        workers[i].index = i;
        cr_assert(pthread_create(&workers[i].thread, nullptr, work, &workers[i]) == 0);
    }
    for (int i = 0; i < THREADS; i++)
        pthread_join(workers[i].thread, nullptr);
    for (int i = 0; i < THREADS; i++)
        cr_assert(!*workers[i].failure, "thread %d %s", i, workers[i].failure);
}

static bool run_job(struct worker *worker, uint32_t seed, uint32_t count)
{
    uint32_t *words = calloc(count, sizeof *words);
    for (uint32_t i = 0; i < count; i++)
        words[i] = seed + i;
    hal_buffer *buffer = nullptr;
    bool right = hal_upload(worker->device, words, count * sizeof *words, &buffer) == HAL_OK &&
                 queue_affine(worker->device, worker->affine, buffer, buffer, 3, seed) == HAL_OK &&
                 hal_download(buffer, words, count * sizeof *words) == HAL_OK;
    for (uint32_t i = 0; i < count; i++)
        right &= words[i] == (seed + i) * 3 + seed;
    hal_buffer_release(buffer);
    free(words);
    return right;
}

static bool run_own_jobs(struct worker *worker)
{
    for (uint32_t round = 0; round < ROUNDS; round++) {
        bool large = round % 40 == worker->index;
        if (!run_job(worker, worker->index << 24 | round, large ? 2500000 : 1 + 97 * round))
            return false;
        if (round % 50 == 20 + worker->index && hal_device_trim(worker->device) != HAL_OK)
            return false;
    }
    return true;
}

DEVICE_CASE(threads, each_gets_its_own_results)
{
    hal_pipeline *affine = make_affine(device);
    run_workers((struct worker){.device = device, .affine = affine, .job = run_own_jobs});
    hal_pipeline_release(affine);
}

static bool add_to_shared(struct worker *worker)
{
    uint32_t before = 0, now[KIB];
    for (int round = 0; round < ROUNDS; round++, before = now[0]) {
        hal_buffer *shared = hal_buffer_retain(worker->shared);
        bool right = queue_affine(worker->device, worker->affine, shared, shared, 1, 1) == HAL_OK &&
                     hal_download(shared, now, sizeof now) == HAL_OK;
        hal_buffer_release(shared);
        if (!right || now[0] <= before || now[KIB - 1] != now[0])
            return false;
    }
    return true;
}

static void check_shared_buffer(hal_device *device)
{
    hal_pipeline *affine = make_affine(device);
    hal_buffer *shared = make_filled(device, HAL_MEMORY_DEVICE, 4 * KIB, 0);
    run_workers((struct worker){
        .device = device, .affine = affine, .shared = shared, .job = add_to_shared});
    ASSERT_EQ(read_word(shared, 0), THREADS * ROUNDS);
    hal_buffer_release(shared);
    hal_pipeline_release(affine);
}

DEVICE_CASE(threads, commands_on_one_buffer_take_turns)
{
    check_shared_buffer(device);
}

PLUGIN_TEST(threads, direct_transfers_take_turns_too,
            test_format("block_flags = %d", HAL_BLOCK_DIRECT))
{
    check_shared_buffer(device);
}

static hal_status add_increment(hal_graph *graph, hal_pipeline *affine, hal_buffer *buffer)
{
    hal_dispatch_desc desc = AFFINE_DISPATCH(affine, buffer, buffer, 1, 1, 1);
    return hal_graph_dispatch(graph, &desc, 1, 1, 1);
}

/* Each adds 3 a round: by a graph of its own, a graph that all share, and a plain dispatch. */
static bool use_own_queue(struct worker *worker)
{
    hal_queue *queue = nullptr;
    hal_graph *graph = nullptr;
    bool right = hal_queue_create(worker->device, &queue) == HAL_OK &&
                 hal_graph_create(worker->device, nullptr, &graph) == HAL_OK &&
                 add_increment(graph, worker->affine, worker->shared) == HAL_OK;
    for (int round = 0; right && round < ROUNDS / 2; round++) {
        hal_event *event = nullptr;
        right = hal_queue_launch(queue, graph) == HAL_OK &&
                hal_queue_launch(queue, worker->graph) == HAL_OK &&
                affine_on(queue, worker->affine, worker->shared, worker->shared, 1, 1) == HAL_OK &&
                (round % 4 ? hal_queue_wait(queue) == HAL_OK
                           : hal_queue_timestamp(queue, &event) == HAL_OK &&
                                 hal_event_wait(event, HAL_FOREVER) == HAL_OK);
        hal_event_release(event);
    }
    hal_graph_release(graph);
    hal_queue_release(queue);
    return right;
}

DEVICE_CASE(threads, queues_and_graphs_share_one_buffer)
{
    struct worker common = {.device = device,
                            .affine = make_affine(device),
                            .shared = make_filled(device, HAL_MEMORY_DEVICE, 4, 0),
                            .job = use_own_queue};
    ASSERT_OK(hal_graph_create(device, nullptr, &common.graph));
    ASSERT_OK(add_increment(common.graph, common.affine, common.shared));
    run_workers(common);
    ASSERT_EQ(read_word(common.shared, 0), 3 * THREADS * ROUNDS / 2);
    hal_graph_release(common.graph);
    hal_buffer_release(common.shared);
    hal_pipeline_release(common.affine);
}

Test(threads, a_plugins_graphs_are_shared_too)
{
    plugin_choose("with_graphs");
    hal_device *device = plugin_open("", (hal_device_desc){});
    threads_queues_and_graphs_share_one_buffer(device);
    check_shared_buffer(device);
    plugin_close(device);
}

static bool map_own_slice(struct worker *worker)
{
    hal_buffer *slice;
    bool right = hal_buffer_view(worker->shared, worker->index * KIB, KIB, &slice) == HAL_OK;
    for (uint32_t round = 0; right && round < ROUNDS; round++) {
        hal_mapping *mapping = nullptr;
        right = queue_affine(worker->device, worker->affine, slice, slice, 1, 1) == HAL_OK &&
                hal_buffer_map(slice, 0, 4, HAL_ACCESS_READ_WRITE, &mapping) == HAL_OK &&
                (*(uint32_t *)mapping->data)++ == 2 * round + 1;
        right &= hal_buffer_unmap(mapping) == HAL_OK;
    }
    hal_buffer_release(slice);
    return right;
}

DEVICE_CASE(threads, slices_of_one_buffer_are_mapped_side_by_side)
{
    hal_pipeline *affine = make_affine(device);
    hal_buffer *shared = make_filled(device, HAL_MEMORY_HOST, THREADS * KIB, 0);
    run_workers((struct worker){
        .device = device, .affine = affine, .shared = shared, .job = map_own_slice});
    hal_buffer_release(shared);
    hal_pipeline_release(affine);
}

static bool compile_own_kernel(struct worker *worker)
{
    char size[16];
    snprintf(size, sizeof size, "%u", worker->index + 1);
    hal_pipeline_desc desc = {
        .code = demanding_comp, .defines = &(hal_define){"GROUP", size}, .define_count = 1};
    hal_pipeline *pipeline;
    bool right = hal_pipeline_create(worker->device, &desc, &pipeline) == HAL_OK &&
                 hal_pipeline_get_info(pipeline)->group_size[0] == worker->index + 1;
    hal_pipeline_release(pipeline);
    return right;
}

BACKEND_CASE(threads, each_gets_its_own_kernel)
{
    run_workers((struct worker){.device = device, .job = compile_own_kernel});
}

PLUGIN_TEST(threads, kernels_compile_in_parallel, test_format("compilers = %d", THREADS))
{
#ifdef __SANITIZE_THREAD__
    /* glslang is not instrumented, so the guards of its C++ statics go unseen: set them first. */
    hal_pipeline_desc first = {
        .code = demanding_comp, .defines = &(hal_define){"GROUP", "64"}, .define_count = 1};
    hal_code *code;
    ASSERT_OK(hal_compile(&first, HAL_FORMAT_SPIRV, nullptr, &code));
    hal_code_release(code);
#endif
    run_workers((struct worker){.device = device, .job = compile_own_kernel});
    ASSERT_EQ(counters()->most_compilers, THREADS);
}

static bool fail_in_own_way(struct worker *worker)
{
    char offset[16];
    snprintf(offset, sizeof offset, "%u", 1000 + worker->index);
    bool right = !*hal_last_error();
    for (int round = 0; round < 10 * ROUNDS; round++) {
        hal_buffer *view;
        right &= hal_buffer_view(worker->shared, 1000 + worker->index, 1, &view) != HAL_OK &&
                 strstr(hal_last_error(), offset);
    }
    return right;
}

PLUGIN_TEST(threads, each_has_its_own_error_message, "")
{
    hal_buffer *shared = make_buffer(device, (hal_buffer_desc){.size = 4});
    run_workers((struct worker){.shared = shared, .job = fail_in_own_way});
    cr_assert_str_empty(hal_last_error());
    hal_buffer_release(shared);
}

static bool open_and_close(struct worker *worker)
{
    bool right = hal_device_open(&(hal_device_desc){.backend = "test", .device = "0"},
                                 &worker->device) == HAL_OK;
    hal_device_close(worker->device);
    return right;
}

Test(threads, a_driver_is_started_once)
{
    setenv("HAL_PLUGINS_CONF", write_text("plugins.conf", plugin_section("test", "")), 1);
    run_workers((struct worker){.job = open_and_close});
    ASSERT_EQ(counters()->probes, 1);
    assert_plugin_holds_nothing();
}
