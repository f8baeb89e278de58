#ifndef HAL_COMPILER_TRANSLATE_H
#define HAL_COMPILER_TRANSLATE_H

#include "spirv/module.h"

/* CUDA C or OpenCL C for a module that has been validated and reflected. */
struct bytes translate(const struct module *module, const struct compiler_request *request,
                       struct compiler_reflection *reflection);

#endif
