#include "output.h"

#include "command.h"

#include <errno.h>
#include <libgen.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static bool cannot_write(const struct output *output)
{
    return FAILURE("cannot write %s: %s", output->name, strerror(errno));
}

/* Puts `name` in the folder of `path`, with that folder's links resolved. */
static bool path_beside(const char *path, const char *name, char result[PATH_MAX])
{
    char copy[PATH_MAX], folder[PATH_MAX];
    snprintf(copy, sizeof copy, "%s", path);
    if (!realpath(dirname(copy), folder) || access(folder, W_OK) != 0)
        return false;
    errno = ENAMETOOLONG;
    return snprintf(result, PATH_MAX, "%s/%s", folder, name) < PATH_MAX;
}

static bool is_stdout(const struct stat *file)
{
    struct stat out;
    return fstat(STDOUT_FILENO, &out) == 0 && out.st_dev == file->st_dev &&
           out.st_ino == file->st_ino;
}

static bool prepare_new_file(struct output *output)
{
    const char *slash = strrchr(output->name, '/');
    const char *base = slash ? slash + 1 : output->name;
    mode_t mask = umask(0);
    umask(mask);
    output->kind = OUTPUT_NEW_FILE;
    output->mode = 0666 & ~mask;
    return (errno == ENOENT && *base && path_beside(output->name, base, output->path)) ||
           cannot_write(output);
}

bool output_prepare(struct output *output, const char *name)
{
    bool dash = strcmp(name, "-") == 0;
    *output = (struct output){.kind = OUTPUT_STDOUT, .name = dash ? "standard output" : name};
    if (dash)
        return true;
    struct stat status;
    if (stat(name, &status) != 0)
        return prepare_new_file(output);
    if (is_stdout(&status))
        return true;
    if (S_ISDIR(status.st_mode))
        return FAILURE("cannot write %s: it is a folder", name);

    output->kind = S_ISREG(status.st_mode) ? OUTPUT_OLD_FILE : OUTPUT_DEVICE_OR_PIPE;
    output->mode = status.st_mode & 0777;
    /* A rename would go through even where the file is write-protected. */
    if (access(name, W_OK) != 0)
        return cannot_write(output);
    return output->kind != OUTPUT_OLD_FILE || realpath(name, output->path) || cannot_write(output);
}

bool output_replaces(const struct output *output, const char *path)
{
    char resolved[PATH_MAX];
    return realpath(path, resolved) && strcmp(resolved, output->path) == 0;
}

static FILE *open_temporary(struct output *output)
{
    char path[PATH_MAX];
    int descriptor = path_beside(output->path, ".hal-XXXXXX", path) ? mkstemp(path) : -1;
    if (descriptor < 0)
        return nullptr;
    memcpy(output->temporary, path, sizeof path);
    /* Some file systems have no modes to set. */
    (void)fchmod(descriptor, output->mode);
    FILE *file = fdopen(descriptor, "wb");
    if (!file)
        close(descriptor);
    return file;
}

bool output_write(struct output *output, const void *header, size_t header_size, const void *data,
                  size_t size)
{
    bool opens = output->kind != OUTPUT_STDOUT;
    FILE *file = !opens                                  ? stdout
                 : output->kind == OUTPUT_DEVICE_OR_PIPE ? fopen(output->name, "wb")
                                                         : open_temporary(output);
    if (!file)
        return cannot_write(output);

    /* Only a file that takes another's place is synced: a crash must not lose both. */
    bool ok = (fwrite(header, 1, header_size, file) == header_size &&
               fwrite(data, 1, size, file) == size && fflush(file) == 0 &&
               (output->kind != OUTPUT_OLD_FILE || fsync(fileno(file)) == 0)) ||
              cannot_write(output);
    if (opens && fclose(file) != 0 && ok)
        return cannot_write(output);
    return ok;
}

bool output_commit(struct output *output)
{
    if (*output->temporary && rename(output->temporary, output->path) != 0)
        return cannot_write(output);
    *output->temporary = '\0';
    return true;
}

void output_discard(struct output *output)
{
    if (*output->temporary)
        unlink(output->temporary);
    *output->temporary = '\0';
}
