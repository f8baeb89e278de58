/* A job that uses every part of libhal, for the tests that make each of its steps fail in turn. */
#ifndef HAL_TESTS_API_JOB_H
#define HAL_TESTS_API_JOB_H

#include "fixture.h"

/* Arms a failure at the given step of the job, from 1; or disarms it and says whether it came. */
struct fault {
    void (*arm)(uint64_t step);
    bool (*disarm)(void);
    hal_status status;
};

/* Runs the job once for each step, on the test plugin with graphs. A job must fail with the fault's
 * status or be right, and leave older buffers intact, the device usable and nothing behind.
 * Returns the number of steps. */
uint64_t fail_each_step(const struct fault *fault);

#endif
