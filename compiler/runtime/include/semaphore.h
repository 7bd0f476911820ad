/* POSIX's unnamed semaphores. */
#ifndef _SEMAPHORE_H
#define _SEMAPHORE_H

#include <bits/thread_types.h>
#include <bits/timespec.h>

typedef struct { unsigned __value; struct __thread_state *__waiters; int __spare[2]; } sem_t;

int sem_init(sem_t *, int, unsigned), sem_destroy(sem_t *), sem_getvalue(sem_t *, int *), sem_post(sem_t *);
int sem_wait(sem_t *), sem_trywait(sem_t *), sem_timedwait(sem_t *, const struct timespec *);

#endif
