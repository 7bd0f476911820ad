/* A value may be handed to the next trip of a loop only if no store on the way can change it. */
#include <assert.h>

#define APART __attribute__((noinline))
enum { N = 41 };

#define LOOPS(name, qualifier)                                                      \
    APART static void name(qualifier int *to, qualifier int *from, int n) {         \
        for (int round = 0; round < 2; round++) {                                   \
            for (int i = 1; i < n; i++) to[i] = from[i - 1] + 3 * from[i] + 1 & 255; \
            for (int i = 1; i < n; i++) to[i] += to[i - 1] & 7;                     \
            for (int i = n - 1; i > 0; i--) {                                       \
                if (to[i] & 1) to[i - 1]++;                                         \
                to[i] ^= to[i - 1];                                                 \
            }                                                                       \
            int a = 1, b = 2, c = 3;                                                \
            for (int i = 0; i < n && a != 77; i++) {                                \
                int next = a + to[i] & 255;                                         \
                a = b, b = c, c = next;                                             \
            }                                                                       \
            to[0] = a + 2 * b + 4 * c;                                              \
        }                                                                           \
    }
LOOPS(quick, )
LOOPS(plain, volatile)

int main(void) {
    for (int n = 0; n < 12; n++)
        for (int shift = 0; shift < 20; shift++) {
            int first[N], second[N];
            for (int i = 0; i < N; i++) first[i] = second[i] = i * i;
            quick(first + 3, first + shift, n), plain(second + 3, second + shift, n);
            for (int i = 0; i < N; i++) assert(first[i] == second[i]);
        }
}
