/* The arithmetic that gcc calls under -ftrapv, which aborts on overflow. */
#include <stdlib.h>

#define TRAPPING(name, type, operation)                                  \
    type name(type a, type b) {                                          \
        type result;                                                     \
        if (__builtin_##operation##_overflow(a, b, &result)) abort();    \
        return result;                                                   \
    }

TRAPPING(__addvsi3, int, add) TRAPPING(__addvdi3, long long, add)
TRAPPING(__subvsi3, int, sub) TRAPPING(__subvdi3, long long, sub)
TRAPPING(__mulvsi3, int, mul) TRAPPING(__mulvdi3, long long, mul)

int __negvsi2(int value) { return __subvsi3(0, value); }
long long __negvdi2(long long value) { return __subvdi3(0, value); }
int __absvsi2(int value) { return value < 0 ? __negvsi2(value) : value; }
long long __absvdi2(long long value) { return value < 0 ? __negvdi2(value) : value; }
