#ifndef HAL_CORE_PIPELINE_H
#define HAL_CORE_PIPELINE_H

#include "device.h"

/* One buffer parameter of the kernel. */
struct binding {
    uint64_t max_size;
    uint32_t slot;
    bool writes;
    bool uniform;
};

struct hal_pipeline {
    hal_device *device;
    hal_plugin_kernel *kernel;
    uint32_t binding_count;
    uint32_t binding_alignment;
    uint32_t parameter_count;
    uint32_t constants_size;
    bool passes_offsets; /* ahead of the push bytes, in a translated kernel's constants */
    bool passes_sizes;
    bool portable;
    hal_pipeline_info info;
    uint32_t holds; /* by graphs */
    uint64_t last_use[HAL_MAX_QUEUES];
    struct binding bindings[HAL_MAX_SLOTS];
    hal_parameter parameters[HAL_MAX_PARAMETERS];

    hal_pipeline *next;
    hal_pipeline **link; /* what points to it */
    char label[];
};

/* Makes a pipeline that is in none of the device's lists. It must not have the lock. */
hal_status pipeline_build(hal_device *device, const hal_pipeline_desc *desc, hal_pipeline **made);

/* Has such a pipeline destroyed once nothing uses it. Needs the lock. */
void pipeline_retire(hal_pipeline *pipeline);

/* Destroys the released pipelines that the device has finished with. Needs the lock. */
void pipelines_collect(hal_device *device);

#endif
