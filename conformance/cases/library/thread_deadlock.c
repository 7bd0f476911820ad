/* Two threads that wait for each other end the program, as abort does. */
/* test: exit 134 */
#include <pthread.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

static void *take(void *argument) { return pthread_mutex_lock(&lock), argument; }

int main(void) {
    pthread_t other;
    pthread_mutex_lock(&lock);
    pthread_create(&other, NULL, take, NULL);
    pthread_join(other, NULL);
}
