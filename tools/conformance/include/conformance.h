/* Checks a backend through the public API, against results computed on the CPU. */
#ifndef HAL_CONFORMANCE_H
#define HAL_CONFORMANCE_H

#include <hal/hal.h>
#include <stdio.h>

/* Runs every group on the device that the environment chooses, and writes a line for each to
 * `report`. With a `kernels_dir`, the kernels are the plugin's own versions from that folder (see
 * docs/conformance.md), else portable ones. False if a group fails or no dispatch was checked. */
bool conformance_run(const char *kernels_dir, FILE *report);

/* The same on a device that is already open. */
bool conformance_run_on(hal_device *device, const char *kernels_dir, FILE *report);

#endif
