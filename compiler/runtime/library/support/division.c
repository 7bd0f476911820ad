/* 64-bit division, under the names that gcc and our compiler call.

   MIPS32 divides 32 bits by 32, and takes 33 cycles over it. So this is long division (Knuth, The Art of
   Computer Programming, 4.3.1, algorithm D) with digits of 16 bits, arranged to divide as seldom as it can. */
#include "../internal.h"

/* Does one step of the division: brings down a digit beside the remainder, and returns a digit of the quotient. The
   divisor's top bit is set, so the guess from its first digit is at most 2 too large. */
INLINE u32 quotient_digit(u32 *remainder, u32 digit, u32 divisor) {
    u32 first = divisor >> 16, second = divisor & 0xffff;
    if (first == 0) __builtin_unreachable();
    u32 guess = *remainder / first;
    u32 have = *remainder % first << 16 | digit, owe = guess * second;
    *remainder = have - owe;
    if (have < owe) {
        guess--;
        *remainder += divisor;
        if (owe - have > divisor) guess--, *remainder += divisor;
    }
    return guess;
}

/* Divides 64 bits by 32, where high < divisor so that the quotient fits in 32. */
INLINE u32 divide_narrow(u32 high, u32 low, u32 divisor, u32 *remainder) {
    int shift = __builtin_clz(divisor);
    divisor <<= shift;
    high = high << shift | low >> 1 >> (31 - shift);
    low <<= shift;
    u32 upper = quotient_digit(&high, low >> 16, divisor);
    u32 lower = quotient_digit(&high, low & 0xffff, divisor);
    *remainder = high >> shift;
    return upper << 16 | lower;
}

/* Divides by more than 32 bits. Dividing by the leading 32 of them gives the quotient or one more. */
INLINE u32 divide_wide(u64 dividend, u64 divisor, u64 *remainder) {
    *remainder = dividend;
    if (dividend < divisor) return 0;
    int shift = __builtin_clz(high_half(divisor));
    u32 leading = high_half(divisor) << shift | (u32)divisor >> 1 >> (31 - shift), ignored;
    u64 halved = dividend >> 1;
    u32 quotient = (divide_narrow(high_half(halved), halved, leading, &ignored) >> (31 - shift)) - 1;
    *remainder = dividend - quotient * divisor;
    if (*remainder < divisor) return quotient;
    *remainder -= divisor;
    return quotient + 1;
}

/* A zero divisor reaches one of the plain divisions, which traps. */
INLINE u64 divide(u64 dividend, u64 divisor, u64 *remainder) {
    u32 high = high_half(dividend), low = dividend, narrow = divisor, upper = 0, rest;
    if (high_half(divisor)) return divide_wide(dividend, divisor, remainder);
    if (high == 0) {
        *remainder = low % narrow;
        return low / narrow;
    }
    if (high >= narrow) upper = high / narrow, high %= narrow;
    u32 lower = divide_narrow(high, low, narrow, &rest);
    *remainder = rest;
    return from_halves(upper, lower);
}

INLINE u64 negated_if(bool negate, u64 value) { return negate ? -value : value; }
INLINE u64 magnitude(long long value) { return negated_if(value < 0, value); }

u64 __udivdi3(u64 dividend, u64 divisor) {
    u64 remainder;
    return divide(dividend, divisor, &remainder);
}

u64 __umoddi3(u64 dividend, u64 divisor) {
    u64 remainder;
    divide(dividend, divisor, &remainder);
    return remainder;
}

long long __divdi3(long long dividend, long long divisor) {
    u64 remainder;
    return negated_if((dividend ^ divisor) < 0, divide(magnitude(dividend), magnitude(divisor), &remainder));
}

long long __moddi3(long long dividend, long long divisor) {
    u64 remainder;
    divide(magnitude(dividend), magnitude(divisor), &remainder);
    return negated_if(dividend < 0, remainder);
}

u64 __udivmoddi4(u64 dividend, u64 divisor, u64 *remainder) {
    u64 quotient = dividend / divisor;
    if (remainder) *remainder = dividend - quotient * divisor;
    return quotient;
}

long long __divmoddi4(long long dividend, long long divisor, long long *remainder) {
    long long quotient = dividend / divisor;
    *remainder = dividend - quotient * divisor;
    return quotient;
}
