/* Coroutines on static stacks, on the heap and inside main's frame, which all switch from one call. */
#include <stdio.h>
#include <stdlib.h>
#include <ucontext.h>

enum { WORKERS = 3, STACK_BYTES = 16384 };

static ucontext_t scheduler, workers[WORKERS];
static char static_stack[STACK_BYTES];
static int total;

__attribute__((noinline)) static int hand_over(ucontext_t *from, ucontext_t *to) {
    return swapcontext(from, to) + 1;
}

__attribute__((noinline)) static int descend(int worker, int depth) {
    if (depth == 0) return hand_over(&workers[worker], &scheduler);
    int below = descend(worker, depth - 1);
    total += below;
    return below + worker;
}

static void work(int worker) {
    for (int round = 0; round < 200; round++) descend(worker, round % 5);
}

int main(void) {
    char local_stack[STACK_BYTES];
    char *stacks[WORKERS] = {static_stack, malloc(STACK_BYTES), local_stack};
    for (int worker = 0; worker < WORKERS; worker++) {
        getcontext(&workers[worker]);
        workers[worker].uc_stack = (stack_t){.ss_sp = stacks[worker], .ss_size = STACK_BYTES};
        workers[worker].uc_link = &scheduler;
        makecontext(&workers[worker], (void (*)(void))work, 1, worker);
    }
    for (int turn = 0; turn < 201 * WORKERS; turn++) hand_over(&scheduler, &workers[turn % WORKERS]);
    printf("%d\n", total);
}
