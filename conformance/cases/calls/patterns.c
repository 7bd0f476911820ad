// Expressions that selection makes fewer instructions of, and near misses, over awkward operands.
#include <stdio.h>

typedef unsigned u32;
typedef long long i64;
typedef unsigned long long u64;

#define PATTERNS(X)                                                                                                   \
    X(field, a >> 5 & 0x7ff) X(signed_field, (int)a >> 28 & 0xff) X(masked_field, (a & 0xff0) >> 4)                   \
    X(top_field, (int)(a & 0xff000000) >> 24) X(two_shifts, a << 7 >> 20) X(shifts_up, a << 20 >> 7)                  \
    X(wide_mask, a & 0xfffff) X(clear, (a + b) & ~0x3f0u) X(insert, (a & ~0xff00u) | (b << 8 & 0xff00))               \
    X(narrow_insert, (a & ~0xff00u) | (b & 0xf) << 8) X(overlap, (a & ~0xf00u) | (b & 0xff) << 8)                     \
    X(low_insert, (a & ~0xffu) | (b & 0xff)) X(join, a >> 20 | b << 12) X(bytes, (a & 0xff) + (b << 8))               \
    X(holed, a >> 24 | (b & 0x505) << 8) X(nor, ~(a | b)) X(rotate, a >> (b & 31) | a << (-b & 31))                   \
    X(swap, __builtin_bswap32(a)) X(narrow, (signed char)a + (short)b) X(times, a * 7 + b * -3 + (a ^ b) * 10)        \
    X(times_large, a * 0x80000000u + b * 0x7fffffff + (a | b) * 12345) X(immediate, a - 32768 + (b - -32768 ^ 65535)) \
    X(both, b | 1 ? a / (b | 1) * 3 + a % (b | 1) : 0) X(above, (a > 5) + 2 * ((int)a > 32767) + 4 * (a <= -1u))      \
    X(below, ((int)a <= -32769) + 2 * (a >= -32768u) + 4 * (a == -7u) + 8 * (b != 65536) + 16 * (a <= 0x7fffffff))    \
    X(least, (int)a < (int)b ? a : b) X(or_zero, a >= b ? 0 : a) X(product, (u64)a * b >> 32 ^ a * b)                 \
    X(dot, ((i64)(int)a * (int)b + (i64)(int)a * 77 - (i64)(int)b * (int)b) >> 20) X(less, (u64)a * b - ~a >> 31)     \
    X(sums, a * b + (a + 1) * (b + 2) - a * a + b) X(real, (u32)((double)a * 0.5 + (float)(b >> 1)))                  \
    X(real_less, (float)a < (float)(int)b) X(real_least, (u32)((double)a <= b ? a * 0.25 : 1e9 - (b >> 3) * 0.5))

#define DEFINE(name, expression) \
    static __attribute__((noinline)) u32 name(u32 a, u32 b) { return expression; }
PATTERNS(DEFINE)

#define ENTRY(name, expression) {#name, name},
static const struct { const char *name; u32 (*function)(u32, u32); } patterns[] = {PATTERNS(ENTRY)};
static const u32 operands[] = {0,          1,          5,          6,          32767, 32768,   65536,  0x12345678,
                               0x7fffffff, 0x80000000, 0xdeadbeef, 0xffff7fff, -7u,   -32768u, -1u};

int main(void) {
    for (u32 p = 0; p < sizeof patterns / sizeof *patterns; p++) {
        u32 hash = 0;
        for (u32 i = 0; i < 15 * 15; i++) {
            hash = hash * 1000003 + patterns[p].function(operands[i / 15], operands[i % 15]);
            hash ^= hash >> 15;
        }
        printf("%s %08x\n", patterns[p].name, hash);
    }
}
