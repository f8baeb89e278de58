#include "scalar.h"

#include <ctype.h>
#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "values and arrays are little-endian");

static const char out_of_range[] = "is out of range";

bool scalar_type_parse(const char *name, struct scalar_type *type)
{
    static const char *const widths[] = {"8", "16", "32", "64"};
    if (name[0] != 'u' && name[0] != 'i' && name[0] != 'f')
        return false;
    for (uint32_t i = name[0] == 'f'; i < 4; i++) {
        if (strcmp(name + 1, widths[i]) == 0) {
            *type = (struct scalar_type){name[0], 1U << i};
            return true;
        }
    }
    return false;
}

static const char *parse_integer(const char *text, struct scalar_type type, uint64_t *bits)
{
    bool negative = *text == '-';
    const char *digits = text + (negative || *text == '+');
    /* Base 0 would read 010 as octal. */
    int base = strncasecmp(digits, "0x", 2) == 0 ? 16 : 10;
    char *end;
    errno = 0;
    uint64_t magnitude = strtoull(digits, &end, base);
    if (!isdigit((unsigned char)*digits) || *end)
        return "is not an integer";

    uint64_t mask = UINT64_MAX >> (64 - 8 * type.size);
    uint64_t largest = type.kind == 'i' ? mask / 2 + negative : negative ? 0 : mask;
    if (errno == ERANGE || magnitude > largest)
        return out_of_range;
    *bits = (negative ? 0 - magnitude : magnitude) & mask;
    return nullptr;
}

static const char *parse_float(const char *text, struct scalar_type type, uint64_t *bits)
{
    char *end;
    errno = 0;
    double value = type.size == 4 ? strtof(text, &end) : strtod(text, &end);
    if (end == text || *end)
        return "is not a number";
    /* A subnormal result sets ERANGE too, but is in range. */
    if (errno == ERANGE && (value == 0 || isinf(value)))
        return out_of_range;

    if (type.size == 8) {
        memcpy(bits, &value, sizeof value);
    } else if (type.size == 4) {
        memcpy(bits, &(float){(float)value}, sizeof(float));
    } else {
        _Float16 half = (_Float16)value;
        if ((isinf((double)half) && !isinf(value)) || (half == 0 && value != 0))
            return out_of_range;
        memcpy(bits, &half, sizeof half);
    }
    return nullptr;
}

const char *scalar_parse(const char *text, struct scalar_type type, struct scalar *scalar)
{
    *scalar = (struct scalar){.type = type};
    return type.kind == 'f' ? parse_float(text, type, &scalar->bits)
                            : parse_integer(text, type, &scalar->bits);
}
