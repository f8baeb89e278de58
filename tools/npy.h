/* NumPy's .npy format, in memory. */
#ifndef HAL_TOOLS_NPY_H
#define HAL_TOOLS_NPY_H

#include "scalar.h"

#include <stddef.h>

#define ARRAY_MAX_RANK 64 /* as in NumPy */
#define NPY_MAX_WRITTEN_HEADER 2048

/* Of a little-endian array in C order. */
struct array_layout {
    struct scalar_type type;
    uint32_t rank;
    uint64_t shape[ARRAY_MAX_RANK];
};

/* In bytes; UINT64_MAX when that overflows. */
uint64_t array_size(const struct array_layout *layout);

bool npy_has_magic(const void *file, size_t size);

/* Reads a whole file of format version 1, 2 or 3, whose last array_size() bytes are the elements.
 * Returns NULL, or why the file cannot be used. */
const char *npy_parse(const void *file, size_t size, struct array_layout *layout);

/* Writes what comes before the elements, and returns its size. */
size_t npy_write_header(const struct array_layout *layout, char header[NPY_MAX_WRITTEN_HEADER]);

#endif
