#include "job.h"

#include "affine_comp.h"

#include <hal/dlpack.h>

enum { WORDS = 1024, LARGE_WORDS = 160 * 1024 };

struct job {
    hal_device_desc desc;
    hal_status failure;
    hal_device *device, *second;
    hal_queue *queue;
    hal_budget *budget;
    hal_pipeline *affine, *portable;
    hal_buffer *data, *host, *view, *large, *far, *wrapper, *managed;
    hal_graph *graph;
    hal_event *began, *ended;
    hal_mapping *mapping;
    hal_buffer_list *list;
    DLManagedTensor *tensor;
    uint32_t lent[WORDS], words[LARGE_WORDS], late;
};

static hal_status make_objects(struct job *job)
{
    hal_device *device = job->device;
    hal_pipeline_desc affine = native_affine(TEST_PLUGIN_FORMAT, "built in");
    /* A device that does not open is just unavailable. */
    hal_status opened = hal_device_open(&job->desc, &job->second);
    TRY(opened == HAL_ERROR_UNAVAILABLE ? job->failure : opened);
    TRY(hal_queue_create(device, &job->queue));
    TRY(hal_budget_create(device, "job", 8 * MIB, &job->budget));
    TRY(hal_pipeline_create(device, &affine, &job->affine));
    TRY(hal_pipeline_create(device, &(hal_pipeline_desc){.code = affine_comp}, &job->portable));
    hal_buffer_desc desc = {
        .size = 4 * WORDS, .flags = HAL_BUFFER_ZEROED, .label = "data", .budget = job->budget};
    TRY(hal_buffer_create(device, &desc, &job->data));
    desc.kind = HAL_MEMORY_HOST;
    TRY(hal_buffer_create(device, &desc, &job->host));
    desc.kind = HAL_MEMORY_MANAGED;
    TRY(hal_buffer_create(device, &desc, &job->managed));
    TRY(hal_buffer_view(job->data, 64, 64, &job->view));
    TRY(hal_upload(device, job->words, sizeof job->words, &job->large));
    TRY(hal_device_buffer(job->second, 4, &job->far));
    hal_native_memory native = {.handle = (uintptr_t)job->lent, .size = sizeof job->lent};
    return hal_buffer_wrap(device, TEST_PLUGIN_FORMAT, &native, nullptr, nullptr, &job->wrapper);
}

/* Leaves 34 in the data's first word. */
static hal_status compute(struct job *job)
{
    hal_queue *queue = hal_device_queue(job->device);
    TRY(hal_queue_timestamp(queue, &job->began));
    for (int step = 0; step < 4; step++) {
        for (int i = 0; i < 3; i++)
            TRY(affine_on(queue, job->affine, job->data, job->data, 1, 1));
        TRY(hal_queue_flush(queue));
    }
    hal_dispatch_desc desc = AFFINE_DISPATCH(job->affine, job->data, job->data, 1, 1, 1);
    TRY(hal_graph_create(job->device, "job", &job->graph));
    TRY(hal_graph_dispatch(job->graph, &desc, 1, 1, 1));
    TRY(hal_graph_fill(job->graph, job->view, 1, 9, 0));
    TRY(hal_queue_launch(job->queue, job->graph));
    TRY(hal_graph_set_push(job->graph, 0, &(struct affine_push){1, 1, 20}, desc.push_size));
    TRY(hal_queue_launch(queue, job->graph));
    TRY(hal_queue_fill(queue, job->view, 0, 12, 1));
    TRY(hal_queue_dispatch_indirect(job->queue, &desc, job->view, 0));
    TRY(hal_queue_begin_native(queue, &(hal_buffer_use){.buffer = job->data}, 1));
    TRY(hal_queue_end_native(queue));
    return hal_queue_timestamp(queue, &job->ended);
}

