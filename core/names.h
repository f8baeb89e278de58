#ifndef HAL_CORE_NAMES_H
#define HAL_CORE_NAMES_H

#include <hal/device.h>

const char *memory_kind_name(hal_memory_kind kind);

/* Appends a list like "f64, int64" to the error that is being drafted. */
void error_append_features(hal_features features);

#endif
