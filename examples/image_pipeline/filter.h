/* Blur, then edge detection, on one device. */
#ifndef HAL_EXAMPLES_FILTER_H
#define HAL_EXAMPLES_FILTER_H

#include "picture.h"

#include <hal/hal.h>

struct filter {
    hal_device *device;
    hal_pipeline *blur;
    hal_pipeline *edges;
};

/* The filter is to be released even if this fails. */
hal_status filter_create(hal_device *device, struct filter *filter);
void filter_release(struct filter *filter);

/* From RGBA to a grey picture of the same size. */
hal_status filter_apply(const struct filter *filter, const struct picture *source,
                        struct picture *result);

#endif
