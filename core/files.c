#include "files.h"

#include "error.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

static char own_path[PATH_MAX];
static char own_module_folder[PATH_MAX + 8];

/* At load time, because the loader's name for libhal may be relative to the working directory. */
[[gnu::constructor]] static void find_own_path(void)
{
    Dl_info info;
    if (dladdr(own_path, &info) && realpath(info.dli_fname, own_path))
        snprintf(own_module_folder, sizeof own_module_folder, "%.*s/hal",
                 (int)(strrchr(own_path, '/') - own_path), own_path);
}

const char *library_path(void)
{
    return own_path;
}

const char *module_folder(void)
{
    return own_module_folder;
}

hal_status bytes_copy(const void *data, size_t size, struct bytes *copy)
{
    *copy = (struct bytes){malloc(size + 1), size};
    if (!copy->data)
        return FAIL_NO_MEMORY();
    memcpy(copy->data, data, size);
    copy->data[size] = '\0';
    return HAL_OK;
}

/* Code that was pasted from a page has no-break spaces. Those in quotes are meant. */
static void make_blanks_plain(char *text)
{
    for (bool quoted = false; *text; text++) {
        if (text[0] == '\r' && text[1] != '\n')
            *text = '\n';
        else if (!quoted && text[0] == '\xC2' && text[1] == '\xA0')
            text[0] = text[1] = ' ';
        quoted = *text != '\n' && quoted != (*text == '"');
    }
}

hal_status bytes_to_text(struct bytes *bytes, const char *name)
{
    if (strncmp(bytes->data, "\xEF\xBB\xBF", 3) == 0) {
        bytes->size -= 3;
        memmove(bytes->data, bytes->data + 3, bytes->size + 1);
    }
    /* sizeof a string literal counts its NUL. */
    while (bytes->size > 0 && bytes->data[bytes->size - 1] == '\0')
        bytes->size--;
    REQUIRE(strlen(bytes->data) == bytes->size,
            "%s holds NUL bytes, so it is binary or UTF-16: text must be saved as UTF-8", name);
    make_blanks_plain(bytes->data);
    return HAL_OK;
}

hal_status file_read_open(int descriptor, const char *path, size_t size_limit,
                          struct bytes *contents)
{
    /* The size is only a first guess: a pipe has none. */
    struct stat status;
    size_t expected = fstat(descriptor, &status) == 0 ? (size_t)status.st_size : 0;
    size_t capacity = 0;
    *contents = (struct bytes){};
    while (expected <= size_limit && contents->size <= size_limit) {
        if (contents->size == capacity) {
            capacity = max_u64(expected + 1, 2 * capacity + 4 * KIB);
            char *grown = realloc(contents->data, capacity + 1);
            if (!grown)
                return FAIL_NO_MEMORY();
            contents->data = grown;
        }
        ssize_t count =
            read(descriptor, contents->data + contents->size, capacity - contents->size);
        if (count < 0 && errno == EINTR)
            continue;
        if (count < 0)
            return FAIL(HAL_ERROR_UNAVAILABLE, "cannot read %s: %m", path);
        contents->size += (size_t)count;
        contents->data[contents->size] = '\0';
        if (count == 0)
            return HAL_OK;
    }
    return FAIL(HAL_ERROR_LIMIT, "%s is larger than the limit of %zu bytes", path, size_limit);
}

hal_status file_read(const char *path, size_t size_limit, struct bytes *contents)
{
    *contents = (struct bytes){};
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0)
        return FAIL(HAL_ERROR_UNAVAILABLE, "cannot read %s: %m", path);
    hal_status status = file_read_open(descriptor, path, size_limit, contents);
    close(descriptor);
    return status;
}

hal_status format_text(char **text, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    int length = vasprintf(text, format, arguments);
    va_end(arguments);
    if (length >= 0)
        return HAL_OK;
    *text = nullptr;
    return FAIL_NO_MEMORY();
}

hal_status folder_of(const char *path, char **folder)
{
    const char *slash = strrchr(path, '/');
    int length = slash ? (int)(slash - path) : 0;
    if (*path == '/')
        return format_text(folder, "%.*s", length ? length : 1, path);
    char working[PATH_MAX];
    *folder = nullptr;
    if (!getcwd(working, sizeof working))
        return FAIL(HAL_ERROR_UNAVAILABLE, "cannot find the folder of %s: %m", path);
    return format_text(folder, "%s%s%.*s", working, length ? "/" : "", length, path);
}
