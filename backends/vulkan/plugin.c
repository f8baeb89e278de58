#include "backend.h"

const hal_host *host;

static const char *const option_keys[OPTION_COUNT + 1] = {
    [OPTION_VALIDATION] = "validation",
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
    .upload = queue_copy,
    .download = queue_copy,
    .copy = queue_copy,
    .fill = queue_fill,
    .dispatch = queue_dispatch,
    .flush = queue_flush,
    .poll = queue_poll,
    .sleep = queue_sleep,
    .barrier = queue_barrier,
    .kernel_binary = kernel_binary,
    .memory_info = memory_info,
    .map = span_map,
    .unmap = span_unmap,
    .queue_wait = queue_wait,
    .timestamp = queue_timestamp,
    .timestamp_read = queue_read_timestamp,
    .dispatch_indirect = queue_dispatch_indirect,
    .graph_create = graph_create,
    .graph_launch = queue_launch_graph,
    .graph_destroy = graph_destroy,
    .native_api = "vulkan",
    .queue_native = queue_native,
    .block_native = block_native,
    .block_wrap = block_wrap,
    .dlpack_type = 7, /* kDLVulkan */
};
