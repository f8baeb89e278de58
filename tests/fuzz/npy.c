/* A libFuzzer target for .npy files. What is read must come back the same from its own header. */
#include "npy.h"
#include "libfuzzer.h"

#include <stdlib.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct array_layout layout, again;
    if (npy_parse(data, size, &layout) != nullptr)
        return 0;
    uint64_t elements = array_size(&layout);
    char *file = elements <= size ? calloc(NPY_MAX_WRITTEN_HEADER + elements, 1) : nullptr;
    if (!file || npy_parse(file, npy_write_header(&layout, file) + elements, &again) != nullptr ||
        again.rank != layout.rank || again.type.kind != layout.type.kind ||
        memcmp(again.shape, layout.shape, layout.rank * sizeof *layout.shape) != 0)
        abort();
    free(file);
    return 0;
}
