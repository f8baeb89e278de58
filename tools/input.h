/* Reading whole files. A call that fails prints why, and returns false. */
#ifndef HAL_TOOLS_INPUT_H
#define HAL_TOOLS_INPUT_H

#include <stddef.h>
#include <stdint.h>

/* In any letter case. */
bool path_has_suffix(const char *path, const char *suffix);

/* Reads a file or a pipe of at most `limit` bytes. The caller frees `*data`, also on failure. */
bool file_read(const char *path, uint64_t limit, char **data, size_t *size);

#endif
