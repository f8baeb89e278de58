#include <hal/hal.h>
#include <stdio.h>

static const char glsl[] =
    "#version 450\n"
    "layout(local_size_x = 256) in;\n"
    "layout(binding = 0) readonly buffer X { float x[]; };\n"
    "layout(binding = 1) buffer Y { float y[]; };\n"
    "void main() { uint i = gl_GlobalInvocationID.x; if (i < y.length()) y[i] += x[i]; }\n";

int main(void)
{
    float x[] = {1, 2, 3}, y[] = {10, 20, 30};
    hal_device *device = nullptr;
    hal_buffer *buffers[2] = {nullptr, nullptr};
    hal_dispatch_desc add = {.buffers = buffers, .buffer_count = 2};

    bool failed = hal_device_open(nullptr, &device) ||
                  hal_upload(device, x, sizeof x, &buffers[0]) ||
                  hal_upload(device, y, sizeof y, &buffers[1]) ||
                  hal_pipeline_create(device, &(hal_pipeline_desc){.code = glsl}, &add.pipeline) ||
                  hal_dispatch(device, &add, 1, 1, 1) || hal_download(buffers[1], y, sizeof y);
    if (failed)
        fprintf(stderr, "%s\n", hal_last_error());
    else
        printf("%g %g %g on %s\n", y[0], y[1], y[2], hal_device_get_info(device)->name);

    hal_buffer_release(buffers[0]);
    hal_buffer_release(buffers[1]);
    hal_pipeline_release(add.pipeline);
    hal_device_close(device);
    return failed || y[0] != 11 || y[1] != 22 || y[2] != 33;
}
