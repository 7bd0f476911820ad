/* Natural numbers of a few thousand bits: enough to hold any double exactly, which is how conversions and fma
   come to be correctly rounded. */
#ifndef BIG_H
#define BIG_H

#include "bits.h"

/* The least significant word is first, and the last one is not zero. */
struct big {
    int length;
    u32 words[96];
};

void __big_set(struct big *number, u64 value);
void __big_multiply_add(struct big *number, u32 factor, u32 addend);
void __big_shift_left(struct big *number, int bits);
void __big_add(struct big *number, const struct big *addend);
void __big_subtract(struct big *number, const struct big *smaller);
int __big_compare(const struct big *left, const struct big *right);

INLINE void big_trim(struct big *number) {
    while (number->length > 0 && number->words[number->length - 1] == 0) number->length--;
}

INLINE int big_bit_length(const struct big *number) {
    return number->length ? 32 * number->length - __builtin_clz(number->words[number->length - 1]) : 0;
}

/* The bits of precision of the two formats. */
enum precision { SINGLE = 24, DOUBLE = 53 };

/* Returns the number of that format which is nearest to number * 2^exponent. `inexact` says that the true value is a
   little more. It sets errno if the value is out of range, and overwrites `number`. */
double __big_round(struct big *number, int exponent, bool inexact, enum precision precision);

#endif
