#ifndef HAL_CORE_COMMANDS_H
#define HAL_CORE_COMMANDS_H

#include <hal/base.h>

/* hal_queue_fill(), for a caller that holds the device's lock. May wait. */
hal_status command_fill(hal_queue *queue, hal_buffer *buffer, uint64_t offset, uint64_t size,
                        uint32_t pattern);

#endif
