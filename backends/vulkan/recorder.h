/* Writes commands into one command buffer: a queue's batch, or a graph. */
#ifndef HAL_VULKAN_RECORDER_H
#define HAL_VULKAN_RECORDER_H

#include "backend.h"

struct barrier {
    VkPipelineStageFlags from_stages;
    VkPipelineStageFlags to_stages;
    VkAccessFlags from_access;
    VkAccessFlags to_access;
};

struct recorder {
    hal_plugin_device *device;
    VkCommandPool pool;
    VkCommandBuffer commands;
    /* For kernels that cannot push their descriptors. */
    struct set_pool *set_pools;
    struct set_pool *current_set_pool;

    struct barrier pending; /* until the next command shows what else it must cover */
    bool uniforms_stale;    /* no barrier has reached uniform reads since the last write */
    bool writes_for_host;
    const hal_plugin_kernel *kernel;
    VkDescriptorBufferInfo bound[HAL_MAX_SLOTS];
};

struct hal_plugin_graph {
    struct recorder recorder;
};

/* Starts afresh. The recorder is zeroed at first, and its earlier commands have finished. */
hal_status recorder_begin(struct recorder *recorder, hal_plugin_device *device,
                          VkCommandBufferLevel level);
hal_status recorder_end(struct recorder *recorder);
void recorder_destroy(struct recorder *recorder);

void record_barrier(struct recorder *recorder, uint32_t before, uint32_t after);
void record_host_barrier(struct recorder *recorder);
void record_copy(struct recorder *recorder, const hal_span *to, const hal_span *from);
void record_fill(struct recorder *recorder, const hal_span *to, uint32_t pattern);
/* `groups` is NULL unless the dispatch is indirect. */
hal_status record_dispatch(struct recorder *recorder, const hal_launch *launch,
                           const hal_span *groups);
void record_graph(struct recorder *recorder, const hal_plugin_graph *graph);
void record_timestamp(struct recorder *recorder, VkQueryPool pool, uint32_t slot);

#endif
