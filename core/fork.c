#include "fork.h"

#include "log.h"
#include "trace.h"

#include <pthread.h>

bool forked;

static void enter_child(void)
{
    forked = true;
    log_after_fork();
    trace_disown();
}

/* Nothing is locked ahead of a fork: drivers fork their compilers while libhal holds its locks. */
static void install_handler(void)
{
    pthread_atfork(nullptr, nullptr, enter_child);
}

void fork_watch(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, install_handler);
}
