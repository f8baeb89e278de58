/* The kernels that the cases dispatch. docs/conformance.md defines them for plugin authors. */
#ifndef HAL_CONFORMANCE_KERNELS_H
#define HAL_CONFORMANCE_KERNELS_H

#include "trial.h"

enum kernel {
    KERNEL_AFFINE,
    KERNEL_ECHO,
    KERNEL_LOCATE,
    KERNEL_WEIGH,
    /* These exist only as portable kernels. */
    KERNEL_GAPS,
    KERNEL_STRAY,
};

#define GROUP_SIZE 64 /* of all but echo and locate */
#define ECHO_WORDS 32
#define WEIGH_SLOTS 12

struct affine_push {
    uint32_t count, scale, bias;
};

/* Makes a pipeline that the trial owns, or skips the group if the device cannot have it. */
hal_pipeline *kernel_create(struct trial *trial, enum kernel kernel);

/* The step between the offsets at which those pipelines can bind a buffer. */
uint64_t kernel_alignment(const struct trial *trial);

void kernel_dispatch(struct trial *trial, const hal_dispatch_desc *desc, uint32_t x, uint32_t y,
                     uint32_t z);

#endif
