/* Each thread has its own errno, rounding mode and _Thread_local variables, which other threads can reach by
   address. */
#include <assert.h>
#include <errno.h>
#include <fenv.h>
#include <pthread.h>
#include <stdint.h>

static _Thread_local int counter = 7;
static _Thread_local _Alignas(64) char zeros[5000];
static pthread_barrier_t barrier;
static int *counters[3];

static int next_serial(void) {
    static __thread int serial = 100;
    return serial++;
}

static void *work(void *argument) {
    int number = (intptr_t)argument, mode = number == 1 ? FE_UPWARD : FE_TOWARDZERO;
    assert(counter == 7 && zeros[4999] == 0 && (uintptr_t)zeros % 64 == 0 && next_serial() == 100);
    counters[number] = &counter, zeros[4999] = number, errno = number;
    fesetround(mode);
    pthread_barrier_wait(&barrier);
    pthread_barrier_wait(&barrier);
    assert(counter == 10 * number && zeros[4999] == number && errno == number && fegetround() == mode);
    assert(next_serial() == 101);
    return NULL;
}

int main(void) {
    pthread_t threads[3];
    counter = 1, zeros[4999] = 9, next_serial();
    pthread_barrier_init(&barrier, NULL, 3);
    for (intptr_t i = 1; i < 3; i++) pthread_create(&threads[i], NULL, work, (void *)i);
    pthread_barrier_wait(&barrier);
    *counters[1] = 10, *counters[2] = 20;
    pthread_barrier_wait(&barrier);
    for (int i = 1; i < 3; i++) pthread_join(threads[i], NULL);
    assert(counter == 1 && zeros[4999] == 9 && fegetround() == FE_TONEAREST);
}
