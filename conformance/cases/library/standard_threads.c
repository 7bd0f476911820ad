/* C11's <threads.h>. The program goes on after main's own thread has ended. */
#include <assert.h>
#include <stdio.h>
#include <threads.h>

static mtx_t lock;
static cnd_t changed;
static int turn;

static int play(void *name) {
    for (int round = 0; round < 2; round++) {
        mtx_lock(&lock);
        while (turn != (((char *)name)[1] == 'o')) cnd_wait(&changed, &lock);
        puts(name);
        turn = !turn;
        cnd_broadcast(&changed);
        mtx_unlock(&lock);
    }
    return 42;
}

static int finish(void *argument) { return thrd_sleep(&(struct timespec){0, 1000}, NULL), puts("last"); }

int main(void) {
    thrd_t ping, pong, last;
    int result;
    assert(mtx_init(&lock, mtx_plain) == thrd_success && cnd_init(&changed) == thrd_success);
    assert(thrd_create(&pong, play, "pong") == thrd_success && thrd_create(&ping, play, "ping") == thrd_success);
    assert(thrd_join(ping, &result) == thrd_success && result == 42 && thrd_join(pong, NULL) == thrd_success);
    thrd_create(&last, finish, NULL);
    thrd_exit(3);
}
