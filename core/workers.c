#include "workers.h"

#include "util.h"

#include <sched.h>
#include <signal.h>

void workers_init(struct workers *workers)
{
    cpu_set_t cpus;
    int cpu_count = sched_getaffinity(0, sizeof cpus, &cpus) == 0 ? CPU_COUNT(&cpus) : CPU_SETSIZE;
    *workers = (struct workers){
        .lock = PTHREAD_MUTEX_INITIALIZER,
        .wanted = PTHREAD_COND_INITIALIZER,
        .done = PTHREAD_COND_INITIALIZER,
        .limit = (unsigned)min_u64((uint64_t)cpu_count - 1, MAX_WORKERS),
    };
}

static void *serve(void *argument)
{
    struct workers *workers = argument;
    pthread_mutex_lock(&workers->lock);
    while (!workers->stopping) {
        if (workers->places == 0) {
            pthread_cond_wait(&workers->wanted, &workers->lock);
            continue;
        }
        workers->places--;
        workers->running++;
        pthread_mutex_unlock(&workers->lock);
        workers->job(workers->context);
        pthread_mutex_lock(&workers->lock);
        if (--workers->running == 0)
            pthread_cond_signal(&workers->done);
    }
    pthread_mutex_unlock(&workers->lock);
    return nullptr;
}

/* The program's signals are none of these threads' business. */
static void start_threads(struct workers *workers, unsigned count)
{
    sigset_t all, previous;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &previous);
    while (workers->started < count &&
           pthread_create(&workers->threads[workers->started], nullptr, serve, workers) == 0)
        pthread_setname_np(workers->threads[workers->started++], "hal-copy");
    pthread_sigmask(SIG_SETMASK, &previous, nullptr);
}

void workers_run(struct workers *workers, unsigned helpers, void (*lead)(void *context),
                 void (*job)(void *context), void *context)
{
    helpers = (unsigned)min_u64(helpers, workers->limit);
    pthread_mutex_lock(&workers->lock);
    if (workers->job || helpers == 0) {
        pthread_mutex_unlock(&workers->lock);
        lead(context);
        return;
    }
    if (workers->started < helpers)
        start_threads(workers, helpers);
    workers->job = job;
    workers->context = context;
    workers->places = helpers;
    pthread_mutex_unlock(&workers->lock);
    pthread_cond_broadcast(&workers->wanted);

    lead(context);

    pthread_mutex_lock(&workers->lock);
    workers->places = 0;
    while (workers->running > 0)
        pthread_cond_wait(&workers->done, &workers->lock);
    workers->job = nullptr;
    pthread_mutex_unlock(&workers->lock);
}

void workers_destroy(struct workers *workers)
{
    pthread_mutex_lock(&workers->lock);
    workers->stopping = true;
    pthread_cond_broadcast(&workers->wanted);
    pthread_mutex_unlock(&workers->lock);
    for (unsigned i = 0; i < workers->started; i++)
        pthread_join(workers->threads[i], nullptr);
}
