/* Handing native objects to the program: on loan, for a section of its own work, or for good. */
#include "native.h"

#include "batch.h"
#include "dispatch.h"
#include "queue.h"
#include "timeline.h"

hal_status native_check_api(const hal_device *device, const char *api)
{
    const char *own = device->plugin.native_api;
    if (!own)
        return FAIL(HAL_ERROR_UNSUPPORTED, "backend %s shares no native objects",
                    device->info.backend);
    REQUIRE_POINTER(api);
    if (strcmp(api, own) != 0)
        return FAIL(HAL_ERROR_UNSUPPORTED, "the device's API is %s, not %s", own, api);
    return HAL_OK;
}

static hal_status describe_queue(hal_queue *queue, const char *api, hal_native_queue *native)
{
    TRY(native_check_api(queue->device, api));
    queue->device->plugin.queue_native(queue->native, native);
    return HAL_OK;
}

static hal_status get_queue(hal_queue *queue, const char *api, hal_native_queue *native)
{
    CLEAR_RESULT(native);
    REQUIRE_POINTER(queue);
    return LOCKED(queue->device, describe_queue(queue, api, native));
}

hal_status hal_queue_native(hal_queue *queue, const char *api, hal_native_queue *native)
{
    return REPORT(get_queue(queue, api, native));
}

hal_status native_describe(const hal_buffer *buffer, const char *api, hal_native_memory *native)
{
    TRY(buffer_check(buffer->device, buffer, 0, 0));
    TRY(native_check_api(buffer->device, api));
    buffer->device->plugin.block_native(buffer_block(buffer), native);
    native->offset = buffer->offset;
    native->size = buffer->size;
    return HAL_OK;
}

static hal_status get_buffer(hal_buffer *buffer, const char *api, hal_native_memory *native)
{
    CLEAR_RESULT(native);
    REQUIRE_POINTER(buffer);
    return LOCKED(buffer->device, native_describe(buffer, api, native));
}

hal_status hal_buffer_native(hal_buffer *buffer, const char *api, hal_native_memory *native)
{
    return REPORT(get_buffer(buffer, api, native));
}

/* Two markers stand for the section. The first is flushed ahead of the program's work. The second
 * is held until that was submitted, so it finishes after it, and the end cannot fail. */
static hal_status record_markers(hal_queue *queue, const struct touch *touches, uint32_t count)
{
    for (uint64_t opening = 0;;) {
        struct command *marker;
        TRY(queue_record(queue, COMMAND_NATIVE, touches, count, 0, &marker));
        if (opening && queue->recorded == opening + 1 && queue->issued == opening)
            return HAL_OK;
        opening = queue->recorded;
        TRY(queue_flush(queue, opening));
    }
}

static hal_status begin(hal_queue *queue, const hal_buffer_use *uses, uint32_t count)
{
    hal_device *device = queue->device;
    TRY(native_check_api(device, device->plugin.native_api));
    REQUIRE(uses || !count, "uses is NULL");
    if (count > HAL_MAX_SLOTS)
        return FAIL(HAL_ERROR_LIMIT, "use_count is %u, past the limit of %d", count, HAL_MAX_SLOTS);
    struct touch touches[HAL_MAX_SLOTS];
    for (uint32_t i = 0; i < count; i++)
        TRY(dispatch_reach(device, &uses[i], &touches[i]));
    TRY(record_markers(queue, touches, count));
    device->section = queue;
    device->section_thread = pthread_self();
    return HAL_OK;
}

hal_status hal_queue_begin_native(hal_queue *queue, const hal_buffer_use *uses, uint32_t use_count)
{
    return REPORT(queue ? LOCKED(queue->device, begin(queue, uses, use_count)) : FAIL_NULL(queue));
}

static hal_status end(hal_queue *queue)
{
    hal_device *device = queue->device;
    REQUIRE(device->section == queue, "no native work was begun on this queue");
    device->section = nullptr;
    device_announce_change(device);
    queue_start(queue);
    return device_usable(device);
}

hal_status hal_queue_end_native(hal_queue *queue)
{
    return REPORT(queue ? LOCKED(queue->device, end(queue)) : FAIL_NULL(queue));
}

static hal_status give_away(hal_buffer *buffer, const char *api, hal_native_memory *native)
{
    hal_native_memory described = {};
    TRY(native_describe(buffer, api, &described));
    struct block *block = buffer->root->allocation.block;
    REQUIRE(!buffer->parent, "it is a view or a wrapper");
    REQUIRE(block->native.kind == HAL_MEMORY_DEVICE, "it is not device memory");
    TRY(device_wait_all(buffer->device));
    REQUIRE(buffer->references == 1 && !buffer->holds && block->allocation_count == 1,
            "it is not its block's only owner: make it with HAL_BUFFER_DEDICATED, and release its "
            "views and graphs");
    block->native.flags |= HAL_BLOCK_FOREIGN;
    block->reusable = false;
    *native = described;
    buffer_drop_reference(buffer);
    return HAL_OK;
}

static hal_status detach(hal_buffer *buffer, const char *api, hal_native_memory *native)
{
    CLEAR_RESULT(native);
    REQUIRE_POINTER(buffer);
    hal_device *device = buffer->device;
    TRY(LOCKED(device, give_away(buffer, api, native)));
    device_lock(device);
    device_release_and_unlock(device);
    return HAL_OK;
}

hal_status hal_buffer_detach(hal_buffer *buffer, const char *api, hal_native_memory *native)
{
    return REPORT(detach(buffer, api, native));
}
