/* What needs another process or the network links, and fails. Locks work without a second thread. */
#include <assert.h>
#include <dlfcn.h>
#include <errno.h>
#include <malloc.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#define LACKS(failed) (errno = 0, assert((failed) && errno == ENOSYS))

static int starts;
static void start(void) { starts++; }

int main(void) {
    LACKS(fork() == -1);
    LACKS(execlp("ls", "ls", NULL) == -1);
    LACKS(popen("ls", "r") == NULL);
    LACKS(socket(AF_INET, SOCK_STREAM, 0) == -1);
    LACKS(dlopen("libm.so", RTLD_NOW) == NULL);
    assert(dlerror() && !dlerror() && wait(NULL) == -1 && errno == ECHILD);

    pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, start), pthread_once(&once, start);
    pthread_mutex_t plain = PTHREAD_MUTEX_INITIALIZER, recursive;
    pthread_mutexattr_t settings;
    pthread_mutexattr_init(&settings), pthread_mutexattr_settype(&settings, PTHREAD_MUTEX_RECURSIVE);
    pthread_mutex_init(&recursive, &settings);
    assert(starts == 1 && pthread_mutex_lock(&plain) == 0 && pthread_mutex_trylock(&plain) == EBUSY);
    assert(pthread_mutex_lock(&recursive) == 0 && pthread_mutex_lock(&recursive) == 0);
    pthread_cond_t condition = PTHREAD_COND_INITIALIZER;
    assert(pthread_cond_timedwait(&condition, &plain, &(struct timespec){1, 0}) == ETIMEDOUT);

    /* The heap check lets a program use all that malloc_usable_size promises. */
    char *block = malloc(5);
    memset(block, 1, malloc_usable_size(block));
    free(block);
}
