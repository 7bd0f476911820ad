/* A thread's stack ends in a guard, so that it cannot run into another thread's. */
#include <pthread.h>

static int descend(volatile int n) { return n < 1000000 ? descend(n + 1) + n : 0; } /* test: fault stack-overflow */

static void *work(void *argument) { return descend(0) ? argument : NULL; }

int main(void) {
    pthread_t threads[2];
    for (int i = 0; i < 2; i++) pthread_create(&threads[i], NULL, work, NULL);
    pthread_join(threads[0], NULL);
}
