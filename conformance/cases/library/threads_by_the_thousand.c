// Threads that have ended give their stacks back, even before they are joined.
// test: exit 0
#include <pthread.h>

enum { COUNT = 1000 };

static void *echo(void *argument) { return argument; }

int main(void) {
    static pthread_t threads[COUNT];
    for (int i = 0; i < COUNT; i++) {
        if (pthread_create(&threads[i], 0, echo, &threads[i])) return 1;
        if (i % 2) pthread_detach(threads[i]);
    }
    for (int i = 0; i < COUNT; i += 2) {
        void *result;
        if (pthread_join(threads[i], &result) || result != &threads[i]) return 2;
    }
    return 0;
}
