/* longjmp, signals, and the order of what runs at exit. */
/* test: exit 7 */
#include <setjmp.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>

static jmp_buf back;

static void descend(int depth) { depth ? descend(depth - 1) : longjmp(back, 0); }
static void on_signal(int number) { printf("signal %d\n", number == SIGTERM); }
static void first(void) { puts("registered first"); }
static void second(void) { puts("registered second"); }
__attribute__((constructor)) static void before(void) { puts("constructor"); }
__attribute__((destructor)) static void after(void) { puts("destructor"); }

int main(void) {
    atexit(first), atexit(second);
    if (setjmp(back) != 1) descend(5);
    signal(SIGTERM, on_signal);
    raise(SIGTERM);
    exit(7);
}
