/* Telling the program where its memory is. */
#include "accounting.h"

#include "buffer.h"
#include "graph.h"
#include "log.h"
#include "mapping.h"
#include "pipeline.h"
#include "timeline.h"

static hal_buffer_info describe_buffer(const hal_buffer *buffer)
{
    const hal_buffer *root = buffer->root;
    const struct block *block = root->allocation.block;
    return (hal_buffer_info){
        .size = buffer->size,
        .device = buffer->device,
        .budget = root->budget,
        .label = root->label ? root->label : "",
        .parent = buffer->parent && buffer->loan ? nullptr : buffer->parent,
        .block = block->number,
        .block_size = block->native.size,
        .block_offset = buffer->offset,
        .address = block->native.address ? block->native.address + buffer->offset : 0,
        .kind = block->native.kind,
        .dedicated = !root->allocation.range,
        .only_owner = block->handle_count == (buffer->references > 0),
    };
}

static hal_status gather_buffer(const hal_buffer *buffer, hal_buffer_info *info)
{
    TRY(buffer_check(buffer->device, buffer, 0, 0));
    *info = describe_buffer(buffer);
    return HAL_OK;
}

static hal_status query_buffer(const hal_buffer *buffer, hal_buffer_info *info)
{
    CLEAR_RESULT(info);
    REQUIRE_POINTER(buffer);
    return LOCKED(buffer->device, gather_buffer(buffer, info));
}

hal_status hal_buffer_query(const hal_buffer *buffer, hal_buffer_info *info)
{
    return REPORT(query_buffer(buffer, info));
}

/* Work that finished unnoticed would make the figures too high. A lost device keeps its last. */
static hal_status catch_up(hal_device *device)
{
    return device->lost || device->section ? HAL_OK : device_poll(device);
}

static hal_budget_info describe_budget(const hal_budget *budget)
{
    return (hal_budget_info){budget->name, budget->limit, budget->used, budget->peak};
}

static hal_status gather_budget(const hal_budget *budget, hal_budget_info *info)
{
    TRY(catch_up(budget->device));
    *info = describe_budget(budget);
    return HAL_OK;
}

static hal_status query_budget(const hal_budget *budget, hal_budget_info *info)
{
    CLEAR_RESULT(info);
    REQUIRE_POINTER(budget);
    return LOCKED(budget->device, gather_budget(budget, info));
}

hal_status hal_budget_query(const hal_budget *budget, hal_budget_info *info)
{
    return REPORT(query_budget(budget, info));
}

static hal_status gather_stats(hal_device *device, hal_memory_stats *stats)
{
    TRY(catch_up(device));
    device_collect_garbage(device);
    if (device->plugin.memory_info && !device->lost)
        TRY(device_check(device, device->plugin.memory_info(device->native, &stats->driver_free,
                                                            &stats->driver_total)));
    for (int kind = 0; kind < HAL_MEMORY_KIND_COUNT; kind++) {
        stats->kinds[kind] = device->pools[kind].stats;
        stats->kinds[kind].largest_free_range = pool_largest_free(&device->pools[kind]);
    }
    stats->budget = describe_budget(&device->budget);
    stats->block_size = device->pools[HAL_MEMORY_DEVICE].block_size;
    stats->staging = device->pools[STAGING_POOL].stats.reserved;
    return HAL_OK;
}

static hal_status query_stats(hal_device *device, hal_memory_stats *stats)
{
    CLEAR_RESULT(stats);
    REQUIRE_POINTER(device);
    return LOCKED(device, gather_stats(device, stats));
}

hal_status hal_device_memory_stats(hal_device *device, hal_memory_stats *stats)
{
    return REPORT(query_stats(device, stats));
}

static bool is_hidden(const hal_buffer *buffer)
{
    return !buffer->parent && is_foreign(buffer);
}

/* The list, its entries and their labels are one allocation. */
static hal_status gather_buffers(hal_device *device, hal_buffer_list **list)
{
    const hal_buffer *buffer;
    size_t count = 0, text_size = 0;
    FOR_EACH_BUFFER(buffer, device) {
        count += !is_hidden(buffer);
        text_size += strlen(describe_buffer(buffer).label) + 1;
    }
    *list = malloc(sizeof **list + count * sizeof(hal_buffer_info) + text_size);
    if (!*list)
        return FAIL_NO_MEMORY();
    hal_buffer_info *info = (hal_buffer_info *)(*list + 1);
    char *text = (char *)(info + count);
    **list = (hal_buffer_list){info, count};
    FOR_EACH_BUFFER(buffer, device) {
        if (is_hidden(buffer))
            continue;
        *info = describe_buffer(buffer);
        const char *label = info->label;
        info++->label = text;
        text = stpcpy(text, label) + 1;
    }
    return HAL_OK;
}

static int larger_first(const void *a, const void *b)
{
    const hal_buffer_info *first = a, *second = b;
    return (first->size < second->size) - (first->size > second->size);
}

static hal_status list_buffers(hal_device *device, hal_buffer_list **list)
{
    CLEAR_OUT(list);
    REQUIRE_POINTER(device);
    TRY(LOCKED(device, gather_buffers(device, list)));
    qsort(*list + 1, (*list)->buffer_count, sizeof(hal_buffer_info), larger_first);
    return HAL_OK;
}

hal_status hal_buffer_list_create(hal_device *device, hal_buffer_list **list)
{
    return REPORT(list_buffers(device, list));
}

void hal_buffer_list_release(hal_buffer_list *list)
{
    free(list);
}

uint64_t report_leaks(hal_device *device, hal_log_level level)
{
    uint64_t count = 0;
    const hal_buffer *buffer;
    FOR_EACH_BUFFER(buffer, device) {
        if (buffer->references) {
            log_message(level, "not released: %s \"%s\", %" PRIu64 " bytes",
                        buffer->parent ? "view of" : "buffer", buffer_label(buffer), buffer->size);
            count++;
        }
        for (const struct mapping *mapping = buffer->parent ? nullptr : first_mapping(buffer);
             mapping; mapping = mapping->next, count++)
            log_message(level, "not released: mapping of \"%s\", %" PRIu64 " bytes",
                        buffer_label(buffer), mapping->given.size);
    }
    for (const hal_pipeline *pipeline = device->pipelines; pipeline;
         pipeline = pipeline->next, count++)
        log_message(level, "not released: pipeline \"%s\"", pipeline->label);
    for (const hal_graph *graph = device->graphs; graph; graph = graph->next, count++)
        log_message(level, "not released: graph \"%s\"", graph->label);
    uint64_t queue_count = 0;
    for (unsigned i = 0; i < device->queue_count; i++)
        queue_count += device->queues[i]->references;
    if (queue_count || device->event_count)
        log_message(level, "not released: %" PRIu64 " queues and %" PRIu64 " events", queue_count,
                    device->event_count);
    count += queue_count + device->event_count;
    for (const hal_budget *budget = device->budget.next; budget; budget = budget->next) {
        if (!budget->released) {
            log_message(level, "not released: budget \"%s\"", budget->name);
            count++;
        }
    }
    return count;
}

uint64_t hal_device_report_leaks(hal_device *device)
{
    if (!device || forked)
        return 0;
    device_lock(device);
    uint64_t count = report_leaks(device, HAL_LOG_WARNING);
    device_unlock(device);
    return count;
}

static hal_status trim(hal_device *device)
{
    TRY(device_wait_all(device));
    loans_return(device);
    device_trim(device);
    return HAL_OK;
}

hal_status hal_device_trim(hal_device *device)
{
    return REPORT(device ? LOCKED(device, trim(device)) : FAIL_NULL(device));
}
