/* The Vulkan plugin's objects, and the entries of its table. */
#ifndef HAL_VULKAN_BACKEND_H
#define HAL_VULKAN_BACKEND_H

#include "offer.h"

enum option { OPTION_VALIDATION, OPTION_VERSION, OPTION_WITHOUT, OPTION_COUNT };

/* What the probe learned about a device, beyond its hal_device_info. */
struct adapter {
    VkPhysicalDevice physical;
    struct features features;
    VkPhysicalDeviceMemoryProperties memory;
    VkPhysicalDeviceLimits limits;
    uint32_t device_heap;
    uint32_t family;
    uint32_t queue_count;
    uint32_t timestamp_bits;
    uint32_t max_push_descriptors;
    uint32_t max_subgroups; /* in a group of a required subgroup size; 0 if none can be required */
    bool labelled;          /* a tool is there to show labels on commands */
};

struct hal_plugin_backend {
    VkInstance instance;
    uint32_t version;
    bool validating;
    struct debug_functions debug;
    uint32_t count;
    struct adapter adapters[MAX_DEVICES];
    hal_device_info infos[MAX_DEVICES];
};

struct hal_plugin_device {
    const hal_plugin_backend *backend;
    const struct adapter *adapter;
    const hal_device_info *info;
    VkDevice handle;
    struct device_functions vk;
    uint32_t queues_made;
    uint32_t allocation_count;
    uint64_t allocated[VK_MAX_MEMORY_HEAPS];
    uint64_t ticks;  /* of the last timestamp that was read */
    hal_block dummy; /* for empty bindings, on a device without null descriptors */
};

struct hal_plugin_memory {
    VkBuffer buffer;
    VkDeviceMemory allocation;
    uint64_t allocation_size;
    uint64_t offset; /* of the buffer in its allocation */
    uint32_t heap;
};

struct hal_plugin_kernel {
    VkPipeline pipeline;
    VkPipelineLayout layout;
    VkDescriptorSetLayout set_layout;
    VkDescriptorUpdateTemplate update;
    VkPipelineCache cache;
    bool pushes_descriptors;
    bool reads_uniforms;
    char label[];
};

hal_status instance_create(hal_plugin_backend *backend, const char *const *options);
hal_status probe(const hal_host *given_host, const char *const *options, hal_probe *found);

hal_status device_open(hal_plugin_backend *backend, uint32_t index, hal_plugin_device **device);
void device_close(hal_plugin_device *device);

/* The traits of the device's host-visible memory. */
uint32_t memory_host_traits(const struct adapter *adapter);
hal_status memory_info(hal_plugin_device *device, uint64_t *free_size, uint64_t *total_size);
hal_status block_allocate(hal_plugin_device *device, hal_block *block);
void block_free(hal_plugin_device *device, const hal_block *block);
void block_native(const hal_block *block, hal_native_memory *native);
hal_status block_wrap(hal_plugin_device *device, const hal_native_memory *native, hal_block *block,
                      uint64_t *offset);
hal_status span_map(hal_plugin_device *device, const hal_span *span, hal_access access);
hal_status span_unmap(hal_plugin_device *device, const hal_span *span, hal_access access);

hal_status kernel_create(hal_plugin_device *device, const hal_kernel_desc *desc,
                         hal_plugin_kernel **kernel);
void kernel_destroy(hal_plugin_device *device, hal_plugin_kernel *kernel);
hal_status kernel_binary(hal_plugin_device *device, hal_plugin_kernel *kernel, void **binary,
                         uint64_t *size);

hal_status queue_create(hal_plugin_device *device, hal_plugin_queue **queue);
void queue_destroy(hal_plugin_queue *queue);
void queue_native(hal_plugin_queue *queue, hal_native_queue *native);
hal_status queue_barrier(hal_plugin_queue *queue, uint32_t before, uint32_t after);
hal_status queue_copy(hal_plugin_queue *queue, const hal_span *to, const hal_span *from);
hal_status queue_fill(hal_plugin_queue *queue, const hal_span *to, uint32_t pattern);
hal_status queue_dispatch(hal_plugin_queue *queue, const hal_launch *launch);
hal_status queue_dispatch_indirect(hal_plugin_queue *queue, const hal_launch *launch,
                                   const hal_span *groups);
hal_status queue_launch_graph(hal_plugin_queue *queue, hal_plugin_graph *graph);
hal_status queue_wait(hal_plugin_queue *queue, hal_plugin_queue *other, uint64_t value);
hal_status queue_timestamp(hal_plugin_queue *queue, uint32_t slot);
hal_status queue_read_timestamp(hal_plugin_queue *queue, uint32_t slot, uint64_t *nanoseconds);
hal_status queue_flush(hal_plugin_queue *queue, uint64_t value);
hal_status queue_poll(hal_plugin_queue *queue, uint64_t value, bool *finished);
hal_status queue_sleep(hal_plugin_queue *queue, uint64_t value);

hal_status graph_create(hal_plugin_device *device, const hal_graph_desc *desc,
                        hal_plugin_graph **graph);
void graph_destroy(hal_plugin_device *device, hal_plugin_graph *graph);

#endif
