/* The threads that copy large transfers. They start on first use, and sleep between jobs. */
#ifndef HAL_CORE_WORKERS_H
#define HAL_CORE_WORKERS_H

#include <pthread.h>

/* One core copies about 9 GB/s, so this many, with the caller, fill a PCIe 5 link. */
#define MAX_WORKERS 11

struct workers {
    pthread_mutex_t lock;
    pthread_cond_t wanted;
    pthread_cond_t done;
    pthread_t threads[MAX_WORKERS];
    unsigned limit; /* by the CPUs that the process may use */
    unsigned started;
    unsigned places;  /* for threads to join the current job */
    unsigned running; /* threads that have joined it */
    bool stopping;
    void (*job)(void *context);
    void *context;
};

void workers_init(struct workers *workers);
void workers_destroy(struct workers *workers);

/* Runs `lead` on this thread and `job` on up to `helpers` more, and returns once all have left.
 * They share out their own work, since fewer threads, or none, may join. */
void workers_run(struct workers *workers, unsigned helpers, void (*lead)(void *context),
                 void (*job)(void *context), void *context);

#endif
