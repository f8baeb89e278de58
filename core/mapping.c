#include "mapping.h"

#include "claims.h"
#include "coherence.h"
#include "names.h"
#include "timeline.h"

static hal_status refuse(const struct mapping *mapping)
{
    return FAIL(HAL_ERROR_MAPPED,
                "%" PRIu64 " bytes at offset %" PRIu64
                " of buffer \"%s\" are mapped for %s: unmap them first",
                mapping->given.size, mapping->extent.begin - mapping->root->offset,
                buffer_label(mapping->root),
                mapping->access & HAL_ACCESS_WRITE ? "writing" : "reading");
}

static bool bars_readers(const struct mapping *mapping)
{
    return (mapping->access & HAL_ACCESS_WRITE) ||
           (buffer_block(mapping->root)->flags & HAL_BLOCK_EXCLUSIVE_MAP);
}

hal_status mappings_allow(const struct touch *touch)
{
    for (const struct mapping *mapping = first_mapping(touch->root); mapping;
         mapping = mapping->next)
        if (mapping->given.size && (touch->writes || bars_readers(mapping)) &&
            extents_overlap(touch->extent, mapping->atoms))
            return refuse(mapping);
    return HAL_OK;
}

static hal_status check_mappable(hal_buffer *buffer, uint64_t offset, uint64_t size)
{
    TRY(buffer_check(buffer->device, buffer, offset, size));
    REQUIRE(buffer_block(buffer)->kind != HAL_MEMORY_DEVICE,
            "buffer \"%s\" is device memory, which cannot be mapped: use hal_queue_upload() and "
            "hal_download(), or make it with HAL_MEMORY_HOST or HAL_MEMORY_MANAGED",
            buffer_label(buffer));
    TRY(device_usable(buffer->device));
    hal_buffer *root = buffer->root;
    if (!root->host)
        root->host = calloc(1, sizeof *root->host);
    return root->host ? HAL_OK : FAIL_NO_MEMORY();
}

static uint32_t traits_of(const hal_buffer *buffer)
{
    return buffer->device->info.memory_traits[buffer_block(buffer)->kind];
}

/* An atom that another mapping may be writing is up to date already, and invalidating it would
 * discard those writes. Since the mappings themselves are disjoint, only the two ends can be. */
static struct extent stale_atoms(const struct mapping *mapping)
{
    struct extent stale = mapping->atoms;
    uint64_t atom = buffer_block(mapping->root)->atom_size;
    if (!(traits_of(mapping->root) & HAL_MEMORY_PERSISTENT))
        return stale;
    for (const struct mapping *other = first_mapping(mapping->root); other; other = other->next) {
        if (!mapping_may_write(other))
            continue;
        if (stale.begin < stale.end && other->atoms.begin <= stale.begin &&
            stale.begin < other->atoms.end)
            stale.begin += atom;
        if (stale.begin < stale.end && other->atoms.begin < stale.end &&
            stale.end <= other->atoms.end)
            stale.end -= atom;
    }
    return stale;
}

/* The range is reserved before the wait, so that no new command can slip in meanwhile. */
static hal_status make_ready(struct mapping *mapping)
{
    hal_buffer *root = mapping->root;
    if (mapping->given.size == 0)
        return HAL_OK;
    TRY(device_wait_for_hazards(root->device, &root->uses, mapping->atoms, bars_readers(mapping)));
    TRY(root->host->atom_hashes ? bytes_synchronize(root, mapping->extent, false)
                                : atoms_invalidate(root, stale_atoms(mapping), mapping->access));
    mapping->ready = true;
    return HAL_OK;
}

static void remove_mapping(struct mapping *mapping)
{
    struct mapping **link = &mapping->root->host->mappings;
    while (*link != mapping)
        link = &(*link)->next;
    *link = mapping->next;
    buffer_drop_hold(mapping->root);
    free(mapping);
}

