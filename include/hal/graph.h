/* Commands that are recorded once and launched many times. A launch acts as those commands would,
 * in the order of recording. A graph keeps its pipelines and buffers alive. */
#ifndef HAL_GRAPH_H
#define HAL_GRAPH_H

#include <hal/base.h>
#include <hal/queue.h>

#define HAL_MAX_GRAPH_NODES 1000000

/* Makes an empty graph. `label` may be NULL. */
HAL_API hal_status hal_graph_create(hal_device *device, const char *label, hal_graph **graph);

/* Never waits for the device. */
HAL_API void hal_graph_release(hal_graph *graph);

/* Each adds one node, like the hal_queue_ call of its name. Nodes are numbered from 0, in the order
 * in which they were added, and may be added after a launch too. */
HAL_API hal_status hal_graph_dispatch(hal_graph *graph, const hal_dispatch_desc *desc, uint32_t x,
                                      uint32_t y, uint32_t z);
HAL_API hal_status hal_graph_copy(hal_graph *graph, hal_buffer *to, uint64_t to_offset,
                                  hal_buffer *from, uint64_t from_offset, uint64_t size);
HAL_API hal_status hal_graph_fill(hal_graph *graph, hal_buffer *buffer, uint64_t offset,
                                  uint64_t size, uint32_t pattern);

/* Change a node for later launches. Earlier ones, finished or not, keep what they had. */
HAL_API hal_status hal_graph_set_push(hal_graph *graph, uint32_t node, const void *push,
                                      uint64_t push_size);
HAL_API hal_status hal_graph_set_groups(hal_graph *graph, uint32_t node, uint32_t x, uint32_t y,
                                        uint32_t z);
/* The slot keeps the range that it was recorded with. A copy's slots are `to` and `from`, and a
 * fill has one. Overlap in a copy is refused at the launch, so its sides can be swapped. */
HAL_API hal_status hal_graph_set_buffer(hal_graph *graph, uint32_t node, uint32_t slot,
                                        hal_buffer *buffer);

/* Starts the graph, on any queue of its device, and does not wait for it. */
HAL_API hal_status hal_queue_launch(hal_queue *queue, hal_graph *graph);

#endif
