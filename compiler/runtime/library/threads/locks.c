/* Mutexes, conditions and POSIX's other ways for threads to wait for one another.

   No thread is ever interrupted, so testing a lock and taking it need no atomic instruction. A function that only tries
   a lock yields when it fails, since its caller may be spinning. */
#include <semaphore.h>
#include <stdio.h>

#include "thread.h"

/* Blocks until the thread is woken, or until a time on the real-time clock if one is given. */
static int wait_until(queue *waiters, const struct timespec *time, bool is_cancellable) {
    if (time && !is_valid_time(time)) return EINVAL;
    return __wait_in(waiters, __deadline_at(CLOCK_REALTIME, time), is_cancellable);
}

static int yield_and_return(int error) { return sched_yield(), error; }

/* Ends a cancelled thread after a wait. It may have used up a wake-up that was meant for any waiter, so it passes one
   on. */
static void end_if_cancelled(queue *waiters) {
    if (__current_thread->is_cancelled && !__current_thread->ignores_cancellation)
        __wake_one(waiters), pthread_testcancel();
}

/* Mutexes. */

int pthread_mutexattr_init(pthread_mutexattr_t *attributes) { return attributes->__kind = PTHREAD_MUTEX_DEFAULT, 0; }
int pthread_mutexattr_destroy(pthread_mutexattr_t *attributes) { return 0; }

int pthread_mutexattr_gettype(const pthread_mutexattr_t *attributes, int *kind) {
    return *kind = attributes->__kind, 0;
}

/* There is no other process, so a lock that is shared with others works as any lock does. */
int pthread_mutexattr_setpshared(pthread_mutexattr_t *attributes, int is_shared) { return 0; }
int pthread_condattr_setpshared(pthread_condattr_t *attributes, int is_shared) { return 0; }

int pthread_mutexattr_settype(pthread_mutexattr_t *attributes, int kind) {
    return kind >= PTHREAD_MUTEX_NORMAL && kind <= PTHREAD_MUTEX_ERRORCHECK ? attributes->__kind = kind, 0 : EINVAL;
}

int pthread_mutex_init(pthread_mutex_t *mutex, const pthread_mutexattr_t *attributes) {
    return *mutex = (pthread_mutex_t){.__kind = attributes ? attributes->__kind : PTHREAD_MUTEX_DEFAULT}, 0;
}

int pthread_mutex_destroy(pthread_mutex_t *mutex) { return mutex->__depth ? EBUSY : 0; }

static bool take_mutex(pthread_mutex_t *mutex) {
    if (mutex->__depth && (mutex->__owner != __current_thread || mutex->__kind != PTHREAD_MUTEX_RECURSIVE))
        return false;
    mutex->__owner = __current_thread, mutex->__depth++;
    return true;
}

int pthread_mutex_timedlock(pthread_mutex_t *mutex, const struct timespec *time) {
    __share_time();
    while (!take_mutex(mutex)) {
        if (mutex->__owner == __current_thread && mutex->__kind == PTHREAD_MUTEX_ERRORCHECK) return EDEADLK;
        int error = wait_until(&mutex->__waiters, time, false);
        if (error) return error;
    }
    return 0;
}

int pthread_mutex_lock(pthread_mutex_t *mutex) { return pthread_mutex_timedlock(mutex, NULL); }

int pthread_mutex_trylock(pthread_mutex_t *mutex) {
    return __share_time(), take_mutex(mutex) ? 0 : yield_and_return(EBUSY);
}

/* As in glibc, any thread may unlock a mutex of the normal kind. */
int pthread_mutex_unlock(pthread_mutex_t *mutex) {
    if (!mutex->__depth || (mutex->__owner != __current_thread && mutex->__kind != PTHREAD_MUTEX_NORMAL)) return EPERM;
    if (--mutex->__depth == 0) __wake_one(&mutex->__waiters);
    return 0;
}

/* Conditions. */

int pthread_condattr_init(pthread_condattr_t *attributes) { return attributes->__clock = CLOCK_REALTIME, 0; }
int pthread_condattr_destroy(pthread_condattr_t *attributes) { return 0; }

int pthread_condattr_setclock(pthread_condattr_t *attributes, int clock) {
    return clock == CLOCK_REALTIME || clock == CLOCK_MONOTONIC ? attributes->__clock = clock, 0 : EINVAL;
}

int pthread_cond_init(pthread_cond_t *condition, const pthread_condattr_t *attributes) {
    return *condition = (pthread_cond_t){.__clock = attributes ? attributes->__clock : CLOCK_REALTIME}, 0;
}

int pthread_cond_destroy(pthread_cond_t *condition) { return condition->__waiters ? EBUSY : 0; }
int pthread_cond_signal(pthread_cond_t *condition) { return __wake_one(&condition->__waiters), 0; }
int pthread_cond_broadcast(pthread_cond_t *condition) { return __wake_all(&condition->__waiters), 0; }

int pthread_cond_timedwait(pthread_cond_t *condition, pthread_mutex_t *mutex, const struct timespec *time) {
    if (time && !is_valid_time(time)) return EINVAL;
    pthread_testcancel();
    int error = pthread_mutex_unlock(mutex);
    if (error) return error;
    error = __wait_in(&condition->__waiters, __deadline_at(condition->__clock, time), true);
    pthread_mutex_lock(mutex);
    end_if_cancelled(&condition->__waiters);
    return error;
}

int pthread_cond_wait(pthread_cond_t *condition, pthread_mutex_t *mutex) {
    return pthread_cond_timedwait(condition, mutex, NULL);
}

