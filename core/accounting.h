#ifndef HAL_CORE_ACCOUNTING_H
#define HAL_CORE_ACCOUNTING_H

#include <hal/base.h>

/* Logs what the program still holds, and returns how many things that is. Needs the lock. */
uint64_t report_leaks(hal_device *device, hal_log_level level);

#endif
