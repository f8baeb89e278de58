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

static size_t *turn_cpu; /* shared */
static unsigned turn_timeout;

void *shared_zeros(size_t size)
{
    void *memory = mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (memory == MAP_FAILED)
        err(EXIT_FAILURE, "mmap");
    return memory;
}

void turns_move_on(void)
{
    cpu_set_t allowed;
    if (!turn_cpu || sched_getaffinity(0, sizeof allowed, &allowed) != 0)
        return;
    do
        *turn_cpu = (*turn_cpu + 1) % CPU_SETSIZE;
    while (!CPU_ISSET(*turn_cpu, &allowed));
}

pid_t turns_fork(unsigned timeout)
{
    if (!turn_cpu) {
        turn_cpu = shared_zeros(sizeof *turn_cpu);
        turns_move_on();
    }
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
static void move_to(size_t cpu)
{
    cpu_set_t allowed, one = {};
    CPU_SET(cpu, &one);
    if (sched_getaffinity(0, sizeof allowed, &allowed) == 0 &&
        sched_setaffinity(0, sizeof one, &one) == 0)
        sched_setaffinity(0, sizeof allowed, &allowed);
}

void turn_end(void)
{
    alarm(0);
    raise(SIGSTOP);
    move_to(*turn_cpu);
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
