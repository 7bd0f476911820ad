// Loops whose sums stay in HI and LO, whose variables are read after their step, and that dispatch through a table.
#include <stdio.h>

#define OPAQUE __attribute__((noinline))

volatile int length = 37;
static int words[64], other[64];
static unsigned char bytes[64];

OPAQUE unsigned dot(const int *a, const int *b, int n, unsigned sum) {
    for (int i = 0; i < n; i++) sum += (unsigned)a[i] * b[i];
    return sum;
}

OPAQUE long long wide_dot(const int *a, const int *b, int n, long long sum) {
    while (n--) sum -= (long long)*a++ * (*b++ >> 8);
    return sum;
}

OPAQUE unsigned two_sums(const unsigned *a, int n) {
    unsigned first = 1, second = 2;
    for (int i = 0; i + 3 < n; i++) {
        first += a[i] * a[i + 1] - a[i + 2] * a[i + 3] + a[i] * a[i + 3];
        second += a[i + 1] * first;
    }
    return first ^ second;
}

OPAQUE unsigned watched_sum(const unsigned *a, int n) {
    unsigned sum = 0;
    for (int i = 0; i < n && sum % 16 != 3; i++) sum += a[i] * a[i];
    return sum;
}

OPAQUE int *insert(int *last, int value) {
    int *hole;
    do hole = last--;
    while (*last > value && (*hole = *last, last != words));
    *hole = value;
    return hole;
}

OPAQUE int common(const unsigned char *a, const unsigned char *b, const unsigned char *end) {
    const unsigned char *start = a;
    while (*a % 3 == *b % 3 && a != end) a++, b++;
    return (a - start) * 1000 + *a - *b;
}

OPAQUE unsigned big_endian(const unsigned char *p) { return (unsigned)p[0] << 24 | p[1] << 16 | p[2] << 8 | p[3]; }
OPAQUE unsigned overlapping(const unsigned char *p) { return p[0] << 12 | p[1] << 7 | p[2]; }

#define INTERPRETER(name, type)                                                                    \
    OPAQUE unsigned name(const type *code, int n) {                                                \
        unsigned value = 1;                                                                        \
        while (n--) switch (*code++) {                                                             \
            case 1: value += n; break;       case 2: value ^= 77; break;                           \
            case 3: value *= 9; break;       case 4: value >>= 1; break;                           \
            case 5: value -= *code; break;   case 6: value = ~value; break;                        \
            case 7: value |= 4; break;       case 9: value += value >> 3; break;                   \
            case 10: value <<= 2; break;     default: value += 1000;                               \
        }                                                                                          \
        return value;                                                                              \
    }
INTERPRETER(run_bytes, unsigned char)
INTERPRETER(run_words, int)

int main(void) {
    unsigned state = 1;
    for (int i = 0; i < 64; i++) {
        state = state * 1664525 + 1013904223;
        words[i] = state, other[i] = (int)(state >> 28) - 3, bytes[i] = other[i];
    }
    for (int n = 0; n <= length; n += n + 1)
        printf("%x %llx %x %x\n", dot(words, words + 5, n, n), wide_dot(words, words + 1, n, -n),
               two_sums((unsigned *)words, n), watched_sum((unsigned *)words, n));
    printf("%x %x\n", run_bytes(bytes, length + 20), run_words(other, length + 20));
    for (int i = 1; i < 6; i++)
        printf("%d %d %x %x\n", (int)(insert(words + 8 * i, -i) - words), common(bytes, bytes + i / 2, bytes + 9),
               big_endian((unsigned char *)words + i), overlapping((unsigned char *)words + i));
}
