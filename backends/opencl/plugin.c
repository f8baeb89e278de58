#include "backend.h"

const hal_host *host;

static const char *const option_keys[OPTION_COUNT + 1] = {
    [OPTION_VERSION] = "version",
    [OPTION_WITHOUT] = "without",
};

const hal_compute_device hal_plugin = {
    .abi_major = HAL_PLUGIN_ABI_MAJOR,
    .size = sizeof hal_plugin,
    .option_keys = option_keys,
    .probe = probe,
    .open = device_open,
    .close = device_close,
    .block_allocate = block_allocate,
    .block_free = block_free,
    .kernel_create = kernel_create,
    .kernel_destroy = kernel_destroy,
    .queue_create = queue_create,
    .queue_destroy = queue_destroy,
    .upload = queue_upload,
    .download = queue_download,
    .copy = queue_copy,
    .fill = queue_fill,
    .dispatch = queue_dispatch,
    .flush = queue_flush,
    .poll = queue_poll,
    .sleep = queue_sleep,
    .kernel_binary = kernel_binary,
    .map = span_map,
    .unmap = span_unmap,
    .prefetch = queue_prefetch,
    .queue_wait = queue_wait,
    .timestamp = queue_timestamp,
    .timestamp_read = queue_read_timestamp,
    .finish = queue_finish,
    .native_api = "opencl",
    .queue_native = queue_native,
    .block_native = block_native,
    .block_wrap = block_wrap,
    .dlpack_type = 4, /* kDLOpenCL */
};
