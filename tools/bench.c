#include "command.h"
#include "increment_comp.h"
#include "inventory.h"

#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#define LARGEST_SIZE (UINT64_C(256) << 20)
#define CHAIN_LENGTH 1000
#define MAX_SAMPLES 999
#define SECONDS_PER_FIGURE 0.3

static const char help[] =
    "Usage: hal bench [--json]\n"
    "Measures the device that HAL_BACKEND and HAL_DEVICE choose.\n\n"
    "  --json  print JSON, with times in seconds and rates in bytes a second\n";

struct bench {
    hal_device *device;
    hal_queue *queue;
    hal_pipeline *increment;
    hal_buffer *counter, *large[2];
    char *host;
    uint64_t size;
    uint32_t expected; /* in the counter */
};

static hal_status dispatch(struct bench *bench, int count)
{
    hal_status status = HAL_OK;
    for (int i = 0; i < count && status == HAL_OK; i++) {
        uint32_t step = bench->expected % 7 + 1;
        hal_dispatch_desc desc = {.pipeline = bench->increment,
                                  .buffers = &bench->counter,
                                  .buffer_count = 1,
                                  .push = &step,
                                  .push_size = sizeof step};
        status = hal_queue_dispatch(bench->queue, &desc, 1, 1, 1);
        bench->expected += step;
    }
    return status;
}

static hal_status chain(struct bench *bench)
{
    return dispatch(bench, CHAIN_LENGTH);
}

static hal_status round_trip(struct bench *bench)
{
    return dispatch(bench, 1);
}

static hal_status upload(struct bench *bench)
{
    return hal_queue_upload(bench->queue, bench->large[0], 0, bench->host, bench->size);
}

static hal_status copy(struct bench *bench)
{
    return hal_queue_copy(bench->queue, bench->large[1], 0, bench->large[0], 0, bench->size);
}

static hal_status download(struct bench *bench)
{
    bench->host[bench->size - 1] = 0;
    return hal_download(bench->large[1], bench->host, bench->size);
}

static const struct figure {
    const char *key;
    const char *title;
    hal_status (*run)(struct bench *bench);
    int dispatches; /* or 0 for a rate */
    int passes;     /* over the bytes */
} figures[] = {
    {"dispatch", "dependent dispatch", chain, CHAIN_LENGTH, 0},
    {"round_trip", "dispatch and wait", round_trip, 1, 0},
    {"upload", "upload", upload, 0, 1},
    {"bandwidth", "memory bandwidth", copy, 0, 2},
    {"download", "download", download, 0, 1},
};

