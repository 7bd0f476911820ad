/* A cancelled thread ends at its next wait, with the mutex taken again, and runs its clean-up handlers. */
#include <assert.h>
#include <pthread.h>
#include <unistd.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t never = PTHREAD_COND_INITIALIZER;
static int has_slept;

static void unlock(void *mutex) { assert(pthread_mutex_unlock(mutex) == 0); }

static void *wait_for_ever(void *argument) {
    pthread_mutex_lock(&lock);
    pthread_cleanup_push(unlock, &lock);
    for (;;) pthread_cond_wait(&never, &lock);
    pthread_cleanup_pop(0);
}

static void *sleep_twice(void *argument) {
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, NULL);
    sleep(1);
    has_slept = 1;
    pthread_setcancelstate(PTHREAD_CANCEL_ENABLE, NULL);
    sleep(1000);
    return NULL;
}

int main(void) {
    pthread_t threads[2];
    pthread_create(&threads[0], NULL, wait_for_ever, NULL);
    pthread_create(&threads[1], NULL, sleep_twice, NULL);
    usleep(1000);
    for (int i = 0; i < 2; i++) {
        void *result;
        assert(pthread_cancel(threads[i]) == 0 && pthread_join(threads[i], &result) == 0 && result == PTHREAD_CANCELED);
    }
    assert(has_slept && pthread_mutex_trylock(&lock) == 0);
}
