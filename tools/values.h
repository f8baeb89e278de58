/* The values of options. What is malformed is a usage error that names `option`. The text is cut
 * into pieces in place. */
#ifndef HAL_TOOLS_VALUES_H
#define HAL_TOOLS_VALUES_H

#include "npy.h"
#include "scalar.h"

/* Ends `text` at its first `separator`, and returns the rest. `form` is how it should look. */
char *split_value(const char *option, const char *form, char *text, char separator);

uint32_t parse_count(const char *option, const char *text);

/* X[,Y[,Z]], where what is left out is 1. */
void parse_extent(const char *option, char *text, uint32_t extent[3]);

/* TYPE:VALUE */
struct scalar parse_typed_value(const char *option, char *text);

/* TYPE:SHAPE */
struct array_layout parse_layout(const char *option, char *text);

#endif
