/* The host fills two managed buffers, a kernel multiplies one by the other, and the host reads the
 * result, with no upload or download. Left alone, a driver may move each page when it is first
 * touched. Hints and a prefetch let it move whole ranges ahead of time. */
#include "managed_memory_comp.h"
#include "stopwatch.h"

#include <hal/hal.h>
#include <stdio.h>
#include <stdlib.h>

enum { COUNT = 16 << 20, SIZE = COUNT * sizeof(uint32_t), VALUES_PER_GROUP = 256 * 4 };
enum { WEIGHT_STEP = 3, VALUE_STEP = 7 };

struct times {
    double kernel_ms; /* with bringing the data to the device */
    double read_ms;   /* with bringing it back */
};

static void check(hal_status status)
{
    if (status != HAL_OK) {
        fprintf(stderr, "%s\n", hal_last_error());
        exit(EXIT_FAILURE);
    }
}

static hal_buffer *create_ramp(hal_device *device, const char *label, uint32_t step)
{
    hal_buffer *buffer;
    hal_buffer_desc desc = {.size = SIZE, .kind = HAL_MEMORY_MANAGED, .label = label};
    check(hal_buffer_create(device, &desc, &buffer));

    hal_mapping *mapping;
    check(hal_buffer_map(buffer, 0, SIZE, HAL_ACCESS_WRITE, &mapping));
    uint32_t *numbers = mapping->data;
    for (uint32_t i = 0; i < COUNT; i++)
        numbers[i] = i * step;
    check(hal_buffer_unmap(mapping));
    return buffer;
}

static void verify_products(hal_buffer *values)
{
    /* This waits for whatever still writes the range, so it cannot show stale data. */
    hal_mapping *mapping;
    check(hal_buffer_map(values, 0, SIZE, HAL_ACCESS_READ, &mapping));
    const uint32_t *products = mapping->data;
    uint32_t wrong = 0;
    for (uint32_t i = 0; i < COUNT; i++)
        wrong += products[i] != i * VALUE_STEP * i * WEIGHT_STEP;
    check(hal_buffer_unmap(mapping));
    if (wrong) {
        fprintf(stderr, "%u products are wrong\n", wrong);
        exit(EXIT_FAILURE);
    }
}

static struct times multiply(hal_device *device, hal_pipeline *pipeline, bool prefetch)
{
    hal_queue *queue = hal_device_queue(device);
    hal_buffer *weights = create_ramp(device, "weights", WEIGHT_STEP);
    hal_buffer *values = create_ramp(device, "values", VALUE_STEP);
    hal_dispatch_desc dispatch = {
        .pipeline = pipeline, .buffers = (hal_buffer *[]){weights, values}, .buffer_count = 2};

    double start = now_ms();
    if (prefetch) {
        /* Both sides may keep a copy of the weights, and the values belong on the device. */
        check(hal_buffer_advise(weights, 0, SIZE, HAL_ADVICE_SET_READ_MOSTLY, device));
        check(hal_buffer_advise(values, 0, SIZE, HAL_ADVICE_SET_PREFERRED_LOCATION, device));
        check(hal_queue_prefetch(queue, weights, 0, SIZE, device));
        check(hal_queue_prefetch(queue, values, 0, SIZE, device));
    }
    check(hal_dispatch(device, &dispatch, COUNT / VALUES_PER_GROUP, 1, 1));
    double computed = now_ms();

    if (prefetch) {
        check(hal_buffer_advise(values, 0, SIZE, HAL_ADVICE_UNSET_PREFERRED_LOCATION, device));
        check(hal_queue_prefetch(queue, values, 0, SIZE, HAL_HOST));
        check(hal_queue_wait(queue));
    }
    verify_products(values);
    struct times times = {computed - start, now_ms() - computed};

    hal_buffer_release(weights);
    hal_buffer_release(values);
    return times;
}

static void print_trait(const hal_device_info *info, uint32_t trait, const char *meaning)
{
    printf("  %-42s %s\n", meaning, info->memory_traits[HAL_MEMORY_MANAGED] & trait ? "yes" : "no");
}

static void print_times(const char *name, struct times times)
{
    printf("  %-18s kernel %7.2f ms, host read %7.2f ms\n", name, times.kernel_ms, times.read_ms);
}

int main(void)
{
    hal_device *device;
    check(hal_device_open(nullptr, &device));
    const hal_device_info *info = hal_device_get_info(device);
    printf("Managed memory on %s (%s)\n", info->name, info->backend);
    print_trait(info, HAL_MEMORY_AVAILABLE, "available");
    print_trait(info, HAL_MEMORY_SHADOWED, "the host sees a copy");
    print_trait(info, HAL_MEMORY_PERSISTENT, "can stay mapped");
    print_trait(info, HAL_MEMORY_COHERENT, "needs no flush or invalidate");
    print_trait(info, HAL_MEMORY_SAME_ADDRESS, "one address on both sides");
    print_trait(info, HAL_MEMORY_ADVICE, "heeds read-mostly and preferred location");
    print_trait(info, HAL_MEMORY_ACCESSED_BY, "heeds accessed-by");
    print_trait(info, HAL_MEMORY_PREFETCH, "heeds prefetch");

    hal_pipeline *pipeline;
    check(
        hal_pipeline_create(device, &(hal_pipeline_desc){.code = managed_memory_comp}, &pipeline));
    multiply(device, pipeline, true); /* some drivers finish compiling at the first dispatch */

    printf("Multiplying two buffers of %d MiB\n", SIZE >> 20);
    print_times("without prefetch", multiply(device, pipeline, false));
    print_times("hints and prefetch", multiply(device, pipeline, true));

    hal_pipeline_release(pipeline);
    hal_device_close(device);
    return EXIT_SUCCESS;
}
