// What C11 7.13.2.1 promises after longjmp: all but the changed automatic variables that are not volatile.
#include <setjmp.h>
#include <stdio.h>
#include <stdlib.h>

static jmp_buf place, places[4];
static int progress;
static volatile int seed = 3;

static void fail(int code) { longjmp(place, code); }
__attribute__((noinline)) static int opaque(int n) { return n + seed - 3; }

// `kept` is dead in the loop, and its copy wants its register or its slot.
static int unchanged(int kept, double real, long long wide) {
    if (setjmp(place)) return kept + (int)real + (int)(wide >> 32);
    int copy = kept, a = 1, b = 2, c = 3, d = 4, e = 5, f = 6, g = 7, h = 8, i = 9, j = 10;
    for (double other = real; copy < 1000; copy += opaque(7), other *= 2)
        a += opaque(j), b ^= a, c += b, d ^= c, e += d, f ^= e, g += f, h ^= g, i += h, j ^= i + (other > 9);
    progress = a + b + c + d + e + f + g + h + i + j;
    fail(1);
    return -1;
}

static int elsewhere(void) {
    int *cell = malloc(sizeof *cell);
    volatile int count = 0, counts[2] = {0, 0};
    *cell = progress = 0;
    if (setjmp(place) == 0) {
        for (int n = 0; n < 5; n++) ++*cell, progress += 10, count += 100, counts[1] += 1000;
        fail(1);
    }
    return *cell + progress + count + counts[1];
}

struct pair {
    int first, second;
};

static int copied_whole(void) {
    volatile struct pair pair = {1, 2};
    if (setjmp(place) == 0) {
        pair = (struct pair){30, 40};
        fail(1);
    }
    struct pair seen = pair;
    return seen.first + seen.second;
}

// The last call may not become a loop: each activation is a place to come back to.
static int descend(int depth) {
    if (depth == 4) longjmp(places[1], 1);
    if (setjmp(places[depth])) return depth * 11;
    return descend(depth + 1);
}

static int caught(int rounds) {
    int sum = 0;
    for (int n = 0; n < rounds; n++) {
        if (setjmp(place) != 0) sum += n;
        else if (n % 3 == 0) fail(n + 1);
    }
    return sum;
}

int main(void) {
    printf("%d\n", unchanged(opaque(5), opaque(20), (long long)opaque(300) << 32));
    printf("%d\n", elsewhere());
    printf("%d\n", copied_whole());
    printf("%d\n", descend(opaque(0)));
    printf("%d\n", caught(opaque(10)));
}
