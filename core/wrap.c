#include "wrap.h"

#include "native.h"
#include "queue.h"

struct loan {
    struct loan *next;
    hal_buffer *root;
    hal_release_callback release;
    void *user;
    uint64_t last_use[HAL_MAX_QUEUES];
};

static struct block *find_block(hal_device *device, const hal_block *wanted)
{
    hal_native_memory own = {}, other = {};
    device->plugin.block_native(wanted, &own);
    for (struct block *block = device->blocks; block; block = block->older) {
        device->plugin.block_native(&block->native, &other);
        /* An empty block may have been given away, and its handle have come again. */
        if (block->allocation_count && other.handle == own.handle)
            return block;
    }
    return nullptr;
}

/* For memory that libhal itself handed out. */
static hal_status find_root(hal_device *device, const struct block *block, uint64_t offset,
                            uint64_t size, hal_buffer **root)
{
    FOR_EACH_BUFFER(*root, device) {
        const hal_buffer *buffer = *root;
        if (!buffer->parent && buffer->allocation.block == block && offset >= buffer->offset &&
            offset + size <= buffer->offset + buffer->size)
            return HAL_OK;
    }
    return FAIL(HAL_ERROR_INVALID_ARGUMENT, "the memory is libhal's, but lies in no live buffer");
}

/* Takes `native` over, even when it fails. */
static hal_status adopt(hal_device *device, const hal_block *native, hal_buffer **made)
{
    struct allocation allocation;
    TRY(pool_adopt(&device->pools[FOREIGN_POOL], native, &allocation));
    hal_status status = buffer_make_root(device, &allocation, native->size, made);
    if (status == HAL_OK)
        allocation.block->root = *made;
    return status;
}

static hal_status root_around(hal_device *device, const hal_native_memory *given, uint64_t *offset,
                              hal_buffer **root)
{
    hal_block native = {.flags = HAL_BLOCK_FOREIGN};
    TRY(device_check(device, device->plugin.block_wrap(device->native, given, &native, offset)));
    bool fits = *offset <= native.size && given->size <= native.size - *offset;
    struct block *block = fits ? find_block(device, &native) : nullptr;
    if (fits && !block)
        return adopt(device, &native, root);
    device->plugin.block_free(device->native, &native);
    if (!fits)
        return FAIL(HAL_ERROR_OUT_OF_RANGE,
                    "%" PRIu64 " bytes at offset %" PRIu64
                    " leave the native allocation, which has "
                    "%" PRIu64,
                    given->size, *offset, native.size);
    *root = block->root;
    return *root ? HAL_OK : find_root(device, block, *offset, given->size, root);
}

static hal_status make_wrapper(hal_device *device, const hal_native_memory *given,
                               struct loan *loan, hal_buffer **wrapper)
{
    TRY(device_usable(device));
    uint64_t offset = 0;
    TRY(root_around(device, given, &offset, &loan->root));
    /* So that a new root goes again if no view of it can be made. */
    loan->root->holds++;
    hal_status status =
        buffer_make_view(loan->root, offset - loan->root->offset, given->size, wrapper);
    if (status == HAL_OK)
        (*wrapper)->loan = loan;
    buffer_drop_hold(loan->root);
    return status;
}

hal_status wrap_memory(hal_device *device, const char *api, const hal_native_memory *native,
                       hal_release_callback release, void *user, hal_buffer **buffer)
{
    CLEAR_OUT(buffer);
    REQUIRE_POINTER(device);
    REQUIRE_POINTER(native);
    TRY(native_check_api(device, api));
    REQUIRE(native->handle, "the native handle is 0");
    REQUIRE(native->offset <= INT64_MAX, "offset %" PRIu64 " wraps", native->offset);
    struct loan *loan = malloc(sizeof *loan);
    if (!loan)
        return FAIL_NO_MEMORY();
    *loan = (struct loan){.release = release, .user = user};
    hal_status status = LOCKED(device, make_wrapper(device, native, loan, buffer));
    if (status != HAL_OK)
        free(loan);
    return status;
}

hal_status hal_buffer_wrap(hal_device *device, const char *api, const hal_native_memory *native,
                           hal_release_callback release, void *user, hal_buffer **buffer)
{
    return REPORT(wrap_memory(device, api, native, release, user, buffer));
}

void loan_end(struct loan *loan)
{
    hal_device *device = loan->root->device;
    for (unsigned i = 0; i < device->queue_count; i++)
        loan->last_use[i] = queue_last_use(device->queues[i], &loan->root->uses);
    struct loans *loans = &device->loans;
    *(loans->first ? &loans->last->next : &loans->first) = loan;
    loans->last = loan;
}

void loans_return(hal_device *device)
{
    for (struct loan *loan;
         (loan = device->loans.first) && device_has_finished(device, loan->last_use); free(loan)) {
        device->loans.first = loan->next;
        buffer_drop_hold(loan->root);
        pool_shed(&device->pools[FOREIGN_POOL]);
        device_unlock(device);
        if (loan->release)
            loan->release(loan->user);
        device_lock(device);
    }
}
