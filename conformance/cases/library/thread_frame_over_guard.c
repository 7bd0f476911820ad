// A frame that is larger than its thread's stack faults, and never lands on the stack of the next thread.
#include <pthread.h>

static void *large(void *unused) {
    volatile int words[320000];
    words[0] = 1; // test: fault stack-overflow
    return 0;
}

static void *idle(void *unused) { return 0; }

int main(void) {
    pthread_t first, second;
    pthread_create(&first, 0, large, 0);
    pthread_create(&second, 0, idle, 0);
    return pthread_join(first, 0);
}
