/* Whole files in and out. A call that fails prints why, and returns false. */
#ifndef HAL_TOOLS_FILES_H
#define HAL_TOOLS_FILES_H

#include <limits.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/types.h>

/* In any letter case. */
bool path_has_suffix(const char *path, const char *suffix);

/* Reads a file or a pipe of at most `limit` bytes. The caller frees `*data`, also on failure. */
bool file_read(const char *path, uint64_t limit, char **data, size_t *size);

/* A file is written under a temporary name beside its own, and renamed once it is whole. */
struct output {
    enum { OUTPUT_NEW_FILE, OUTPUT_OLD_FILE, OUTPUT_STDOUT, OUTPUT_DEVICE_OR_PIPE } kind;
    const char *name;
    mode_t mode;
    char path[PATH_MAX];      /* with links resolved; "" for what is not a file */
    char temporary[PATH_MAX]; /* "" unless it exists */
};

/* Checks that `name` can be written, and touches nothing. "-" is standard output. */
bool output_prepare(struct output *output, const char *name);

/* Whether committing would put another file at `path`. */
bool output_replaces(const struct output *output, const char *path);

bool output_write(struct output *output, const void *header, size_t header_size, const void *data,
                  size_t size);
bool output_commit(struct output *output);

/* Removes what was written and not committed. */
void output_discard(struct output *output);

#endif
