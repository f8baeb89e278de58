/* Advice and prefetch, for managed memory. */
#include "batch.h"
#include "buffer.h"
#include "mapping.h"
#include "names.h"

static hal_status check_hint(hal_device *device, const hal_buffer *buffer, uint64_t offset,
                             uint64_t size)
{
    TRY(buffer_check(device, buffer, offset, size));
    hal_memory_kind kind = buffer_block(buffer)->kind;
    REQUIRE(kind == HAL_MEMORY_MANAGED,
            "buffer \"%s\" is %s memory, and hints are for managed memory", buffer_label(buffer),
            memory_kind_name(kind));
    return device_usable(device);
}

static bool has_managed_trait(const hal_device *device, uint32_t trait)
{
    return device->info.memory_traits[HAL_MEMORY_MANAGED] & trait;
}

static hal_status advise(hal_buffer *buffer, uint64_t offset, uint64_t size, hal_advice advice,
                         hal_device *location)
{
    hal_device *device = buffer->device;
    TRY(check_hint(device, buffer, offset, size));
    REQUIRE(advice >= HAL_ADVICE_SET_READ_MOSTLY && advice <= HAL_ADVICE_UNSET_ACCESSED_BY,
            "unknown advice %d", advice);
    REQUIRE(!location || location->backend == device->backend,
            "the location is a device of another backend (%s)", location->info.backend);

    bool accessed_by = advice >= HAL_ADVICE_SET_ACCESSED_BY;
    bool effective =
        has_managed_trait(device, HAL_MEMORY_ADVICE) &&
        (!accessed_by || !location || has_managed_trait(location, HAL_MEMORY_ACCESSED_BY));
    if (size == 0 || !effective || !device->plugin.advise)
        return HAL_OK;
    hal_span span = buffer_span(buffer, offset, size);
    return device_check(device, device->plugin.advise(device->native, &span, advice,
                                                      location ? location->native : nullptr));
}

hal_status hal_buffer_advise(hal_buffer *buffer, uint64_t offset, uint64_t size, hal_advice advice,
                             hal_device *location)
{
    if (!buffer)
        return REPORT(FAIL_NULL(buffer));
    return REPORT(LOCKED(buffer->device, advise(buffer, offset, size, advice, location)));
}

static hal_status prefetch(hal_queue *queue, hal_buffer *buffer, uint64_t offset, uint64_t size,
                           const hal_device *location)
{
    hal_device *device = queue->device;
    TRY(check_hint(device, buffer, offset, size));
    REQUIRE(!location || location == device,
            "the location is neither HAL_HOST nor the queue's own device");
    /* As a write, so that a mapping waits for the move, and none is moved from under its user. */
    struct touch touch = buffer_touch(buffer, offset, size, true);
    TRY(mappings_allow(&touch));
    if (size == 0 || !has_managed_trait(device, HAL_MEMORY_PREFETCH) || !device->plugin.prefetch)
        return HAL_OK;

    struct command *command;
    TRY(queue_record(queue, COMMAND_PREFETCH, &touch, 1, 0, &command));
    command->plain.transfer.to = buffer_span(buffer, offset, size);
    command->to_host = !location;
    /* A prefetch that is held back gains nothing. */
    queue_start(queue);
    return device_usable(device);
}

hal_status hal_queue_prefetch(hal_queue *queue, hal_buffer *buffer, uint64_t offset, uint64_t size,
                              hal_device *location)
{
    if (!queue)
        return REPORT(FAIL_NULL(queue));
    return REPORT(LOCKED(queue->device, prefetch(queue, buffer, offset, size, location)));
}
