/* No driver works in a child that was forked after it started. There libhal touches nothing that it
 * inherited, since another thread may have been in the middle of changing it. */
#ifndef HAL_CORE_FORK_H
#define HAL_CORE_FORK_H

[[gnu::visibility("hidden")]] extern bool forked;

/* Before a driver starts. */
void fork_watch(void);

#define FAIL_FORKED()                                                                              \
    FAIL(HAL_ERROR_DEVICE_LOST,                                                                    \
         "this process was forked after a driver had started, and drivers do not survive that: "   \
         "fork before the first device is opened, or call exec")

#endif
