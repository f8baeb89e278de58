#ifndef HAL_COMPILER_GLSL_H
#define HAL_COMPILER_GLSL_H

#include "job.h"

struct bytes glsl_compile(struct job *job, const struct compiler_glsl *glsl);

#endif
