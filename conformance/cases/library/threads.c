/* POSIX's threads: a pool of workers, each kind of lock, timeouts and keys. The result holds under any scheduler. */
#include <assert.h>
#include <errno.h>
#include <pthread.h>
#include <semaphore.h>
#include <setjmp.h>
#include <time.h>
#include <unistd.h>

enum { WORKERS = 4, JOBS = 500, ROOM = 3 };

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t not_empty = PTHREAD_COND_INITIALIZER, not_full = PTHREAD_COND_INITIALIZER;
static pthread_rwlock_t table_lock = PTHREAD_RWLOCK_INITIALIZER;
static pthread_once_t once = PTHREAD_ONCE_INIT;
static pthread_barrier_t barrier;
static pthread_key_t key;
static sem_t done;
static int jobs[ROOM], queued, starts, table, is_stopped;

static void count_end(void *value) { sem_post(value); }
static void start_slowly(void) { usleep(1000), starts++; }

static void put(int job) {
    pthread_mutex_lock(&lock);
    while (queued == ROOM) pthread_cond_wait(&not_full, &lock);
    jobs[queued++] = job;
    pthread_cond_signal(&not_empty);
    pthread_mutex_unlock(&lock);
}

static int take(void) {
    pthread_mutex_lock(&lock);
    while (queued == 0) pthread_cond_wait(&not_empty, &lock);
    int job = jobs[--queued];
    pthread_cond_signal(&not_full);
    pthread_mutex_unlock(&lock);
    return job;
}

static __attribute__((noinline)) void leave(jmp_buf place) { sched_yield(), longjmp(place, 1); }

static void *work(void *argument) {
    jmp_buf place;
    if (!setjmp(place)) leave(place);
    pthread_once(&once, start_slowly);
    assert(starts == 1 && !pthread_getspecific(key));
    pthread_setspecific(key, &done);

    pthread_rwlock_wrlock(&table_lock);
    int old = table;
    usleep(100);
    table = old + 1;
    pthread_rwlock_unlock(&table_lock);
    pthread_barrier_wait(&barrier);
    assert(table == WORKERS);

    double sum = 0;
    for (int i = 0; i < JOBS; i++) sum += take() * 0.5;
    return (void *)(long)(2 * sum);
}

static void *stop_later(void *argument) {
    usleep(100);
    pthread_mutex_lock(&lock);
    is_stopped = 1;
    pthread_mutex_unlock(&lock);
    pthread_exit(argument);
}

static void *time_out(void *argument) {
    struct timespec soon, after;
    clock_gettime(CLOCK_REALTIME, &soon);
    soon.tv_nsec = (soon.tv_nsec + 2000000) % 1000000000, soon.tv_sec += soon.tv_nsec < 2000000;
    assert(pthread_mutex_trylock(&lock) == EBUSY && pthread_mutex_timedlock(&lock, &soon) == ETIMEDOUT);
    clock_gettime(CLOCK_REALTIME, &after);
    assert(after.tv_sec > soon.tv_sec || after.tv_nsec >= soon.tv_nsec);
    assert(sem_timedwait(&done, &soon) == -1 && errno == ETIMEDOUT);
    return NULL;
}

static void *post(void *argument) { return sem_post(&done), NULL; }

int main(void) {
    pthread_t workers[WORKERS], other;
    void *result;
    long total = 0;
    assert(!pthread_barrier_init(&barrier, NULL, WORKERS) && !pthread_key_create(&key, count_end) &&
        !sem_init(&done, 0, 0));
    for (int i = 0; i < WORKERS; i++) assert(pthread_create(&workers[i], NULL, work, NULL) == 0);
    for (int job = 1; job <= WORKERS * JOBS; job++) put(job);
    for (int i = 0; i < WORKERS; i++) assert(pthread_join(workers[i], &result) == 0), total += (long)result;
    assert(total == WORKERS * JOBS * (WORKERS * JOBS + 1) / 2);
    for (int i = 0; i < WORKERS; i++) assert(sem_trywait(&done) == 0);

    /* Polling under a lock lets the other thread run. */
    pthread_create(&other, NULL, stop_later, &other);
    for (int has_seen = 0; !has_seen; pthread_mutex_unlock(&lock)) pthread_mutex_lock(&lock), has_seen = is_stopped;
    assert(pthread_join(other, &result) == 0 && result == &other && pthread_join(pthread_self(), NULL) == EDEADLK);

    pthread_mutex_lock(&lock);
    pthread_create(&other, NULL, time_out, NULL);
    pthread_join(other, NULL);
    pthread_mutex_unlock(&lock);

    /* The stacks of detached threads are freed, or these would not fit in memory. */
    for (int i = 0; i < 400; i++)
        assert(!pthread_create(&other, NULL, post, NULL) && !pthread_detach(other) && !sem_wait(&done));
}
