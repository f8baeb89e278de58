#include "npy.h"

#include <ctype.h>
#include <hal/buffer.h>
#include <inttypes.h>
#include <stdckdint.h>
#include <stdio.h>
#include <string.h>

static const char magic[6] = {'\x93', 'N', 'U', 'M', 'P', 'Y'};
static const char malformed[] = "the .npy header is malformed";
static const char truncated_header[] = "the file is truncated within its .npy header";

enum { VERSION_SIZE = 2, HEADER_ALIGNMENT = 64, MAX_STRING = 16 };

/* The part of the header, a Python dictionary, that is still to be read. */
struct cursor {
    const char *at;
    const char *end;
};

uint64_t array_size(const struct array_layout *layout)
{
    uint64_t size = layout->type.size;
    for (uint32_t axis = 0; axis < layout->rank; axis++)
        size = hal_array_size(layout->shape[axis], size);
    return size;
}

static void skip_space(struct cursor *text)
{
    while (text->at < text->end && isspace((unsigned char)*text->at))
        text->at++;
}

static bool take(struct cursor *text, const char *token)
{
    skip_space(text);
    size_t length = strlen(token);
    if ((size_t)(text->end - text->at) < length || memcmp(text->at, token, length) != 0)
        return false;
    text->at += length;
    return true;
}

static bool take_string(struct cursor *text, char string[MAX_STRING])
{
    if (!take(text, "'") && !take(text, "\""))
        return false;
    const char *quote = memchr(text->at, text->at[-1], (size_t)(text->end - text->at));
    if (!quote || quote - text->at >= MAX_STRING)
        return false;
    snprintf(string, MAX_STRING, "%.*s", (int)(quote - text->at), text->at);
    text->at = quote + 1;
    return true;
}

static bool take_length(struct cursor *text, uint64_t *length)
{
    skip_space(text);
    const char *start = text->at;
    for (*length = 0; text->at < text->end && isdigit((unsigned char)*text->at); text->at++) {
        if (ckd_mul(length, *length, 10) || ckd_add(length, *length, *text->at - '0'))
            return false;
    }
    if (text->at == start)
        return false;
    take(text, "L"); /* Python 2's long integers */
    return true;
}

static const char *take_type(struct cursor *text, struct array_layout *layout)
{
    static const struct scalar_type known[] = {{'b', 1}, {'u', 1}, {'i', 1}, {'u', 2}, {'i', 2},
                                               {'f', 2}, {'u', 4}, {'i', 4}, {'f', 4}, {'u', 8},
                                               {'i', 8}, {'f', 8}, {'c', 8}, {'c', 16}};
    char descr[MAX_STRING];
    if (take(text, "["))
        return "structured arrays are not supported; save a.view('u1') instead";
    if (!take_string(text, descr))
        return malformed;

    for (size_t i = 0; i < sizeof known / sizeof *known; i++) {
        char name[MAX_STRING];
        snprintf(name, sizeof name, "%c%u", known[i].kind, known[i].size);
        if (strcmp(descr + (strspn(descr, "<>|=") > 0), name) != 0)
            continue;
        if (descr[0] == '>' && known[i].size > 1)
            return "the array is big-endian; save a.astype(a.dtype.newbyteorder('<')) instead";
        layout->type = known[i];
        return nullptr;
    }
    return "the array's dtype is not a bool, an integer, or a real or complex float of at most 64 "
           "bits a part";
}

static const char *take_order(struct cursor *text, struct array_layout *)
{
    if (take(text, "True"))
        return "the array is in Fortran order; save numpy.ascontiguousarray(a) instead";
    return take(text, "False") ? nullptr : malformed;
}

/* Takes what follows an item of a tuple or dictionary, and tells whether that ended it. */
static bool take_separator(struct cursor *text, const char *closer, bool *closed)
{
    bool comma = take(text, ",");
    *closed = take(text, closer);
    return comma || *closed;
}

static const char *take_shape(struct cursor *text, struct array_layout *layout)
{
    if (!take(text, "("))
        return malformed;
    for (bool closed = take(text, ")"); !closed;) {
        if (layout->rank == ARRAY_MAX_RANK)
            return "the array has more than 64 dimensions";
        if (!take_length(text, &layout->shape[layout->rank++]) ||
            !take_separator(text, ")", &closed))
            return malformed;
    }
    return nullptr;
}

