/* libhal: one compute kernel, through one API, on CUDA, Vulkan and OpenCL.
 *
 * Rules that hold for every call:
 * - Any call may come from any thread.
 * - A call that can fail returns hal_status and explains itself in hal_last_error(). A refused
 *   call changes nothing and clears its out-pointer.
 * - In a description, zero means the default, and the reserved tail must be zero. Whatever a
 *   description points to may be reused as soon as the call returns.
 * - An object keeps alive what it depends on, so releases may come in any order, while the device
 *   still uses the object, and after hal_device_close(). Releasing NULL does nothing. */
#ifndef HAL_HAL_H
#define HAL_HAL_H

#include <hal/base.h>
#include <hal/buffer.h>
#include <hal/device.h>
#include <hal/event.h>
#include <hal/features.h>
#include <hal/graph.h>
#include <hal/mapping.h>
#include <hal/memory.h>
#include <hal/native.h>
#include <hal/pipeline.h>
#include <hal/queue.h>

#endif
