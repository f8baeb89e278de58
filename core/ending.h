/* Lets a CPU driver's work end before the process does. Such a driver compiles kernels on threads
 * of its own, and they crash once exit handlers have torn its compiler down. */
#ifndef HAL_CORE_ENDING_H
#define HAL_CORE_ENDING_H

#include <hal/device.h>

/* Neither may be called with the device's lock. */
void ending_watch(hal_device *device);
void ending_forget(hal_device *device);

#endif
