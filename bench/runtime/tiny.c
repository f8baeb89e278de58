#include "tiny.h"

#include <stdio.h>

extern const kernel_code tiny_code;

const kernel *tiny_kernel(const contender *api, uint32_t index)
{
    static kernel kernels[MAX_KERNELS];
    static char names[FACTOR_COUNT][16];
    /* A native contender loads the code anew for each of these. */
    static kernel_code copies[MAX_KERNELS / FACTOR_COUNT];
    if (!kernels[index].object) {
        const uint32_t factor = 2 * (index % FACTOR_COUNT) + 3; /* odd, so that no bit is lost */
        snprintf(names[index % FACTOR_COUNT], sizeof *names, "tiny_%u", factor);
        copies[index / FACTOR_COUNT] = tiny_code;
        kernels[index] = (kernel){
            .code = &copies[index / FACTOR_COUNT],
            .name = names[index % FACTOR_COUNT],
            .constant = factor,
            .group_size = {GROUP_SIZE, 1},
            .buffer_count = 1,
            .push_size = sizeof(uint32_t),
        };
        api->kernel_create(&kernels[index]);
    }
    return &kernels[index];
}

void check_words(const uint32_t *before, const uint32_t *after, size_t count, effect applied)
{
    for (size_t i = 0; i < count; i++) {
        const uint32_t expected = before[i] * applied.factor + applied.addend;
        if (after[i] != expected)
            FAIL("wrong result: 0x%08x, not 0x%08x", after[i], expected);
    }
}
