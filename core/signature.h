/* Working out what a pipeline takes: its slots, parameters and push bytes. Both check the result
 * against the device's limits. */
#ifndef HAL_CORE_SIGNATURE_H
#define HAL_CORE_SIGNATURE_H

#include "compiler/compiler.h"
#include "pipeline.h"

hal_status signature_from_reflection(hal_pipeline *pipeline, const hal_pipeline_desc *desc,
                                     const struct compiler_request *request,
                                     const struct compiler_reflection *reflection);

hal_status signature_from_arguments(hal_pipeline *pipeline, const hal_pipeline_desc *desc);

#endif
