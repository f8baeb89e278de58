#include "answer_spv.h"

#include <hal/hal.h>
#include <stdio.h>

int main(void)
{
    hal_device *device = nullptr;
    hal_buffer *buffer = nullptr;
    uint32_t result = 0;
    hal_pipeline_desc kernel = {.code = answer_spv,
                                .code_size = answer_spv_size,
                                .constants = &(hal_constant){.id = 0, .value.u32 = 1},
                                .constant_count = 1};
    hal_dispatch_desc desc = {.buffers = &buffer, .buffer_count = 1};
    bool failed = hal_device_open(nullptr, &device) || hal_device_buffer(device, 4, &buffer) ||
                  hal_pipeline_create(device, &kernel, &desc.pipeline) ||
                  hal_dispatch(device, &desc, 1, 1, 1) || hal_download(buffer, &result, 4);
    printf("%u%s\n", result, hal_last_error());
    hal_buffer_release(buffer);
    hal_pipeline_release(desc.pipeline);
    hal_device_close(device);
    return failed;
}
