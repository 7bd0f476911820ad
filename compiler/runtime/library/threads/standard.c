/* C's own threads (C11 7.26), which are POSIX's under other names. */
#include <threads.h>

#include "thread.h"

static int status_of(int error) {
    return error == 0 ? thrd_success : error == EBUSY ? thrd_busy : error == ETIMEDOUT ? thrd_timedout
         : error == EAGAIN ? thrd_nomem : thrd_error;
}

/* Under o32 a function returns an int and a pointer in the same register. */
int thrd_create(thrd_t *id, thrd_start_t start, void *argument) {
    return status_of(pthread_create(id, NULL, (void *(*)(void *))start, argument));
}

int thrd_join(thrd_t id, int *result) {
    void *returned;
    int error = pthread_join(id, &returned);
    if (!error && result) *result = (int)returned;
    return status_of(error);
}

thrd_t thrd_current(void) { return pthread_self(); }
int thrd_detach(thrd_t id) { return status_of(pthread_detach(id)); }
int thrd_equal(thrd_t first, thrd_t second) { return first == second; }
void thrd_exit(int result) { pthread_exit((void *)result); }
int thrd_sleep(const struct timespec *duration, struct timespec *left) { return __sleep(duration) < 0 ? -2 : 0; }
void thrd_yield(void) { sched_yield(); }
void call_once(once_flag *flag, void (*initialise)(void)) { pthread_once(flag, initialise); }

int mtx_init(mtx_t *mutex, int kind) {
    *mutex = (mtx_t){.__kind = kind & mtx_recursive ? PTHREAD_MUTEX_RECURSIVE : PTHREAD_MUTEX_NORMAL};
    return thrd_success;
}

void mtx_destroy(mtx_t *mutex) {}
int mtx_lock(mtx_t *mutex) { return status_of(pthread_mutex_lock(mutex)); }
int mtx_timedlock(mtx_t *mutex, const struct timespec *time) { return status_of(pthread_mutex_timedlock(mutex, time)); }
int mtx_trylock(mtx_t *mutex) { return status_of(pthread_mutex_trylock(mutex)); }
int mtx_unlock(mtx_t *mutex) { return status_of(pthread_mutex_unlock(mutex)); }

int cnd_init(cnd_t *condition) { return status_of(pthread_cond_init(condition, NULL)); }
void cnd_destroy(cnd_t *condition) {}
int cnd_signal(cnd_t *condition) { return status_of(pthread_cond_signal(condition)); }
int cnd_broadcast(cnd_t *condition) { return status_of(pthread_cond_broadcast(condition)); }
int cnd_wait(cnd_t *condition, mtx_t *mutex) { return status_of(pthread_cond_wait(condition, mutex)); }

int cnd_timedwait(cnd_t *condition, mtx_t *mutex, const struct timespec *time) {
    return status_of(pthread_cond_timedwait(condition, mutex, time));
}

int tss_create(tss_t *key, tss_dtor_t destructor) {
    return pthread_key_create(key, destructor) ? thrd_error : thrd_success;
}

void tss_delete(tss_t key) { pthread_key_delete(key); }
void *tss_get(tss_t key) { return pthread_getspecific(key); }
int tss_set(tss_t key, void *value) { return status_of(pthread_setspecific(key, value)); }
