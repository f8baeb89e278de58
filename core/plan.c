#include "plan.h"

#include "buffer.h"
#include "moves.h"
#include "staging.h"

/* The uses of one allocation by the plan's own commands. */
struct local {
    hal_buffer *root;
    struct uses uses;
};

struct builder {
    struct plan *plan;
    struct barriers barriers;
    struct local *locals; /* a hash table that is never more than half full */
    size_t local_capacity;
};

static struct uses *uses_of(struct builder *builder, hal_buffer *root)
{
    size_t at = XXH3_64bits(&root, sizeof root) % builder->local_capacity;
    while (builder->locals[at].root && builder->locals[at].root != root)
        at = (at + 1) % builder->local_capacity;
    builder->locals[at].root = root;
    return &builder->locals[at].uses;
}

static hal_status add_command(struct builder *builder, enum command_type type,
                              const struct touch *touches, uint32_t touch_count,
                              size_t argument_size, struct command **added)
{
    static const uint64_t none_finished[HAL_MAX_QUEUES];
    struct plan *plan = builder->plan;
    struct command *command = *added = &plan->commands[plan->command_count];
    TRY(command_prepare(command, type, argument_size));
    plan->plain[plan->command_count++] = &command->plain;

    struct hazards hazards;
    hazards_clear(&hazards, 0, plan->command_count);
    for (uint32_t i = 0; i < touch_count; i++) {
        struct uses *uses = uses_of(builder, touches[i].root);
        uses_find_hazards(uses, none_finished, touches[i].extent, touches[i].writes, &hazards);
        TRY(uses_reserve(uses, touch_count));
    }
    command->after = hazards.after;
    command->plain.barrier = barriers_place(&builder->barriers, &hazards, command_stage(type));
    for (uint32_t i = 0; i < touch_count; i++)
        uses_add(uses_of(builder, touches[i].root), &touches[i], &hazards, command_stage(type));
    return HAL_OK;
}

static hal_status add_dispatch(struct builder *builder, const hal_device *device, struct node *node)
{
    struct bound bound;
    struct command *command;
    node->command = NO_COMMAND;
    if (grid_is_empty(node->groups))
        return HAL_OK;
    TRY(dispatch_bind(device, &node->desc, &bound));
    node->command = builder->plan->command_count;
    TRY(add_command(builder, COMMAND_DISPATCH, bound.touches, bound.count,
                    dispatch_argument_size(node->desc.pipeline, &bound), &command));
    dispatch_lay_out(command, node->desc.pipeline, &bound, node->push, node->groups);
    return HAL_OK;
}

static hal_status add_copy(struct builder *builder, const struct node *node)
{
    const hal_range *ranges = node->desc.ranges;
    struct touch touches[2];
    struct command *command;
    TRY(copy_touches(node->buffers[0], ranges[0].offset, node->buffers[1], ranges[1].offset,
                     ranges->size, touches));
    TRY(add_command(builder, COMMAND_COPY, touches, 2, 0, &command));
    command->plain.transfer = (hal_transfer){touch_span(&touches[0]), touch_span(&touches[1]), 0};
    return HAL_OK;
}

static hal_status add_fill(struct builder *builder, const struct node *node)
{
    const hal_range *range = node->desc.ranges;
    struct touch whole = buffer_touch(node->buffers[0], range->offset, range->size, true);
    struct fill_part parts[FILL_PART_COUNT];
    fill_split(&whole, node->pattern, parts);
    for (const struct fill_part *part = parts; part < parts + FILL_PART_COUNT; part++) {
        hal_transfer transfer = {.to = touch_span(&part->touch), .pattern = part->pattern};
        struct command *command;
        if (transfer.to.size == 0)
            continue;
        if (!part->whole_words) {
            transfer.from = staged_span(node->pattern_bytes);
            transfer.from.offset += (part->touch.extent.begin - whole.extent.begin) % 4;
            transfer.from.size = transfer.to.size;
        }
        TRY(add_command(builder, part->whole_words ? COMMAND_FILL : COMMAND_UPLOAD, &part->touch, 1,
                        0, &command));
        command->plain.transfer = transfer;
    }
    return HAL_OK;
}

static hal_status add_node(struct builder *builder, const hal_device *device, struct node *node)
{
    if (node->type == COMMAND_DISPATCH)
        return add_dispatch(builder, device, node);
    if (node->desc.ranges->size == 0)
        return HAL_OK;
    return node->type == COMMAND_COPY ? add_copy(builder, node) : add_fill(builder, node);
}

/* A use that a later one superseded lies within that one, so those that are left cover all. */
static hal_status gather_touches(const struct builder *builder)
{
    struct plan *plan = builder->plan;
    const struct local *end = builder->locals + builder->local_capacity;
    size_t count = 1;
    for (const struct local *local = builder->locals; local < end; local++)
        count += local->uses.count;
    free(plan->touches);
    plan->touch_count = 0;
    plan->touches = malloc(count * sizeof *plan->touches);
    if (!plan->touches)
        return FAIL_NO_MEMORY();
    for (const struct local *local = builder->locals; local < end; local++)
        for (uint32_t i = 0; i < local->uses.count; i++)
            plan->touches[plan->touch_count++] =
                (struct touch){.root = local->root,
                               .extent = local->uses.items[i].extent,
                               .writes = local->uses.items[i].writes};
    return HAL_OK;
}

static void free_commands(struct plan *plan)
{
    for (uint32_t i = 0; i < plan->command_capacity; i++)
        free(plan->commands[i].arguments);
    free(plan->commands);
    free(plan->plain);
    plan->command_capacity = 0;
}

static hal_status reserve_commands(struct plan *plan, uint32_t count)
{
    plan->command_count = 0;
    if (count <= plan->command_capacity)
        return HAL_OK;
    free_commands(plan);
    plan->commands = calloc(count, sizeof *plan->commands);
    plan->plain = calloc(count, sizeof *plan->plain);
    if (!plan->commands || !plan->plain)
        return FAIL_NO_MEMORY();
    plan->command_capacity = count;
    return HAL_OK;
}

static hal_status add_nodes(struct builder *builder, const hal_device *device,
                            struct node *const *nodes, uint32_t node_count)
{
    for (uint32_t i = 0; i < node_count; i++) {
        hal_status status = add_node(builder, device, nodes[i]);
        if (status != HAL_OK) {
            error_prepend("node %u: ", i);
            return status;
        }
    }
    return gather_touches(builder);
}

hal_status plan_build(struct plan *plan, const hal_device *device, struct node *const *nodes,
                      uint32_t node_count)
{
    struct builder builder = {.plan = plan, .local_capacity = 1};
    uint32_t most_commands = 1;
    for (uint32_t i = 0; i < node_count; i++) {
        most_commands += nodes[i]->type == COMMAND_FILL ? FILL_PART_COUNT : 1;
        builder.local_capacity += 2 * (nodes[i]->desc.buffer_count + nodes[i]->desc.reached_count);
    }
    TRY(reserve_commands(plan, most_commands));
    builder.locals = calloc(builder.local_capacity, sizeof *builder.locals);
    if (!builder.locals)
        return FAIL_NO_MEMORY();
    hal_status status = add_nodes(&builder, device, nodes, node_count);
    for (size_t i = 0; i < builder.local_capacity; i++)
        free(builder.locals[i].uses.items);
    free(builder.locals);
    return status;
}

void plan_free(struct plan *plan)
{
    free_commands(plan);
    free(plan->touches);
}
