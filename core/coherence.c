#include "coherence.h"

#include "mapping.h"
#include "timeline.h"

#include <xxhash.h>

struct extent atoms_around(const hal_buffer *root, struct extent extent)
{
    uint64_t atom = buffer_block(root)->atom_size;
    return atom ? (struct extent){extent.begin / atom * atom, round_up(extent.end, atom)} : extent;
}

static unsigned char *host_bytes(const hal_buffer *root, uint64_t offset)
{
    return (unsigned char *)buffer_block(root)->host + offset;
}

/* Invalidating an atom discards the host's unflushed writes to all of it. Putting bytes back is no
 * cure unless the host did write them: stale ones would dirty a cache line, and later overwrite the
 * device's. A hash of each atom as it was last in step tells the two cases apart. */
static uint64_t hash_atom(const hal_buffer *root, uint64_t offset)
{
    return XXH3_64bits(host_bytes(root, offset), buffer_block(root)->atom_size);
}

static uint64_t *hash_in_step(const hal_buffer *root, uint64_t offset)
{
    return &root->host->atom_hashes[(offset - root->offset) / buffer_block(root)->atom_size];
}

static hal_status call_plugin(hal_buffer *root, struct extent atoms, hal_access access, bool flush)
{
    hal_device *device = root->device;
    hal_span span = {buffer_block(root), atoms.begin, atoms.end - atoms.begin};
    if (!span.block->atom_size || !span.size)
        return HAL_OK;
    TRY(device_check(device, (flush ? device->plugin.unmap : device->plugin.map)(device->native,
                                                                                 &span, access)));
    if (root->host->atom_hashes && (!flush || (access & HAL_ACCESS_WRITE)))
        for (uint64_t offset = atoms.begin; offset < atoms.end; offset += span.block->atom_size)
            *hash_in_step(root, offset) = hash_atom(root, offset);
    return HAL_OK;
}

hal_status atoms_invalidate(hal_buffer *root, struct extent atoms, hal_access access)
{
    return call_plugin(root, atoms, access, false);
}

hal_status atoms_flush(hal_buffer *root, struct extent atoms, hal_access access)
{
    return call_plugin(root, atoms, access, true);
}

/* The first atoms past `rest.begin` that a mapping may have written, or none at `rest.end`. */
static struct extent first_written(const hal_buffer *root, struct extent rest)
{
    struct extent first = {rest.end, rest.end};
    for (const struct mapping *mapping = first_mapping(root); mapping; mapping = mapping->next)
        if (mapping_may_write(mapping) && mapping->atoms.end > rest.begin &&
            mapping->atoms.begin < first.begin)
            first = mapping->atoms;
    return first;
}

/* Atoms that a mapping is writing keep a hash of 0, and so count as written. */
static hal_status bring_in_step(hal_buffer *root)
{
    struct extent rest =
        atoms_around(root, (struct extent){root->offset, root->offset + root->size});
    while (rest.begin < rest.end) {
        struct extent written = first_written(root, rest);
        TRY(atoms_invalidate(root, (struct extent){rest.begin, max_u64(rest.begin, written.begin)},
                             HAL_ACCESS_READ));
        rest.begin = written.end;
    }
    return HAL_OK;
}

hal_status coherence_watch(hal_buffer *root)
{
    uint64_t atom = buffer_block(root)->atom_size;
    if (atom <= 1 || root->host->atom_hashes)
        return HAL_OK;
    root->host->atom_hashes = calloc(root->size / atom + 1, sizeof(uint64_t));
    if (!root->host->atom_hashes)
        return FAIL_NO_MEMORY();
    hal_status status = bring_in_step(root);
    if (status != HAL_OK) {
        free(root->host->atom_hashes);
        root->host->atom_hashes = nullptr;
    }
    return status;
}

static void put_back(unsigned char *memory, const unsigned char *saved, uint64_t begin,
                     uint64_t end)
{
    for (uint64_t i = begin; i < end; i++)
        if (memory[i] != saved[i])
            memory[i] = saved[i];
}

static hal_status synchronize_part_of_atom(hal_buffer *root, struct extent bytes, bool flush)
{
    if (bytes.begin >= bytes.end)
        return HAL_OK;
    struct extent atom = atoms_around(root, bytes);
    uint64_t size = atom.end - atom.begin;
    uint64_t begin = bytes.begin - atom.begin, end = bytes.end - atom.begin;
    /* The whole atom is written back, so the device must not be writing the rest of it. */
    if (flush)
        TRY(device_wait_for_hazards(root->device, &root->uses, atom, false));

    unsigned char *memory = host_bytes(root, atom.begin), saved[MIN_GRANULE];
    bool written = hash_atom(root, atom.begin) != *hash_in_step(root, atom.begin);
    memcpy(saved, memory, size);
    TRY(atoms_invalidate(root, atom, HAL_ACCESS_READ));
    hal_status status = HAL_OK;
    if (flush) {
        put_back(memory, saved, begin, end);
        status = atoms_flush(root, atom, HAL_ACCESS_WRITE);
    }
    if (written) {
        put_back(memory, saved, 0, begin);
        put_back(memory, saved, end, size);
    }
    return status;
}

hal_status bytes_synchronize(hal_buffer *root, struct extent bytes, bool flush)
{
    uint64_t atom = buffer_block(root)->atom_size;
    if (!atom)
        return HAL_OK;
    uint64_t begin = min_u64(round_up(bytes.begin, atom), bytes.end);
    struct extent whole = {begin, max_u64(begin, bytes.end / atom * atom)};
    TRY(synchronize_part_of_atom(root, (struct extent){bytes.begin, whole.begin}, flush));
    TRY(call_plugin(root, whole, flush ? HAL_ACCESS_WRITE : HAL_ACCESS_READ, flush));
    return synchronize_part_of_atom(root, (struct extent){whole.end, bytes.end}, flush);
}
