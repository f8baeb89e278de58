/* A shared machine's speed drifts by more than most differences, from moment to moment and from one
 * processor to the next. So the contenders' processes take short turns, and all threads of one
 * stand still while another runs. */
#ifndef BENCH_TURNS_H
#define BENCH_TURNS_H

#include <sys/types.h>

/* Like fork(), but the child is killed when a turn of its lasts for `timeout` seconds. */
pid_t turns_fork(unsigned timeout);

/* In the child: returns when its next turn begins. */
void turn_end(void);

/* In the parent: these give waitpid()'s status once the child has ended its turn, or its life. */
int turn_await(pid_t child);
int turn_give(pid_t child);

/* Later turns begin on the next processor, so that all contenders have their share of each. */
void turns_move_on(void);

/* Zeroed memory that children share with their parent. */
void *shared_zeros(size_t size);

#endif
