/* Usage: guest LIBHAL return|exit|dlclose
 * Loads libhal, starts work, and ends in that way without waiting or releasing anything. */
#include "affine_comp.h"

#include <dlfcn.h>
#include <hal/hal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define CALL(name, ...) ((typeof(name) *)dlsym(library, #name))(__VA_ARGS__)

enum { COUNT = 1 << 20 };

static bool start_work(void *library)
{
    static uint32_t words[COUNT];
    hal_device *device;
    hal_buffer *buffers[2];
    uint32_t push[] = {COUNT, 3, 1};
    hal_dispatch_desc desc = {
        .buffers = buffers, .buffer_count = 2, .push = push, .push_size = sizeof push};
    if (CALL(hal_device_open, nullptr, &device) ||
        CALL(hal_upload, device, words, sizeof words, &buffers[0]) ||
        CALL(hal_pipeline_create, device, &(hal_pipeline_desc){.code = affine_comp},
             &desc.pipeline))
        return false;
    buffers[1] = buffers[0];
    hal_queue *queue = CALL(hal_device_queue, device);
    for (int i = 0; i < 40; i++)
        if (CALL(hal_queue_dispatch, queue, &desc, COUNT / 64, 1, 1))
            return false;
    return CALL(hal_queue_flush, queue) == HAL_OK;
}

/* Gives a driver's threads the time to meet what its exit handlers have torn down. */
[[gnu::destructor]] static void linger(void)
{
    usleep(300000);
}

int main(int argc, char **argv)
{
    void *library = argc == 3 ? dlopen(argv[1], RTLD_NOW) : nullptr;
    if (!library)
        return 2;
    if (!start_work(library)) {
        fprintf(stderr, "%s\n", CALL(hal_last_error));
        return 1;
    }
    if (strcmp(argv[2], "exit") == 0)
        exit(0);
    if (strcmp(argv[2], "dlclose") == 0) {
        dlclose(library);
        usleep(50000);
    }
    return 0;
}
