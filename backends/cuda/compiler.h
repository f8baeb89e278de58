/* NVRTC, which comes with the toolkit and not the driver. It is large, so it is found at the probe
 * but loaded only by the first kernel that the cache does not have. */
#ifndef HAL_CUDA_COMPILER_H
#define HAL_CUDA_COMPILER_H

#include "common.h"

#include <limits.h>

struct compiler {
    char path[PATH_MAX]; /* "" when there is none */
    char identity[128];  /* changes when the file does */
};

/* Looks for an NVRTC whose code this driver and architecture take. `named` may be NULL. */
void compiler_find(struct compiler *compiler, const char *named, int driver_version, uint32_t arch);

/* Gives bytes from malloc(): the entry's lowered name and NULs up to a multiple of 8, then a cubin,
 * or PTX for a GPU that is newer than NVRTC. */
hal_status compiler_run(const struct compiler *compiler, uint32_t arch, const hal_kernel_desc *desc,
                        char **binary, size_t *size);

static inline size_t binary_name_size(const char *name)
{
    return strlen(name) / 8 * 8 + 8;
}

#endif
