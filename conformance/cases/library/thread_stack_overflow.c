/* A thread's stack ends in a guard, so that it cannot run into another thread's. */
#include <pthread.h>

static int descend(int depth) {
    volatile int frame[100] = {depth}; /* test: fault stack-overflow */
    return depth < 10000 ? descend(depth + 1) + frame[0] : 0;
}

static void *work(void *argument) { return descend(0) ? argument : NULL; }

int main(void) {
    pthread_t threads[2];
    for (int i = 0; i < 2; i++) pthread_create(&threads[i], NULL, work, NULL);
    pthread_join(threads[0], NULL);
}
