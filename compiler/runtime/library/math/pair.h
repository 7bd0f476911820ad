/* Numbers of about 106 bits, each the sum of two doubles (Dekker, A Floating-Point Technique for Extending the
   Available Precision, 1971). The functions work in pairs where an error would show, and round once at the end. */
#ifndef PAIR_H
#define PAIR_H

#include "bits.h"

typedef struct {
    double high, low;
} pair;

INLINE pair single(double value) { return (pair){value, 0}; }
INLINE double rounded(pair a) { return a.high + a.low; }
INLINE pair negated(pair a) { return (pair){-a.high, -a.low}; }
INLINE pair scaled(pair a, double power_of_two) { return (pair){a.high * power_of_two, a.low * power_of_two}; }

/* The sum is exact if `large` is zero or its exponent is at least that of `small`. */
INLINE pair ordered_sum(double large, double small) {
    double sum = large + small;
    return (pair){sum, large - sum + small};
}

INLINE pair exact_sum(double a, double b) {
    double sum = a + b, from_b = sum - a;
    return (pair){sum, (a - (sum - from_b)) + (b - from_b)};
}

/* Splits a double into parts of 26 and 27 bits. Their products are exact, but for a last bit of the smallest. */
INLINE pair halves(double value) {
    double high = shortened(value, 27);
    return (pair){high, value - high};
}

INLINE pair exact_product(double a, double b) {
    pair x = halves(a), y = halves(b);
    double product = a * b;
    return (pair){product, (x.high * y.high - product + x.high * y.low + x.low * y.high) + x.low * y.low};
}

INLINE pair plus(pair a, pair b) {
    pair sum = exact_sum(a.high, b.high);
    return ordered_sum(sum.high, sum.low + (a.low + b.low));
}

INLINE pair plus_double(pair a, double b) {
    pair sum = exact_sum(a.high, b);
    return ordered_sum(sum.high, sum.low + a.low);
}

INLINE pair times(pair a, pair b) {
    pair product = exact_product(a.high, b.high);
    return ordered_sum(product.high, product.low + (a.high * b.low + a.low * b.high));
}

INLINE pair times_double(pair a, double b) {
    pair product = exact_product(a.high, b);
    return ordered_sum(product.high, product.low + a.low * b);
}

/* Divides by taking a first quotient and correcting it by what it leaves over. One division serves both steps, as it
   takes 32 cycles. */
INLINE pair over(pair a, pair b) {
    double inverse = 1 / b.high, first = a.high * inverse;
    pair back = exact_product(first, b.high);
    return ordered_sum(first, (a.high - back.high - back.low + (a.low - first * b.low)) * inverse);
}

/* Refines the square root of a double by one step of Newton's method. */
INLINE pair square_root(pair a) {
    double root = __builtin_sqrt(a.high);
    if (root == 0) return single(0);
    pair square = exact_product(root, root);
    return ordered_sum(root, (a.high - square.high - square.low + a.low) * (0.5 / root));
}

/* Adding and taking away 1.5 * 2^52 rounds to an integer, which is the low word of the sum meanwhile. */
INLINE double nearest_integer(double value, int *integer) {
    double shifted = value + 0x1.8p52;
    *integer = (int)bits_of(shifted);
    return shifted - 0x1.8p52;
}

/* e^x is the result times 2^exponent. The relative error is below 2^-58, for x of at most 1000 in size. */
pair __exp_pair(pair x, int *exponent);

/* The error is below 2^-66, for x that is positive and finite. */
pair __log_pair(pair x);

/* The error is below 2^-58, for x of at most pi/4 in size. */
pair __sine_pair(pair x), __cosine_pair(pair x);

/* Rounds a * 2^exponent, and sets errno if that is out of range. */
INLINE double round_scaled(pair a, int exponent) {
    if (exponent > -900 && exponent < 900) return rounded(a) * power_of_two(exponent);
    return scalbn(rounded(a), exponent);
}

#include "constants.h"

/* Returns whether x is positive and finite. */
INLINE bool has_logarithm(double x) { return high_half(bits_of(x)) < high_half(bits_of(HUGE_VAL)) && x != 0; }

/* Splits a normal x into 2^n * m with m from 0.707 to 1.414. The row's inverse times m is 1 + r, with r below 0.012
   in size. */
INLINE const struct log_row *log_row_for(double x, double *m, int *n) {
    enum { ROOT_HALF_HIGH_WORD = 0x3fe6a09e, FIRST_CENTRE = 45 };
    *n = (int)(high_half(bits_of(x)) - ROOT_HALF_HIGH_WORD) >> 20;
    u32 top = high_half(bits_of(x)) - ((u32)*n << 20);
    *m = from_bits(from_halves(top, bits_of(x)));
    u32 in_128ths = ((top & 0xfffff) | 0x100000) >> (BIAS + 13 - (top >> 20));
    return &__log_table[(in_128ths + 1) / 2 - FIRST_CENTRE];
}

#endif
