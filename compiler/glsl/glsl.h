#ifndef HAL_COMPILER_GLSL_H
#define HAL_COMPILER_GLSL_H

#include "job.h"

/* Works on a thread of its own, whose stack is large enough, and waits for it. */
hal_status glsl_compile(const struct compiler_glsl *glsl, struct compiler_output *spirv);

#endif
