/* Schoolbook arithmetic on large natural numbers, and rounding them to floating point. */
#include <float.h>

#include "big.h"

void __big_set(struct big *number, u64 value) {
    number->words[0] = value;
    number->words[1] = high_half(value);
    number->length = high_half(value) ? 2 : value != 0;
}

void __big_multiply_add(struct big *number, u32 factor, u32 carry) {
    for (int i = 0; i < number->length; i++) {
        u64 product = (u64)number->words[i] * factor + carry;
        number->words[i] = product;
        carry = high_half(product);
    }
    if (carry) number->words[number->length++] = carry;
}

void __big_shift_left(struct big *number, int bits) {
    int words = (unsigned)bits / 32;
    if (number->length == 0) return;
    __big_multiply_add(number, 1u << (unsigned)bits % 32, 0);
    if (words == 0) return;
    number->length += words;
    for (int i = number->length - 1; i >= 0; i--) number->words[i] = i >= words ? number->words[i - words] : 0;
}

INLINE u32 word_at(const struct big *number, int i) { return i < number->length ? number->words[i] : 0; }

void __big_add(struct big *number, const struct big *addend) {
    int length = (number->length > addend->length ? number->length : addend->length) + 1;
    u64 sum = 0;
    for (int i = 0; i < length; i++) {
        sum = (u64)high_half(sum) + word_at(number, i) + word_at(addend, i);
        number->words[i] = sum;
    }
    number->length = length;
    big_trim(number);
}

void __big_subtract(struct big *number, const struct big *smaller) {
    u32 borrow = 0;
    for (int i = 0; i < number->length; i++) {
        u64 difference = (u64)number->words[i] - word_at(smaller, i) - borrow;
        number->words[i] = difference;
        borrow = difference >> 63;
    }
    big_trim(number);
}

int __big_compare(const struct big *left, const struct big *right) {
    if (left->length != right->length) return left->length - right->length;
    for (int i = left->length - 1; i >= 0; i--)
        if (left->words[i] != right->words[i]) return left->words[i] < right->words[i] ? -1 : 1;
    return 0;
}

double __big_round(struct big *number, int exponent, bool inexact, enum precision precision) {
    if (number->length == 0) return 0;
    int length = big_bit_length(number);
    __big_shift_left(number, 64 + (-length & 31));
    u64 leading = from_halves(number->words[number->length - 1], number->words[number->length - 2]);
    for (int i = 0; i < number->length - 2; i++) inexact |= number->words[i] != 0;

    /* The value is below 2^top and at least half that. A subnormal result keeps fewer bits. */
    int top = exponent + length, lowest_top = precision == SINGLE ? FLT_MIN_EXP : DBL_MIN_EXP;
    int kept = top < lowest_top ? (int)precision - (lowest_top - top) : (int)precision;
    if (kept < 0) return range_error(0);
    u64 result = leading >> 1 >> (63 - kept), dropped = leading << kept, half = 1ULL << 63;
    if (dropped > half || (dropped == half && (inexact || result & 1))) result++;
    if (top < lowest_top && (dropped || inexact)) errno = ERANGE;
    double value = scalbn((long long)result, top - kept);
    return precision == SINGLE && value > FLT_MAX ? range_error(HUGE_VAL) : value;
}
