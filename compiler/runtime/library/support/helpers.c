/* Operations that MIPS32 lacks an instruction for, under the names that gcc and our compiler call. Each is
   written with operations on 32 bits, or it would be compiled to a call of itself. */
#include <strings.h>

#include "../internal.h"

u64 __ashldi3(u64 value, int count) {
    u32 high = high_half(value), low = value;
    if (count & 32) return from_halves(low << count % 32, 0);
    return from_halves(high << count | low >> 1 >> (31 - count), low << count);
}

u64 __lshrdi3(u64 value, int count) {
    u32 high = high_half(value), low = value;
    if (count & 32) return high >> count % 32;
    return from_halves(high >> count, low >> count | high << 1 << (31 - count));
}

u64 __ashrdi3(long long value, int count) {
    return value < 0 ? ~__lshrdi3(~value, count) : __lshrdi3(value, count);
}

u64 __muldi3(u64 a, u64 b) {
    return (u64)(u32)a * (u32)b + from_halves(high_half(a) * (u32)b + high_half(b) * (u32)a, 0);
}

u64 __negdi2(u64 value) { return ~value + 1; }
int __cmpdi2(long long a, long long b) { return 1 + (a > b) - (a < b); }
int __ucmpdi2(u64 a, u64 b) { return 1 + (a > b) - (a < b); }

/* Adds neighbouring fields of 1, 2 and 4 bits, and then the bytes all at once. */
int __popcountsi2(u32 bits) {
    bits -= bits >> 1 & 0x55555555;
    bits = (bits & 0x33333333) + (bits >> 2 & 0x33333333);
    return ((bits + (bits >> 4)) & 0x0f0f0f0f) * 0x01010101 >> 24;
}

int __popcountdi2(u64 bits) { return __popcountsi2(high_half(bits)) + __popcountsi2(bits); }
int __paritysi2(u32 bits) { return __popcountsi2(bits) & 1; }
int __paritydi2(u64 bits) { return __paritysi2(high_half(bits) ^ (u32)bits); }
int __clzsi2(u32 bits) { return bits ? __builtin_clz(bits) : 32; }
int __clzdi2(u64 bits) { return high_half(bits) ? __clzsi2(high_half(bits)) : 32 + __clzsi2(bits); }
int __ctzsi2(u32 bits) { return 32 - __clzsi2(~bits & (bits - 1)); }
int __ctzdi2(u64 bits) { return (u32)bits ? __ctzsi2(bits) : 32 + __ctzsi2(high_half(bits)); }
int __clrsbsi2(int bits) { return __clzsi2(bits < 0 ? ~bits : bits) - 1; }
int __clrsbdi2(long long bits) { return __clzdi2(bits < 0 ? ~bits : bits) - 1; }
int __ffssi2(u32 bits) { return 32 - __clzsi2(bits & -bits); }
int __ffsdi2(u64 bits) { return bits ? __ctzdi2(bits) + 1 : 0; }
int ffs(int bits) { return __ffssi2(bits); }
u32 __bswapsi2(u32 bytes) { return bytes << 24 | (bytes & 0xff00) << 8 | (bytes >> 8 & 0xff00) | bytes >> 24; }
u64 __bswapdi2(u64 bytes) { return from_halves(__bswapsi2(bytes), __bswapsi2(high_half(bytes))); }

/* Both halves convert exactly, so the sum is rounded once. */
double __floatdidf(long long value) { return (int)high_half(value) * 0x1p32 + (u32)value; }
double __floatundidf(u64 value) { return high_half(value) * 0x1p32 + (u32)value; }

/* Rounding first to double and then to float could go wrong. So the bits that a double might drop are
   gathered into one that it keeps. */
INLINE u64 with_sticky_bit(u64 value) { return (value | (((u32)value & 0x7ff) + 0x7ff)) & ~0x7ffULL; }

float __floatundisf(u64 value) { return __floatundidf(high_half(value) >> 21 ? with_sticky_bit(value) : value); }
float __floatdisf(long long value) { return value < 0 ? -__floatundisf(-(u64)value) : __floatundisf(value); }

u32 __fixunsdfsi(double value) { return value < 0x1p31 ? (u32)(int)value : (int)(value - 0x1p31) + 0x80000000; }
u32 __fixunssfsi(float value) { return __fixunsdfsi(value); }

u64 __fixunsdfdi(double value) {
    if (value < 0x1p31) return (int)value;
    u32 high = __fixunsdfsi(value * 0x1p-32);
    return from_halves(high, __fixunsdfsi(value - high * 0x1p32));
}

long long __fixdfdi(double value) { return value < 0 ? -__fixunsdfdi(-value) : __fixunsdfdi(value); }
u64 __fixunssfdi(float value) { return __fixunsdfdi(value); }
long long __fixsfdi(float value) { return __fixdfdi(value); }

double __powidf2(double base, int exponent) {
    double power = 1;
    for (u32 rest = exponent < 0 ? -(u32)exponent : exponent; rest; rest /= 2, base *= base)
        if (rest & 1) power *= base;
    return exponent < 0 ? 1 / power : power;
}

float __powisf2(float base, int exponent) { return __powidf2(base, exponent); }