static const char *parse_dictionary(struct cursor text, struct array_layout *layout)
{
    static const struct {
        const char *name;
        const char *(*take_value)(struct cursor *text, struct array_layout *layout);
    } keys[] = {{"descr", take_type}, {"fortran_order", take_order}, {"shape", take_shape}};
    enum { KEY_COUNT = sizeof keys / sizeof *keys };

    if (!take(&text, "{"))
        return malformed;
    unsigned seen = 0;
    for (bool closed = false; !closed;) {
        char name[MAX_STRING];
        if (!take_string(&text, name) || !take(&text, ":"))
            return malformed;
        unsigned key = 0;
        while (key < KEY_COUNT && strcmp(name, keys[key].name) != 0)
            key++;
        if (key == KEY_COUNT || seen & 1U << key)
            return malformed;
        seen |= 1U << key;

        const char *fault = keys[key].take_value(&text, layout);
        if (fault)
            return fault;
        if (!take_separator(&text, "}", &closed))
            return malformed;
    }
    skip_space(&text);
    return seen == (1U << KEY_COUNT) - 1 && text.at == text.end ? nullptr : malformed;
}

bool npy_has_magic(const void *file, size_t size)
{
    return size >= sizeof magic && memcmp(file, magic, sizeof magic) == 0;
}

const char *npy_parse(const void *file, size_t size, struct array_layout *layout)
{
    const char *bytes = file;
    *layout = (struct array_layout){};
    if (size == 0)
        return "the file is empty";
    if (memcmp(bytes, magic, size < sizeof magic ? size : sizeof magic) != 0)
        return "not a NumPy array: the .npy magic number is missing";
    if (size < sizeof magic + VERSION_SIZE)
        return truncated_header;
    char major = bytes[sizeof magic], minor = bytes[sizeof magic + 1];
    if (major < 1 || major > 3 || minor != 0)
        return "the .npy format version is not 1.0, 2.0 or 3.0";

    size_t length_size = major == 1 ? 2 : 4;
    size_t start = sizeof magic + VERSION_SIZE + length_size;
    if (size < start)
        return truncated_header;
    uint32_t length = 0;
    memcpy(&length, bytes + start - length_size, length_size);
    if (length > size - start)
        return truncated_header;

    const char *fault =
        parse_dictionary((struct cursor){bytes + start, bytes + start + length}, layout);
    if (fault)
        return fault;
    if (size - start - length < array_size(layout))
        return "the file is truncated: it holds fewer elements than its shape needs";
    if (size - start - length > array_size(layout))
        return "the file has bytes after its array; was more than one array saved to it?";
    return nullptr;
}

size_t npy_write_header(const struct array_layout *layout, char header[NPY_MAX_WRITTEN_HEADER])
{
    static_assert(NPY_MAX_WRITTEN_HEADER > ARRAY_MAX_RANK * 22 + 3 * HEADER_ALIGNMENT,
                  "the longest shape fits");
    enum { START = sizeof magic + VERSION_SIZE + sizeof(uint16_t) };

    char *at = header + START;
    at += sprintf(at, "{'descr': '%c%c%u', 'fortran_order': False, 'shape': (",
                  layout->type.size == 1 ? '|' : '<', layout->type.kind, layout->type.size);
    for (uint32_t axis = 0; axis < layout->rank; axis++)
        at += sprintf(at, "%s%" PRIu64, axis ? ", " : "", layout->shape[axis]);
    at = stpcpy(at, layout->rank == 1 ? ",), }" : "), }");
    while ((at + 1 - header) % HEADER_ALIGNMENT != 0)
        *at++ = ' ';
    *at++ = '\n';

    size_t size = (size_t)(at - header);
    memcpy(header, magic, sizeof magic);
    memcpy(header + sizeof magic, (char[VERSION_SIZE]){1, 0}, VERSION_SIZE);
    memcpy(header + sizeof magic + VERSION_SIZE, &(uint16_t){(uint16_t)(size - START)}, 2);
    return size;
}
