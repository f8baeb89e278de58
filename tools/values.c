#include "values.h"

#include "command.h"

#include <string.h>

char *split_value(const char *option, const char *form, char *text, char separator)
{
    char *at = strchr(text, separator);
    if (!at)
        usage_error("%s: expected %s, got '%s'", option, form, text);
    *at = '\0';
    return at + 1;
}

static struct scalar parse_value(const char *option, const char *text, struct scalar_type type)
{
    struct scalar scalar;
    const char *fault = scalar_parse(text, type, &scalar);
    if (fault)
        usage_error("%s: '%s' %s (as %c%u)", option, text, fault, type.kind, 8 * type.size);
    return scalar;
}

static struct scalar_type parse_type(const char *option, const char *name)
{
    struct scalar_type type;
    if (!scalar_type_parse(name, &type))
        usage_error("%s: unknown type '%s'; the types are " SCALAR_TYPE_NAMES, option, name);
    return type;
}

uint32_t parse_count(const char *option, const char *text)
{
    return (uint32_t)parse_value(option, text, (struct scalar_type){'u', 4}).bits;
}

void parse_extent(const char *option, char *text, uint32_t extent[3])
{
    for (int axis = 0; axis < 3; axis++)
        extent[axis] = text ? parse_count(option, strsep(&text, ",")) : 1;
    if (text)
        usage_error("%s: expected at most three numbers", option);
}

struct scalar parse_typed_value(const char *option, char *text)
{
    const char *value = split_value(option, "TYPE:VALUE", text, ':');
    return parse_value(option, value, parse_type(option, text));
}

struct array_layout parse_layout(const char *option, char *text)
{
    char *shape = split_value(option, "TYPE:SHAPE", text, ':');
    struct array_layout layout = {.type = parse_type(option, text)};
    while (shape) {
        if (layout.rank == ARRAY_MAX_RANK)
            usage_error("%s: a shape has at most %d dimensions", option, ARRAY_MAX_RANK);
        const char *length = strsep(&shape, "x");
        layout.shape[layout.rank++] =
            parse_value(option, length, (struct scalar_type){'u', 8}).bits;
    }
    if (array_size(&layout) == UINT64_MAX)
        usage_error("%s: the shape's size does not fit in 64 bits", option);
    return layout;
}
