/* A loop may keep a sum or a factor in a register only if none of the arrays that it walks through holds that place. */
#include <assert.h>
#include <string.h>

#define APART __attribute__((noinline))
enum { SIZE = 64, MIDDLE = 30 };

#define LOOPS(name, type, qualifier)                                                          \
    APART static void name(qualifier type *place, qualifier type *row, int n, int stride) {   \
        for (int round = 0; round < 2; round++) {                                             \
            for (int i = 0; i < n; i++) *place += row[i] * 3;                                 \
            for (int i = n - 1; i >= 0; i--) row[i] = *place - row[i];                        \
            for (int i = 0; i < n; i++) *place -= row[3 * i], row[-i] += place[1];            \
            for (int i = 0; i < n; i++) row[i * stride] = row[i * stride] * round - place[2]; \
        }                                                                                     \
    }

#define CHECK(type)                                                                \
    LOOPS(quick_##type, type, )                                                    \
    LOOPS(plain_##type, type, volatile)                                            \
    static void check_##type(int distance, int n, int stride) {                    \
        type first[SIZE], second[SIZE];                                            \
        for (int i = 0; i < SIZE; i++) first[i] = second[i] = i * 7 % 11;          \
        quick_##type(first + MIDDLE + distance, first + MIDDLE, n, stride);        \
        plain_##type(second + MIDDLE + distance, second + MIDDLE, n, stride);      \
        assert(memcmp(first, second, sizeof first) == 0);                          \
    }

typedef unsigned char byte;
CHECK(byte)
CHECK(double)

int main(void) {
    for (int distance = -10; distance <= 20; distance++)
        for (int n = 0; n <= 7; n++) check_byte(distance, n, n % 4 - 1), check_double(distance, n, n % 4 - 1);
}
