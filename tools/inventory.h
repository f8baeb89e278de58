/* Everything that `hal info` shows, as one tree. */
#ifndef HAL_TOOLS_INVENTORY_H
#define HAL_TOOLS_INVENTORY_H

#include <hal/hal.h>
#include <jansson.h>

/* Opens each device in turn, for the driver's memory figures. NULL when memory runs out. */
json_t *inventory_create(const hal_backend_list *list);

/* Any bytes as a JSON string, or null for none. */
json_t *inventory_text(const char *bytes);

#endif
