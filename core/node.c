#include "node.h"

#include "buffer.h"
#include "staging.h"

static hal_status prepare_pattern(hal_device *device, struct node *node)
{
    struct staged *staged;
    TRY(staging_acquire(device, 2 * sizeof node->pattern, &staged));
    memcpy(staged_data(staged), (uint32_t[]){node->pattern, node->pattern}, staged->size);
    if (node->pattern_bytes)
        staging_release(staged);
    else
        node->pattern_bytes = staged;
    return HAL_OK;
}

/* Checks the node as it would be with this description. May wait. */
static hal_status prepare(hal_device *device, struct node *node, const hal_dispatch_desc *desc)
{
    struct bound bound;
    if (node->type == COMMAND_DISPATCH)
        return dispatch_bind(device, desc, &bound);
    for (uint32_t slot = 0; slot < desc->buffer_count; slot++)
        TRY(buffer_check(device, desc->buffers[slot], desc->ranges[slot].offset,
                         desc->ranges[slot].size));
    bool ragged = ((desc->buffers[0]->offset + desc->ranges->offset) | desc->ranges->size) % 4;
    return node->type == COMMAND_FILL && ragged ? prepare_pattern(device, node) : HAL_OK;
}

/* Takes `size` bytes of `space` for a copy of `from`, or for zeros. */
static void *keep(char **space, const void *from, size_t size)
{
    void *kept = *space;
    *space += size;
    return from ? memcpy(kept, from, size) : kept;
}

static bool uses_slot(const struct node *node, uint32_t slot)
{
    return slot < node->desc.buffer_count &&
           (!node->desc.pipeline || node->desc.pipeline->info.access[slot] != HAL_ACCESS_NONE);
}

static struct node *copy_node(const struct node *given)
{
    const hal_dispatch_desc *desc = &given->desc;
    uint32_t slots = desc->pipeline ? desc->pipeline->info.slot_count : desc->buffer_count;
    size_t push_size = desc->pipeline ? desc->pipeline->info.push_size : 0;
    size_t reached_size = desc->reached_count * sizeof *desc->reached;
    char *space = calloc(1, sizeof *given + slots * (sizeof *desc->buffers + sizeof *desc->ranges) +
                                reached_size + push_size);
    if (!space)
        return nullptr;
    struct node *node = keep(&space, given, sizeof *given);
    node->desc.buffers = node->buffers = keep(&space, desc->buffers, slots * sizeof *desc->buffers);
    node->desc.ranges = keep(&space, desc->ranges, slots * sizeof *desc->ranges);
    node->desc.reached = keep(&space, desc->reached, reached_size);
    node->desc.push = node->push = keep(&space, desc->push, push_size);
    node->desc.buffer_count = slots;
    node->desc.push_size = push_size;
    return node;
}

hal_status node_create(hal_device *device, const struct node *given, struct node **made)
{
    struct node checked = *given;
    TRY(prepare(device, &checked, &checked.desc));
    struct node *node = copy_node(&checked);
    if (!node) {
        if (checked.pattern_bytes)
            staging_release(checked.pattern_bytes);
        return FAIL_NO_MEMORY();
    }
    for (uint32_t slot = 0; slot < node->desc.buffer_count; slot++)
        if (uses_slot(node, slot))
            node->buffers[slot]->holds++;
    for (uint32_t i = 0; i < node->desc.reached_count; i++)
        node->desc.reached[i].buffer->holds++;
    if (node->desc.pipeline)
        node->desc.pipeline->holds++;
    *made = node;
    return HAL_OK;
}

hal_status node_set_buffer(hal_device *device, struct node *node, uint32_t slot, hal_buffer *buffer)
{
    REQUIRE(uses_slot(node, slot), "it does not use slot %u", slot);
    REQUIRE_POINTER(buffer);
    hal_buffer *buffers[HAL_MAX_SLOTS];
    hal_dispatch_desc desc = node->desc;
    desc.buffers = memcpy(buffers, node->buffers, desc.buffer_count * sizeof *buffers);
    buffers[slot] = buffer;
    TRY(prepare(device, node, &desc));
    buffer->holds++;
    buffer_drop_hold(node->buffers[slot]);
    node->buffers[slot] = buffer;
    return HAL_OK;
}

void node_drop_buffers(struct node *node)
{
    for (uint32_t slot = 0; slot < node->desc.buffer_count; slot++)
        if (uses_slot(node, slot))
            buffer_drop_hold(node->buffers[slot]);
    for (uint32_t i = 0; i < node->desc.reached_count; i++)
        buffer_drop_hold(node->desc.reached[i].buffer);
}

void node_destroy(struct node *node)
{
    if (node->desc.pipeline) {
        node->desc.pipeline->holds--;
        node->desc.pipeline->device->has_garbage = true;
    }
    if (node->pattern_bytes)
        staging_release(node->pattern_bytes);
    free(node);
}
