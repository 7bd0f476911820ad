// Records too large for an instruction's offset, records that grow, and paths that need no record.
#include <alloca.h>
#include <setjmp.h>
#include <stdio.h>
#include <string.h>

#define OPAQUE __attribute__((noinline))

volatile int one = 1;
static jmp_buf escape;

OPAQUE int touch(int *cell, int a, int b, int c, int d, int e) { return *cell += a + b + c + d + e; }

OPAQUE int large(int n, int a, int b, int c, int on_stack, double real) {
    int near[9000], far[30000];
    double reals[5000];
    for (int i = 0; i < 9000; i += 999) near[i] = i + n;
    far[29999] = on_stack, far[8192 * n] = a, reals[4999] = real;
    int kept = touch(&far[29999], a, b, c, n, near[8991]);
    return kept + touch(&near[0], far[8192], 1, 2, 3, on_stack) + (int)reals[4998 + n];
}

OPAQUE int growing(int n, int a, int b, int c, int on_stack) {
    int total = 0, *first = alloca(n * sizeof *first);
    *first = on_stack;
    for (int round = 1; round < 2000; round++) {
        int cells[round * n];
        cells[0] = round, cells[round * n - 1] = a;
        total += touch(cells, a, b, c, *first, cells[round * n - 1]);
    }
    return total + *first + on_stack;
}

OPAQUE int mostly_returns(int n, int a, int b, int c, int on_stack) {
    if (n % 4) return on_stack + n;
    int cell = n;
    return touch(&cell, a, b, c, n, on_stack) + touch(&cell, n, n, a, b, c) + on_stack;
}

OPAQUE void leave(int depth) {
    char scratch[100];
    memset(scratch, depth, sizeof scratch);
    if (scratch[depth] == 5) longjmp(escape, depth);
}

int main(void) {
    printf("%d %d\n", large(one, 2, 3, 4, 5, 6.5), growing(3 * one, 2, 3, 4, 5));
    int total = 0;
    for (int n = 0; n < 10; n++) total = 3 * total + mostly_returns(n, one, 2, 3, total % 7);
    volatile int depth = 0;
    if (setjmp(escape) == 0)
        for (;;) leave(++depth);
    printf("%d %d\n", total, depth);
}
