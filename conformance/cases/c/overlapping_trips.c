/* The trips of a loop may overlap only if no load could miss an earlier trip's store, however close the pointers are. */
#include <assert.h>
#include <string.h>

#define APART __attribute__((noinline))
enum { SIZE = 48, MIDDLE = 14 };

#define LOOPS(name, type, qualifier)                                                            \
    APART static void name(qualifier type *to, qualifier type *from, int n) {                   \
        for (int round = 0; round < 2; round++) {                                               \
            for (int i = 0; i < n; i++) to[i] = from[i] * from[i] / 64 + 3;                     \
            for (int i = n - 1; i >= 0; i--) to[i] = from[i] * round + 1;                       \
            for (int i = 1; i < n; i++) to[i] = (from[i - 1] + from[i] + from[i + 1]) * 5 / 16; \
            for (int i = 0; i < n; i++) to[i] = from[i] * round, from[i] = to[i + 1] * round;   \
        }                                                                                       \
    }

#define CHECK(type)                                                                  \
    LOOPS(quick_##type, type, )                                                      \
    LOOPS(plain_##type, type, volatile)                                              \
    static void check_##type(int distance, int n) {                                  \
        type first[SIZE], second[SIZE];                                              \
        for (int i = 0; i < SIZE; i++) first[i] = second[i] = i * 7 % 11;            \
        quick_##type(first + MIDDLE + distance, first + MIDDLE, n);                  \
        plain_##type(second + MIDDLE + distance, second + MIDDLE, n);                \
        assert(memcmp(first, second, sizeof first) == 0);                            \
    }

typedef unsigned char byte;
CHECK(byte)
CHECK(unsigned)
CHECK(double)

int main(void) {
    for (int distance = -6; distance <= 6; distance++)
        for (int n = 0; n <= 13; n++) check_byte(distance, n), check_unsigned(distance, n), check_double(distance, n);
}