static hal_status read_back(struct job *job)
{
    hal_queue *queue = hal_device_queue(job->device);
    int64_t elapsed;
    TRY(hal_buffer_advise(job->managed, 0, 4, HAL_ADVICE_SET_READ_MOSTLY, HAL_HOST));
    TRY(hal_queue_prefetch(queue, job->managed, 0, 4, HAL_HOST));
    TRY(hal_queue_download(job->queue, job->data, 0, &job->late, sizeof job->late));
    TRY(hal_queue_copy(queue, job->wrapper, 0, job->data, 0, 4));
    TRY(hal_queue_copy(queue, job->host, 0, job->wrapper, 0, 4));
    TRY(hal_buffer_map(job->host, 0, 4, HAL_ACCESS_READ, &job->mapping));
    TRY(hal_copy(job->far, 0, job->data, 0, 4));
    TRY(hal_copy(job->large, sizeof job->words - 4, job->far, 0, 4));
    TRY(hal_download(job->large, job->words, sizeof job->words));
    TRY(hal_event_elapsed(job->began, job->ended, &elapsed));
    TRY(hal_dlpack_export(job->data, (DLDataType){kDLUInt, 32, 1}, nullptr, 0, &job->tensor));
    TRY(hal_buffer_list_create(job->device, &job->list));
    return hal_device_trim(job->device);
}

static hal_status run(struct job *job)
{
    TRY(make_objects(job));
    TRY(compute(job));
    return read_back(job);
}

static void release_all(const struct job *job)
{
    if (job->tensor)
        job->tensor->deleter(job->tensor);
    hal_buffer_list_release(job->list);
    hal_buffer_unmap(job->mapping);
    hal_event_release(job->began);
    hal_event_release(job->ended);
    hal_graph_release(job->graph);
    RELEASE(job->data, job->host, job->view, job->large, job->far, job->wrapper, job->managed);
    hal_pipeline_release(job->affine);
    hal_pipeline_release(job->portable);
    hal_budget_release(job->budget);
    hal_queue_release(job->queue);
    hal_device_close(job->second);
}

/* Returns whether the fault came. */
static bool run_with_fault(const struct fault *fault, const hal_device_desc *desc, uint64_t step)
{
    static struct job job;
    job = (struct job){.desc = *desc, .failure = fault->status, .words = {7}};
    ASSERT_EQ(hal_device_open(desc, &job.device), HAL_OK);
    hal_buffer *older;
    ASSERT_EQ(hal_upload(job.device, &(uint32_t){1234}, 4, &older), HAL_OK);

    fault->arm(step);
    hal_status status = run(&job);
    bool came = fault->disarm();
    if (status != HAL_OK && (!came || status != fault->status || !*hal_last_error()))
        cr_assert_fail("step %" PRIu64 ": %s: %s", step, hal_status_name(status), hal_last_error());
    if (status == HAL_OK) {
        ASSERT_EQ(job.late, 34);
        ASSERT_EQ(*(uint32_t *)job.mapping->data, 34);
        ASSERT_EQ(job.words[0] + job.words[LARGE_WORDS - 1], 41);
    }

    uint32_t word = 0;
    hal_status later = hal_download(older, &word, sizeof word);
    if (later == HAL_ERROR_DEVICE_LOST && fault->status == later) {
        ASSERT_EQ(hal_device_wait(job.device), later);
        ASSERT_EQ(hal_queue_fill(hal_device_queue(job.device), older, 0, 4, 0), later);
    } else {
        ASSERT_EQ(later, HAL_OK);
        ASSERT_EQ(word, 1234);
        ASSERT_EQ(hal_device_wait(job.device), HAL_OK);
    }
    release_all(&job);
    hal_buffer_release(older);
    ASSERT_EQ(hal_device_report_leaks(job.device), 0);
    hal_device_close(job.device);
    assert_plugin_holds_nothing();
    return came;
}

uint64_t fail_each_step(const struct fault *fault)
{
    static hal_device_desc desc = {.backend = "test", .device = "0"};
    if (!desc.plugins_conf) {
        plugin_choose("with_graphs");
        desc.plugins_conf = write_text("job.conf", plugin_section("test", "atom = 64"));
    }
    test_watch_log();

    /* This fills the kernel cache. */
    cr_assert(!run_with_fault(fault, &desc, UINT64_MAX));
    uint64_t step = 1;
    while (run_with_fault(fault, &desc, step))
        step++;
    test_expect_no_errors();
    return step - 1;
}
