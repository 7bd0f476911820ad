/* A thread that waits for a pipe lets the others run, and poll and select tell when a pipe is ready. */
#include <assert.h>
#include <poll.h>
#include <pthread.h>
#include <stdio.h>
#include <sys/select.h>
#include <unistd.h>

static int ends[2];
static char block[200000];

static void *produce(void *argument) {
    usleep(3000);
    assert(write(ends[1], block, sizeof block) == sizeof block && close(ends[1]) == 0);
    return NULL;
}

int main(void) {
    pthread_t producer;
    assert(pipe(ends) == 0);
    struct pollfd both[] = {{ends[0], POLLIN}, {ends[1], POLLOUT}};
    assert(poll(both, 2, 0) == 1 && both[0].revents == 0 && both[1].revents == POLLOUT && poll(both, 1, 1) == 0);

    pthread_create(&producer, NULL, produce, NULL);
    fd_set readable;
    FD_ZERO(&readable);
    FD_SET(ends[0], &readable);
    assert(select(ends[0] + 1, &readable, NULL, NULL, NULL) == 1 && FD_ISSET(ends[0], &readable));
    FILE *input = fdopen(ends[0], "r");
    size_t count = 0;
    while (getc(input) != EOF) count++;
    assert(count == sizeof block && poll(both, 1, -1) == 1 && both[0].revents == POLLHUP);
    pthread_join(producer, NULL);
}
