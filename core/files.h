/* Reading files and naming them. Every result is the caller's to free. */
#ifndef HAL_CORE_FILES_H
#define HAL_CORE_FILES_H

#include "util.h"

/* `data` is followed by a NUL that `size` does not count. */
struct bytes {
    char *data;
    size_t size;
};

hal_status bytes_copy(const void *data, size_t size, struct bytes *copy);

/* Drops a byte-order mark, makes blanks plain, and refuses what is not text. */
hal_status bytes_to_text(struct bytes *bytes, const char *name);

hal_status file_read(const char *path, size_t size_limit, struct bytes *contents);
hal_status file_read_open(int descriptor, const char *path, size_t size_limit,
                          struct bytes *contents);

PRINTF_LIKE(2) hal_status format_text(char **text, const char *format, ...);

/* The absolute folder that `path` lies in. */
hal_status folder_of(const char *path, char **folder);

/* libhal.so itself, and the folder beside it with the plugins. These two are not to be freed. */
const char *library_path(void);
const char *module_folder(void);

#endif
