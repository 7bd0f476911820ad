/* A blocked signal waits, and a handler's own signal is blocked while it runs. */
#include <setjmp.h>
#include <signal.h>
#include <stdio.h>
#include <unistd.h>

static sigjmp_buf place;
static int depth;

static void again(int number, siginfo_t *details, void *context) {
    printf("in %d\n", details->si_signo);
    if (depth++ == 0) raise(number);
    printf("out\n");
}

static void leave(int number) { siglongjmp(place, number); }

int main(void) {
    sigset_t set, old;
    sigemptyset(&set);
    sigaddset(&set, SIGUSR1);
    sigaction(SIGUSR1, &(struct sigaction){.sa_sigaction = again, .sa_flags = SA_SIGINFO}, NULL);
    sigprocmask(SIG_BLOCK, &set, &old);
    kill(getpid(), SIGUSR1);
    sigpending(&set);
    printf("waiting %d\n", sigismember(&set, SIGUSR1));
    sigprocmask(SIG_SETMASK, &old, NULL);
    raise(SIGCHLD);

    sigaction(SIGINT, &(struct sigaction){.sa_handler = leave}, NULL);
    for (volatile int round = 0; round < 2; round++) {
        if (sigsetjmp(place, 1) == 0) raise(SIGINT);
        else puts("left");
    }
    printf("%d\n", signal(SIGKILL, leave) == SIG_ERR);
}
