/* Kernels. A binary is a hash of the code, so one that belongs to other code is noticed. */
#include "internal.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define BINARY_SIZE (64 << 10) /* so that a few of them fill a small cache */

/* The CPU example's. */
cpu_kernel affine, echo, locate, weigh;

static cpu_kernel *find_function(const char *entry)
{
    static const struct {
        const char *name;
        cpu_kernel *function;
    } functions[] = {{"affine", affine}, {"echo", echo}, {"locate", locate}, {"weigh", weigh}};
    for (size_t i = 0; i < sizeof functions / sizeof *functions; i++)
        if (strcmp(entry, functions[i].name) == 0)
            return functions[i].function;
    return nullptr;
}

/* Gives up after ten seconds, so that compiles which take turns fail a test and do not hang it. */
static void meet_other_compilers(uint64_t wanted)
{
    static _Atomic uint64_t present;
    uint64_t now = ++present, most = COUNTER(most_compilers);
    while (now > most && !atomic_compare_exchange_weak(&COUNTER(most_compilers), &most, now))
        continue;
    for (int waits = 0; COUNTER(most_compilers) < wanted && waits < 10000; waits++)
        usleep(1000);
    present--;
}

hal_status kernel_create(hal_plugin_device *device, const hal_kernel_desc *desc,
                         hal_plugin_kernel **kernel)
{
    MAY_FAIL(device);
    const uint8_t *code = desc->code;
    GUARANTEED((uintptr_t)code % 8 == 0 && code[desc->code_size] == '\0');
    cpu_kernel *function = desc->portable ? nullptr : find_function(desc->entry);
    if (!desc->portable && !function)
        return host->fail(HAL_ERROR_COMPILE, "no built-in kernel is called %s", desc->entry);
    meet_other_compilers(device->backend->compilers);

    uint64_t hash = 0;
    for (uint64_t i = 0; i < desc->code_size; i++)
        hash = hash * 1000003 + code[i];
    if (desc->binary) {
        GUARANTEED(desc->binary_size == BINARY_SIZE && !memcmp(desc->binary, &hash, sizeof hash));
        COUNTER(binary_loads)++;
    } else {
        COUNTER(compiles)++;
    }

    *kernel = allocate(sizeof **kernel);
    (*kernel)->function = function;
    (*kernel)->code_hash = hash;
    memcpy((*kernel)->group_size, desc->group_size, sizeof desc->group_size);
    COUNTER(kernels)++;
    return HAL_OK;
}

void kernel_destroy(hal_plugin_device *device, hal_plugin_kernel *kernel)
{
    outrun_flaw(device);
    GUARANTEED(kernel->users == 0);
    COUNTER(kernels)--;
    free(kernel);
}

hal_status kernel_binary(hal_plugin_device *device, hal_plugin_kernel *kernel, void **binary,
                         uint64_t *size)
{
    MAY_FAIL(device);
    *size = BINARY_SIZE;
    *binary = memcpy(allocate(BINARY_SIZE), &kernel->code_hash, sizeof kernel->code_hash);
    return HAL_OK;
}
