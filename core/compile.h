/* The stages of a portable kernel that need the compiler module, which loads on first use. */
#ifndef HAL_CORE_COMPILE_H
#define HAL_CORE_COMPILE_H

#include "cache.h"
#include "compiler/compiler.h"
#include "source.h"

#define SPIRV_1_3 0x10300
#define SPIRV_1_5 0x10500

/* A key that covers the builds of libhal and of its compiler, and the stage's name. */
struct cache_key compile_key(const char *stage);

/* Turns a GLSL source into a SPIR-V one, through the cache, and leaves any other as it is.
 * `compiled` tells whether the compiler had to run. */
hal_status compile_to_spirv(const struct cache *cache, const hal_pipeline_desc *desc,
                            const hal_device_info *target, struct source *source, bool *compiled);

/* Writes the path of each file in a source's `includes` that exists, and its NUL. They take no more
 * room than that list. */
void compile_list_includes(const struct bytes *list, char *paths);

hal_status compile_parse_format(const char *name, enum compiler_format *format);

/* Checks a required subgroup size, and says what translating a SPIR-V source would take. */
hal_status compile_plan(const hal_pipeline_desc *desc, const struct source *source,
                        const char *format, const hal_device_info *target,
                        struct compiler_request *request);

hal_status compile_translate(const struct compiler_request *request,
                             struct compiler_reflection *reflection, struct bytes *code);

#endif
