/* POSIX's threads, for the one thread that there is. A wait that only another thread could end is a deadlock. */
#include <pthread.h>
#include <stdlib.h>

#include "system.h"

int pthread_create(pthread_t *thread, const pthread_attr_t *settings, void *(*start)(void *), void *argument) {
    return errno = ENOSYS;
}

pthread_t pthread_self(void) { return 1; }
int pthread_equal(pthread_t first, pthread_t second) { return first == second; }
int pthread_join(pthread_t thread, void **result) { return thread == pthread_self() ? EDEADLK : ESRCH; }
int pthread_detach(pthread_t thread) { return thread == pthread_self() ? 0 : ESRCH; }
void pthread_exit(void *result) { exit(0); }
int pthread_attr_init(pthread_attr_t *settings) { return *settings = (pthread_attr_t){0}, 0; }
int pthread_attr_destroy(pthread_attr_t *settings) { return 0; }
int pthread_attr_setdetachstate(pthread_attr_t *settings, int state) { return 0; }
int pthread_attr_setstacksize(pthread_attr_t *settings, size_t size) { return 0; }

int pthread_once(pthread_once_t *once, void (*initialise)(void)) {
    if (!*once) *once = 1, initialise();
    return 0;
}

enum { KEYS = 128 };

static bool is_key[KEYS];
static const void *values[KEYS];

/* A destructor would run at the end of a thread, but not at the end of the process. */
int pthread_key_create(pthread_key_t *key, void (*destructor)(void *)) {
    for (pthread_key_t unused = 0; unused < KEYS; unused++)
        if (!is_key[unused]) return is_key[unused] = true, values[unused] = NULL, *key = unused, 0;
    return EAGAIN;
}

INLINE bool exists(pthread_key_t key) { return key < KEYS && is_key[key]; }

int pthread_key_delete(pthread_key_t key) { return exists(key) ? is_key[key] = false : EINVAL; }
int pthread_setspecific(pthread_key_t key, const void *value) { return exists(key) ? values[key] = value, 0 : EINVAL; }
void *pthread_getspecific(pthread_key_t key) { return exists(key) ? (void *)values[key] : NULL; }

static _Noreturn void deadlock(void) {
    static const char message[] = "deadlock: the program waits for another thread, and there is none\n";
    __system_write(2, message, sizeof message - 1);
    abort();
}

int pthread_mutexattr_init(pthread_mutexattr_t *settings) { return settings->__kind = PTHREAD_MUTEX_DEFAULT, 0; }
int pthread_mutexattr_destroy(pthread_mutexattr_t *settings) { return 0; }
int pthread_mutexattr_settype(pthread_mutexattr_t *settings, int kind) { return settings->__kind = kind, 0; }
int pthread_mutex_destroy(pthread_mutex_t *mutex) { return mutex->__held ? EBUSY : 0; }
int pthread_mutex_unlock(pthread_mutex_t *mutex) { return mutex->__held ? mutex->__held--, 0 : EPERM; }

int pthread_mutex_init(pthread_mutex_t *mutex, const pthread_mutexattr_t *settings) {
    return *mutex = (pthread_mutex_t){.__kind = settings ? settings->__kind : PTHREAD_MUTEX_DEFAULT}, 0;
}

int pthread_mutex_trylock(pthread_mutex_t *mutex) {
    return mutex->__held && mutex->__kind != PTHREAD_MUTEX_RECURSIVE ? EBUSY : (mutex->__held++, 0);
}

int pthread_mutex_lock(pthread_mutex_t *mutex) {
    if (pthread_mutex_trylock(mutex) == 0) return 0;
    if (mutex->__kind != PTHREAD_MUTEX_ERRORCHECK) deadlock();
    return EDEADLK;
}

int pthread_rwlock_init(pthread_rwlock_t *lock, const void *settings) { return *lock = (pthread_rwlock_t){0}, 0; }
int pthread_rwlock_destroy(pthread_rwlock_t *lock) { return 0; }
int pthread_rwlock_rdlock(pthread_rwlock_t *lock) { return lock->__writers ? EDEADLK : (lock->__readers++, 0); }

int pthread_rwlock_wrlock(pthread_rwlock_t *lock) {
    return lock->__readers || lock->__writers ? EDEADLK : (lock->__writers++, 0);
}

int pthread_rwlock_unlock(pthread_rwlock_t *lock) {
    int *holders = lock->__writers ? &lock->__writers : &lock->__readers;
    return *holders ? --*holders, 0 : EPERM;
}

int pthread_condattr_init(pthread_condattr_t *settings) { return settings->__kind = CLOCK_REALTIME, 0; }
int pthread_condattr_destroy(pthread_condattr_t *settings) { return 0; }
int pthread_condattr_setclock(pthread_condattr_t *settings, int clock) { return settings->__kind = clock, 0; }
int pthread_cond_destroy(pthread_cond_t *condition) { return 0; }
int pthread_cond_signal(pthread_cond_t *condition) { return 0; }
int pthread_cond_broadcast(pthread_cond_t *condition) { return 0; }
int pthread_cond_wait(pthread_cond_t *condition, pthread_mutex_t *mutex) { deadlock(); }

int pthread_cond_init(pthread_cond_t *condition, const pthread_condattr_t *settings) {
    return *condition = (pthread_cond_t){settings ? settings->__kind : CLOCK_REALTIME}, 0;
}

int pthread_cond_timedwait(pthread_cond_t *condition, pthread_mutex_t *mutex, const struct timespec *deadline) {
    int error = clock_nanosleep(condition->__clock, TIMER_ABSTIME, deadline, NULL);
    return error ? error : ETIMEDOUT;
}