/* Locks for many readers or one writer. As in glibc, a waiting writer does not hold up new readers. */

int pthread_rwlockattr_init(pthread_rwlockattr_t *attributes) { return 0; }
int pthread_rwlockattr_destroy(pthread_rwlockattr_t *attributes) { return 0; }
int pthread_rwlock_destroy(pthread_rwlock_t *lock) { return 0; }

int pthread_rwlock_init(pthread_rwlock_t *lock, const pthread_rwlockattr_t *attributes) {
    return *lock = (pthread_rwlock_t)PTHREAD_RWLOCK_INITIALIZER, 0;
}

static int take_rwlock(pthread_rwlock_t *lock, bool writes, bool waits) {
    __share_time();
    while (lock->__writer || (writes && lock->__readers)) {
        if (!waits) return yield_and_return(EBUSY);
        if (lock->__writer == __current_thread) return EDEADLK;
        __wait_in(&lock->__waiters, NO_DEADLINE, false);
    }
    if (writes) lock->__writer = __current_thread;
    else lock->__readers++;
    return 0;
}

int pthread_rwlock_rdlock(pthread_rwlock_t *lock) { return take_rwlock(lock, false, true); }
int pthread_rwlock_wrlock(pthread_rwlock_t *lock) { return take_rwlock(lock, true, true); }
int pthread_rwlock_tryrdlock(pthread_rwlock_t *lock) { return take_rwlock(lock, false, false); }
int pthread_rwlock_trywrlock(pthread_rwlock_t *lock) { return take_rwlock(lock, true, false); }

int pthread_rwlock_unlock(pthread_rwlock_t *lock) {
    if (lock->__writer) lock->__writer = NULL;
    else if (lock->__readers) lock->__readers--;
    else return EPERM;
    if (!lock->__readers) __wake_all(&lock->__waiters);
    return 0;
}

/* Spin locks. */

int pthread_spin_init(pthread_spinlock_t *lock, int is_shared) { return *lock = 0, 0; }
int pthread_spin_destroy(pthread_spinlock_t *lock) { return 0; }
int pthread_spin_unlock(pthread_spinlock_t *lock) { return *lock = 0, 0; }

int pthread_spin_trylock(pthread_spinlock_t *lock) {
    return __share_time(), *lock ? yield_and_return(EBUSY) : (*lock = 1, 0);
}

int pthread_spin_lock(pthread_spinlock_t *lock) {
    while (pthread_spin_trylock(lock) != 0) continue;
    return 0;
}

/* Barriers. */

int pthread_barrier_init(pthread_barrier_t *barrier, const pthread_barrierattr_t *attributes, unsigned count) {
    return count ? *barrier = (pthread_barrier_t){.__count = count}, 0 : EINVAL;
}

int pthread_barrier_destroy(pthread_barrier_t *barrier) { return barrier->__waiters ? EBUSY : 0; }

/* Only the last thread to arrive wakes the others, so they have nothing to check again. */
int pthread_barrier_wait(pthread_barrier_t *barrier) {
    if (++barrier->__arrived < barrier->__count) return __wait_in(&barrier->__waiters, NO_DEADLINE, false);
    barrier->__arrived = 0;
    __wake_all(&barrier->__waiters);
    return PTHREAD_BARRIER_SERIAL_THREAD;
}

/* Semaphores. */

int sem_init(sem_t *semaphore, int is_shared, unsigned value) {
    return value <= SEM_VALUE_MAX ? *semaphore = (sem_t){.__value = value}, 0 : posix_result(-EINVAL);
}

int sem_destroy(sem_t *semaphore) { return 0; }
int sem_getvalue(sem_t *semaphore, int *value) { return *value = semaphore->__value, 0; }
int sem_wait(sem_t *semaphore) { return sem_timedwait(semaphore, NULL); }

int sem_trywait(sem_t *semaphore) {
    return semaphore->__value ? semaphore->__value--, 0 : posix_result(-yield_and_return(EAGAIN));
}

int sem_timedwait(sem_t *semaphore, const struct timespec *time) {
    __share_time();
    for (pthread_testcancel(); semaphore->__value == 0;) {
        int error = wait_until(&semaphore->__waiters, time, true);
        end_if_cancelled(&semaphore->__waiters);
        if (error) return posix_result(-error);
    }
    return semaphore->__value--, 0;
}

int sem_post(sem_t *semaphore) {
    if (semaphore->__value == SEM_VALUE_MAX) return posix_result(-EOVERFLOW);
    semaphore->__value++;
    __wake_one(&semaphore->__waiters);
    return 0;
}

/* Initialisation that happens once. The function may block, and other callers must then wait for it. */

int pthread_once(pthread_once_t *state, void (*initialise)(void)) {
    enum { NOT_STARTED, RUNNING, DONE };
    static queue waiters;
    while (*state == RUNNING) __wait_in(&waiters, NO_DEADLINE, false);
    if (*state == DONE) return 0;
    *state = RUNNING;
    initialise();
    *state = DONE;
    __wake_all(&waiters);
    return 0;
}

/* One lock serves all streams. It keeps out only the threads that ask for it too. */

static pthread_mutex_t streams_lock = {.__kind = PTHREAD_MUTEX_RECURSIVE};

void flockfile(FILE *file) { pthread_mutex_lock(&streams_lock); }
void funlockfile(FILE *file) { pthread_mutex_unlock(&streams_lock); }
int ftrylockfile(FILE *file) { return pthread_mutex_trylock(&streams_lock); }
