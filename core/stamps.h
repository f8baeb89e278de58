/* A queue's timestamps, for events and for the trace. All of these need the device's lock. */
#ifndef HAL_CORE_STAMPS_H
#define HAL_CORE_STAMPS_H

#include <hal/plugin.h>

struct stamp {
    uint64_t value;     /* of its batch */
    uint64_t host_time; /* when it was issued */
    hal_event *event;
    const char *label; /* of the command that it ends in the trace */
};

struct stamps {
    uint64_t issued;
    uint64_t read;
    uint64_t last_time;
    struct stamp *ring; /* made on first use */
};

/* Whether a whole batch can be timed. */
bool stamps_have_room(const hal_queue *queue);

/* On success, takes over the command's hold on `event`, which may be NULL. */
hal_status stamps_issue(hal_queue *queue, hal_event *event, const char *label);

/* Reads those whose batches have finished. */
void stamps_retire(hal_queue *queue);
void stamps_abandon(hal_queue *queue);

#endif
