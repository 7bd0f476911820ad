/* A tail call may overwrite its caller's arguments on the stack, in any order. */
#include <assert.h>

typedef long long step(int, int, int, int, int, int, long long, double, float);
static step swap, keep, finish;
static step *volatile steps[] = {swap, keep, finish};

static long long swap(int n, int b, int c, int d, int e, int f, long long wide, double real, float small) {
    return steps[n ? 1 : 2](n, f, c, e, d, b, wide + e, small, real);
}

static long long keep(int n, int b, int c, int d, int e, int f, long long wide, double real, float small) {
    return steps[0](n - 1, b, e, d, f, e, wide, real, small);
}

static long long finish(int n, int b, int c, int d, int e, int f, long long wide, double real, float small) {
    return wide * 10000000 + b * 1000000 + c * 100000 + d * 10000 + e * 1000 + f * 100 + (int)real * 10 + (int)small;
}

/* The function to jump to is itself among the arguments that are overwritten. */
typedef int relay(int, int, int, int, void *, int);
static int last(int a, int b, int c, int d, void *next, int f) { return next ? -1 : a + f; }
static int first(int a, int b, int c, int d, void *next, int f) { return ((relay *)next)(f, b, c, d, 0, a * 10); }
static relay *volatile start = first;

int main(void) {
    assert(steps[0](0, 1, 2, 3, 4, 5, 6, 7.0, 8.0f) == 105243187);
    assert(steps[0](1, 1, 2, 3, 4, 5, 1LL << 32, 7.0, 8.0f) == (5 + (1LL << 32)) * 10000000 + 3314578);
    assert(start(2, 0, 0, 0, last, 3) == 23);
}
