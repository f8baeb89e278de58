#include "turns.h"

#include <err.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

static int *last_cpu; /* on which any child ended its turn */
static unsigned turn_timeout;

void *shared_zeros(size_t size)
{
    void *memory = mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (memory == MAP_FAILED)
        err(EXIT_FAILURE, "mmap");
    return memory;
}

pid_t turns_fork(unsigned timeout)
{
    if (!last_cpu)
        last_cpu = shared_zeros(sizeof *last_cpu);
    fflush(nullptr);
    const pid_t child = fork();
    if (child < 0)
        err(EXIT_FAILURE, "fork");
    if (child == 0) {
        prctl(PR_SET_PDEATHSIG, SIGKILL); /* or it would wait for its turn forever */
        alarm(turn_timeout = timeout);
    }
    return child;
}

/* The thread is free to move again at once, since threads that it starts inherit its set. */
static void move_to(int cpu)
{
    cpu_set_t allowed, one = {};
    CPU_SET((size_t)cpu, &one);
    if (sched_getaffinity(0, sizeof allowed, &allowed) == 0 &&
        sched_setaffinity(0, sizeof one, &one) == 0)
        sched_setaffinity(0, sizeof allowed, &allowed);
}

void turn_end(void)
{
    alarm(0);
    *last_cpu = sched_getcpu();
    raise(SIGSTOP);
    move_to(*last_cpu);
    alarm(turn_timeout);
}

int turn_await(pid_t child)
{
    int status;
    if (waitpid(child, &status, WUNTRACED) < 0)
        err(EXIT_FAILURE, "waitpid");
    return status;
}

int turn_give(pid_t child)
{
    kill(child, SIGCONT);
    return turn_await(child);
}
