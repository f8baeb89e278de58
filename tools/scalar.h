/* The element types that the command line names, and their values. */
#ifndef HAL_TOOLS_SCALAR_H
#define HAL_TOOLS_SCALAR_H

#include <stdint.h>

#define SCALAR_TYPE_NAMES "u8 i8 u16 i16 f16 u32 i32 f32 u64 i64 f64"

struct scalar_type {
    char kind;     /* 'u', 'i' or 'f', as in NumPy, which has 'b' and 'c' too */
    uint32_t size; /* in bytes */
};

struct scalar {
    struct scalar_type type;
    uint64_t bits; /* the value is in the first `type.size` bytes, and the rest are zero */
};

bool scalar_type_parse(const char *name, struct scalar_type *type);

/* Returns NULL, or what is wrong with the text, such as "is out of range". */
const char *scalar_parse(const char *text, struct scalar_type type, struct scalar *scalar);

#endif
