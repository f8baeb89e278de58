/* Writing whole files, or none. A call that fails prints why, and returns false. */
#ifndef HAL_TOOLS_OUTPUT_H
#define HAL_TOOLS_OUTPUT_H

#include <limits.h>
#include <stddef.h>
#include <sys/types.h>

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
