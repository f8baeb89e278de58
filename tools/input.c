#include "input.h"

#include "command.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <sys/stat.h>

bool path_has_suffix(const char *path, const char *suffix)
{
    const char *dot = strrchr(path, '.');
    return dot && strcasecmp(dot, suffix) == 0;
}

static bool cannot_read(const char *path)
{
    return FAILURE("cannot read %s: %s", path, strerror(errno));
}

static bool read_stream(FILE *file, const char *path, uint64_t limit, char **data, size_t *size)
{
    struct stat status;
    if (fstat(fileno(file), &status) != 0)
        return cannot_read(path);
    /* A file takes one read. A pipe has no size, so its room doubles. */
    for (size_t expected = (size_t)status.st_size; expected <= limit;) {
        size_t room = expected + 1;
        char *grown = realloc(*data, room);
        if (!grown)
            return cannot_read(path);
        *data = grown;
        *size += fread(grown + *size, 1, room - *size, file);
        if (ferror(file) || feof(file))
            return !ferror(file) || cannot_read(path);
        expected = room > limit ? room : MIN(2 * room, limit);
    }
    return FAILURE("%s is larger than the device's largest buffer, %" PRIu64 " bytes", path, limit);
}

bool file_read(const char *path, uint64_t limit, char **data, size_t *size)
{
    *data = nullptr;
    *size = 0;
    FILE *file = fopen(path, "rb");
    if (!file)
        return cannot_read(path);
    bool ok = read_stream(file, path, limit, data, size);
    fclose(file);
    return ok;
}
