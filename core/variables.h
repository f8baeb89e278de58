/* Environment variables. */
#ifndef HAL_CORE_VARIABLES_H
#define HAL_CORE_VARIABLES_H

#include <hal/base.h>

/* NULL when it is unset or empty, and in a program that runs with raised privileges. */
const char *variable(const char *name);

/* Reads a size such as "1.5GiB" or "512 MB". Leaves `size` alone when the variable is unset. */
hal_status variable_size(const char *name, uint64_t *size);

/* The process's rank on its machine, as its launcher tells it. */
hal_status variable_local_rank(uint32_t *rank);

/* libhal's folder below an XDG base folder, whose default is `below_home`. The caller frees it.
 * It is NULL when the process has no home. */
hal_status variable_xdg_folder(const char *name, const char *below_home, char **folder);

#endif
