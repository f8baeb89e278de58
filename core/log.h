#ifndef HAL_CORE_LOG_H
#define HAL_CORE_LOG_H

#include "util.h"

hal_status log_check_variable(void);
bool log_enabled(hal_log_level level);
PRINTF_LIKE(2) void log_message(hal_log_level level, const char *format, ...);

void log_after_fork(void);

#endif