static hal_status reserve(hal_buffer *buffer, uint64_t offset, uint64_t size, hal_access access,
                          hal_mapping **given)
{
    TRY(check_mappable(buffer, offset, size));
    hal_buffer *root = buffer->root;
    struct extent extent = buffer_extent(buffer, offset, size);
    struct extent atoms = size ? atoms_around(root, extent) : extent;
    claims_settle(root->device, &(struct touch){.root = root, .extent = atoms, .writes = true});
    for (const struct mapping *other = first_mapping(root); other && size; other = other->next)
        if (((access | other->access) & HAL_ACCESS_WRITE) && extents_overlap(extent, other->extent))
            return refuse(other);

    struct mapping *mapping = malloc(sizeof *mapping);
    if (!mapping)
        return FAIL_NO_MEMORY();
    *mapping = (struct mapping){
        .given = {(char *)buffer_block(root)->host + buffer->offset + offset, size},
        .next = root->host->mappings,
        .root = root,
        .extent = extent,
        .atoms = atoms,
        .access = access,
    };
    root->host->mappings = mapping;
    root->holds++;
    hal_status status = make_ready(mapping);
    if (status != HAL_OK) {
        remove_mapping(mapping);
        return status;
    }
    root->device->references++;
    *given = &mapping->given;
    return HAL_OK;
}

static hal_status map(hal_buffer *buffer, uint64_t offset, uint64_t size, hal_access access,
                      hal_mapping **mapping)
{
    CLEAR_OUT(mapping);
    REQUIRE_POINTER(buffer);
    REQUIRE(access >= HAL_ACCESS_READ && access <= HAL_ACCESS_READ_WRITE,
            "access %d is neither reading nor writing", access);
    return LOCKED(buffer->device, reserve(buffer, offset, size, access, mapping));
}

hal_status hal_buffer_map(hal_buffer *buffer, uint64_t offset, uint64_t size, hal_access access,
                          hal_mapping **mapping)
{
    return REPORT(map(buffer, offset, size, access, mapping));
}

static hal_status hand_back(const struct mapping *mapping)
{
    hal_device *device = mapping->root->device;
    /* A download may be on its way into the mapping. */
    TRY(staging_settle(device, mapping->given.data, mapping->given.size, nullptr));
    TRY(device_usable(device));
    if (!mapping->ready)
        return HAL_OK;
    if (mapping->root->host->atom_hashes && (mapping->access & HAL_ACCESS_WRITE))
        return bytes_synchronize(mapping->root, mapping->extent, true);
    return atoms_flush(mapping->root, mapping->atoms, mapping->access);
}

hal_status hal_buffer_unmap(hal_mapping *given)
{
    struct mapping *mapping = (struct mapping *)given;
    if (!mapping)
        return HAL_OK;
    if (forked)
        return REPORT(FAIL_FORKED());
    hal_device *device = mapping->root->device;
    device_lock(device);
    hal_status status = REPORT(hand_back(mapping));
    remove_mapping(mapping);
    device_release_and_unlock(device);
    return status;
}

static hal_status check_persistent(hal_buffer *buffer, uint64_t offset, uint64_t size)
{
    TRY(check_mappable(buffer, offset, size));
    if (!(traits_of(buffer) & HAL_MEMORY_PERSISTENT))
        return FAIL(HAL_ERROR_UNSUPPORTED,
                    "%s cannot keep %s memory mapped persistently: use hal_buffer_map()",
                    buffer->device->info.name, memory_kind_name(buffer_block(buffer)->kind));
    return coherence_watch(buffer->root);
}

static hal_status map_persistent(hal_buffer *buffer, void **data)
{
    CLEAR_OUT(data);
    REQUIRE_POINTER(buffer);
    TRY(LOCKED(buffer->device, check_persistent(buffer, 0, 0)));
    *data = (char *)buffer_block(buffer)->host + buffer->offset;
    return HAL_OK;
}

hal_status hal_buffer_map_persistent(hal_buffer *buffer, void **data)
{
    return REPORT(map_persistent(buffer, data));
}

static hal_status synchronize_locked(hal_buffer *buffer, uint64_t offset, uint64_t size, bool flush)
{
    TRY(check_persistent(buffer, offset, size));
    return size ? bytes_synchronize(buffer->root, buffer_extent(buffer, offset, size), flush)
                : HAL_OK;
}

static hal_status synchronize(hal_buffer *buffer, uint64_t offset, uint64_t size, bool flush)
{
    REQUIRE_POINTER(buffer);
    return LOCKED(buffer->device, synchronize_locked(buffer, offset, size, flush));
}

hal_status hal_buffer_flush(hal_buffer *buffer, uint64_t offset, uint64_t size)
{
    return REPORT(synchronize(buffer, offset, size, true));
}

hal_status hal_buffer_invalidate(hal_buffer *buffer, uint64_t offset, uint64_t size)
{
    return REPORT(synchronize(buffer, offset, size, false));
}
