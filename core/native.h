#ifndef HAL_CORE_NATIVE_H
#define HAL_CORE_NATIVE_H

#include "buffer.h"

hal_status native_check_api(const hal_device *device, const char *api);

/* Needs the device's lock. */
hal_status native_describe(const hal_buffer *buffer, const char *api, hal_native_memory *native);

#endif
