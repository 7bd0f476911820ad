/* A pipelined loop gives the same results however few trips it makes, and however close its pointers are. */
#include <assert.h>
#include <string.h>

enum { SIZE = 40, MIDDLE = 12 };

#define LOOPS(name, qualifier)                                                                           \
    __attribute__((noinline)) static float name(qualifier float *to, qualifier float *from, int *more) { \
        float older = 1, old = 2, last = 0;                                                              \
        for (int round = 0; round < 2; round++) {                                                        \
            for (int i = 0; more[i]; i++) to[i] = (from[i] * 0.5f + 1) * (from[i] - 2) / 4;              \
            for (int i = 0; more[i]; i++) {                                                              \
                last = ((from[i] * 0.25f + 1) * 0.5f - 3) * 0.125f;                                      \
                to[i] = last - older, older = old, old = last;                                           \
            }                                                                                            \
        }                                                                                                \
        return older + 2 * old + 4 * last;                                                               \
    }

LOOPS(quick, )
LOOPS(plain, volatile)

int main(void) {
    for (int distance = -4; distance <= 4; distance++)
        for (int n = 0; n <= 6; n++) {
            float first[SIZE], second[SIZE];
            int more[8];
            for (int i = 0; i < SIZE; i++) first[i] = second[i] = i * 7 % 11;
            for (int i = 0; i <= n; i++) more[i] = i < n;
            float result = quick(first + MIDDLE + distance, first + MIDDLE, more);
            assert(result == plain(second + MIDDLE + distance, second + MIDDLE, more));
            assert(memcmp(first, second, sizeof first) == 0);
        }
}
