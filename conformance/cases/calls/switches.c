// Each way to compile a switch, tried on both sides of every edge.
#include <limits.h>
#include <stdio.h>

#define OPAQUE __attribute__((noinline))

volatile int effect;

OPAQUE int dense(int n) {
    switch (n) {
    case 2: effect++;
    case 3: return effect;
    case 4: return n * 9;
    case 6 ... 9: return n - 1;
    case 10: return --effect;
    case 12: return 5;
    }
    return -1;
}

OPAQUE int sparse(int n) {
    switch (n) {
    case INT_MIN: return 1;
    case -70000: return effect;
    case -5: case -4: return 3;
    case -3: return ++effect;
    case -2: return 4;
    case -1: return n;
    case 1: return 6;
    case 1000 ... 40000: return 7;
    case 65536: return 8;
    case INT_MAX - 1 ... INT_MAX: return 9;
    default: return 0;
    }
}

OPAQUE int separator(unsigned char c) {
    switch (c) {
    case '\t': case '\n': case '\r': case ' ': case '(': return effect++;
    case 'a': case 'e': case 'i': case 'o': case 'u': return 2;
    default: return 3;
    }
}

OPAQUE int covered(unsigned n) {
    switch (n & 7) {
    case 0: return effect;
    case 1: return n;
    case 2: return n + effect;
    case 3: return n >> 1;
    case 5: return -n;
    case 6: return effect++;
    }
    return 77;
}

OPAQUE int wide(long long n) {
    switch (n) {
    case -1: return 1;
    case 0xffffffff: return 2;
    case 1LL << 32: return 3;
    default: return 4;
    }
}

OPAQUE int threaded(const char *code) {
    static void *const steps[] = {&&add, &&twice, &&stop};
    int value = 1;
    goto *steps[*code++ - '0'];
add:
    value += 3;
    goto *steps[*code++ - '0'];
twice:
    value *= 2;
    goto *steps[*code++ - '0'];
stop:
    return value;
}

int main(void) {
    static const int centres[] = {INT_MIN, -70000, 0, 260, 1000, 40000, 65536};
    for (unsigned c = 0; c < sizeof centres / sizeof *centres; c++) {
        unsigned hash = 0;
        for (unsigned n = centres[c] - 130u; n != centres[c] + 130u; n++) {
            hash = hash * 31 + dense(n);
            hash = hash * 31 + sparse(n);
            hash = hash * 31 + separator(n);
            hash = hash * 31 + covered(n);
            hash = hash * 31 + wide((int)n) + 5 * wide(n) + 25 * wide(n + 1LL);
        }
        printf("%08x\n", hash);
    }
    printf("%d\n", threaded("0101102"));
}