static double seconds_now(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

static int ascending(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

/* The median is taken of the later half, which leaves the earlier one as the warm-up. */
static bool measure(struct bench *bench, const struct figure *figure, double *value)
{
    double samples[MAX_SAMPLES], began = seconds_now(), now = began;
    size_t count = 0;
    while (count < MAX_SAMPLES && (count < 4 || now < began + SECONDS_PER_FIGURE)) {
        if (!succeeded(figure->run(bench)) || !succeeded(hal_queue_wait(bench->queue)))
            return false;
        samples[count] = seconds_now() - now;
        now += samples[count++];
    }
    qsort(samples + count / 2, count - count / 2, sizeof *samples, ascending);
    double median = samples[count * 3 / 4];
    *value = figure->dispatches ? median / figure->dispatches
                                : figure->passes * (double)bench->size / median;
    return true;
}

static bool prepare(struct bench *bench)
{
    const hal_device_info *info = hal_device_get_info(bench->device);
    hal_memory_stats stats;
    if (!succeeded(hal_device_memory_stats(bench->device, &stats)))
        return false;
    bench->queue = hal_device_queue(bench->device);
    for (bench->size = LARGEST_SIZE;
         bench->size > 1 &&
         (bench->size > info->limits.max_buffer_size || 4 * bench->size > info->memory_size ||
          4 * bench->size > stats.budget.limit);)
        bench->size /= 2;
    bench->host = malloc(bench->size);
    if (!bench->host)
        return FAILURE("out of host memory");
    memset(bench->host, 1, bench->size);
    return succeeded(hal_upload(bench->device, &bench->expected, 4, &bench->counter)) &&
           succeeded(hal_device_buffer(bench->device, bench->size, &bench->large[0])) &&
           succeeded(hal_device_buffer(bench->device, bench->size, &bench->large[1])) &&
           (!(info->features & HAL_FEATURE_PORTABLE_KERNELS) ||
            succeeded(hal_pipeline_create(
                bench->device, &(hal_pipeline_desc){.code = increment_comp}, &bench->increment)));
}

/* A value is 0 where the device runs no portable kernels. */
static bool measure_all(struct bench *bench, double *values)
{
    bool ok = true, shows_progress = isatty(STDERR_FILENO);
    for (size_t i = 0; ok && i < COUNT_OF(figures); i++) {
        if (shows_progress)
            fprintf(stderr, "[%zu/%zu] %s", i + 1, COUNT_OF(figures), figures[i].title);
        if (bench->increment || !figures[i].dispatches)
            ok = measure(bench, &figures[i], &values[i]);
        if (shows_progress)
            fputs("\r\033[K", stderr);
    }
    uint32_t counted;
    if (!ok || !succeeded(hal_download(bench->counter, &counted, sizeof counted)))
        return false;
    return (counted == bench->expected && bench->host[bench->size - 1] == 1) ||
           FAILURE("the device gave a wrong result");
}

static void print_json(const struct bench *bench, const double *values)
{
    const hal_device_info *info = hal_device_get_info(bench->device);
    json_t *all = json_pack("{s:o?, s:o?, s:I}", "backend", inventory_text(info->backend), "device",
                            inventory_text(info->name), "size", (json_int_t)bench->size);
    for (size_t i = 0; i < COUNT_OF(figures); i++)
        json_object_set_new(all, figures[i].key,
                            values[i] > 0 ? json_real(values[i]) : json_null());
    json_dumpf(all, stdout, JSON_INDENT(2) | JSON_REAL_PRECISION(4));
    putchar('\n');
    json_decref(all);
}

static void print_table(const struct bench *bench, const double *values)
{
    const hal_device_info *info = hal_device_get_info(bench->device);
    printf("%s on %s, with transfers of %g MiB\n", info->name, info->backend,
           (double)bench->size / (1 << 20));
    for (size_t i = 0; i < COUNT_OF(figures); i++) {
        printf("  %-20s", figures[i].title);
        if (values[i] == 0)
            puts("needs portable kernels");
        else if (figures[i].dispatches)
            printf("%8.2f us\n", values[i] * 1e6);
        else
            printf("%8.1f GB/s\n", values[i] * 1e-9);
    }
}

static bool run_bench(int argc, char **argv)
{
    static const struct option options[] = {
        {"help", no_argument, nullptr, 'h'}, {"json", no_argument, nullptr, 'j'}, {}};
    bool json = false;
    while (next_option(argc, argv, "h", options) > 0)
        json = true;
    expect_no_operands(argc, argv);

    struct bench bench = {};
    double values[COUNT_OF(figures)] = {};
    bool ok = succeeded(hal_device_open(nullptr, &bench.device)) && prepare(&bench) &&
              measure_all(&bench, values);
    if (ok)
        (json ? print_json : print_table)(&bench, values);
    hal_pipeline_release(bench.increment);
    hal_buffer_release(bench.counter);
    hal_buffer_release(bench.large[0]);
    hal_buffer_release(bench.large[1]);
    hal_device_close(bench.device);
    free(bench.host);
    return ok;
}

const struct command bench_command = {"bench", "measure dispatch cost, transfers and bandwidth",
                                      help, run_bench};
