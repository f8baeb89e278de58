#ifndef HAL_CORE_EVENT_H
#define HAL_CORE_EVENT_H

#include <hal/base.h>

struct hal_event {
    hal_queue *queue;
    uint64_t command;
    uint32_t holds; /* by the program, and by its timestamp until that is read */
    bool timed;
    hal_status time_status;
    uint64_t time;
};

/* Drops a hold. Needs the device's lock, and allows NULL. */
void event_drop(hal_event *event);

#endif
