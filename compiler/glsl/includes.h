/* #include for GLSL. glslang 12's C interface takes no include callbacks, so the source is
 * flattened here and its preprocessor only decides which directives count: one that is not yet
 * expanded becomes an #error, and those that come back in the log are expanded for the next round.
 * Rounds follow the depth of the includes, not their number. */
#ifndef HAL_COMPILER_INCLUDES_H
#define HAL_COMPILER_INCLUDES_H

#include "job.h"

struct includes;

struct includes *includes_create(struct job *job, const struct compiler_glsl *glsl);

/* The source with the includes that have been expanded so far. */
const char *includes_flatten(struct includes *includes);

/* Expands the directives that the preprocessor's log shows it reached. False if there are none. */
bool includes_expand(struct includes *includes, const char *log);

/* Fails with glslang's log, whose source numbers are replaced by file names. */
[[noreturn]] void includes_fail(const struct includes *includes, const char *log);

#endif
