/* Exponentials, logarithms and powers, and the hyperbolic functions made of them (C11 7.12.5 to 7.12.7).

   A table brings the argument close to a point where the answer is known, and Taylor's series does the rest. */
#include "pair.h"

/* x = (32 n + i) ln2/32 + r, so e^x = 2^n * 2^(i/32) * e^r, with r below 0.011 in size. */
INLINE pair exp_parts(double x, double low, int *exponent) {
    int steps;
    double count = nearest_integer(x * (32 * LOG2_E.high), &steps);
    double r = (x - count * LN2_32ND_PART1) + (low - count * LN2_32ND_PART2), square = r * r;
    double series = (1.0 / 2 + r * (1.0 / 6)) +
                    square * ((1.0 / 24 + r * (1.0 / 120)) + square * (1.0 / 720 + r * (1.0 / 5040)));
    pair known = __exp_table[steps & 31];
    *exponent = steps >> 5;
    return (pair){known.high, known.low + known.high * (r + square * series)};
}

pair __exp_pair(pair x, int *exponent) {
    pair parts = exp_parts(x.high, x.low, exponent);
    return ordered_sum(parts.high, parts.low);
}

static NOINLINE double extreme_exponential(double x, double low) {
    if (!isfinite(x)) return x < 0 ? 0 : x;
    if (magnitude(x) > 1000) return range_error(x > 0 ? HUGE_VAL : 0);
    int exponent;
    double power = rounded(__exp_pair((pair){x, low}, &exponent));
    return scalbn(power, exponent);
}

INLINE double exponential(double x, double low) {
    if (unlikely(size_class(x) > size_class(700))) return extreme_exponential(x, low);
    int exponent;
    pair parts = exp_parts(x, low, &exponent);
    return rounded(parts) * power_of_two(exponent);
}

double exp(double x) { return exponential(x, 0); }

double exp2(double x) {
    if (!(magnitude(x) < 2000)) return exp(x);
    pair product = times_double(LN2, x);
    return exponential(product.high, product.low);
}

/* Returns e^x - 1, for x of at most 50 in size. Near zero the series avoids the subtraction. */
static pair expm1_pair(double x) {
    if (magnitude(x) < 0.25) {
        static const double inverse_factorials[] = {
            1.0 / 87178291200, 1.0 / 6227020800, 1.0 / 479001600, 1.0 / 39916800, 1.0 / 3628800, 1.0 / 362880,
            1.0 / 40320,       1.0 / 5040,       1.0 / 720,       1.0 / 120,      1.0 / 24,      1.0 / 6,
        };
        double odd = inverse_factorials[0], even = inverse_factorials[1];
        for (int i = 2; i < 12; i += 2)
            odd = odd * (x * x) + inverse_factorials[i], even = even * (x * x) + inverse_factorials[i + 1];
        double series = even + x * odd;
        pair square = exact_product(x, x), sum = ordered_sum(x, square.high / 2);
        return ordered_sum(sum.high, sum.low + (square.low / 2 + square.high * x * series));
    }
    int exponent;
    pair power = __exp_pair(single(x), &exponent);
    return plus_double(scaled(power, power_of_two(exponent)), -1);
}

/* Below this, f(x) rounds to x for the functions that start with x - x^3/3 or so. */
#define TINY 0x1p-28

double expm1(double x) {
    if (!(magnitude(x) > 0x1p-55)) return x;
    return x > 50 ? exp(x) : x < -50 ? -1 : rounded(expm1_pair(x));
}

/* Returns e^x / 2, which is both sinh and cosh for large x, and is finite a little longer than e^x. */
static double half_exp(double x) {
    if (!(x < 1000)) return exp(x);
    int exponent;
    pair power = __exp_pair(single(x), &exponent);
    return round_scaled(power, exponent - 1);
}

double sinh(double x) {
    if (!(magnitude(x) > TINY)) return x;
    if (magnitude(x) > 25) return with_sign_of(half_exp(magnitude(x)), x);
    pair above_one = expm1_pair(magnitude(x));
    return with_sign_of(rounded(plus(above_one, over(above_one, plus_double(above_one, 1)))) / 2, x);
}

double cosh(double x) {
    if (!(magnitude(x) < 25)) return half_exp(magnitude(x));
    pair power = plus_double(expm1_pair(magnitude(x)), 1);
    return rounded(plus(power, over(single(1), power))) / 2;
}

double tanh(double x) {
    if (!(magnitude(x) > TINY)) return x;
    if (magnitude(x) > 25) return with_sign_of(1, x);
    pair above_one = expm1_pair(2 * magnitude(x));
    return with_sign_of(rounded(over(above_one, plus_double(above_one, 2))), x);
}

/* log x = n ln2 - log inverse + log(1 + r), in the terms of log_row_for. If `precise`, r*r/2 is exact too. The two
   parts of r have so few bits that their sum is exact in either order. */
INLINE pair log_parts(double x, bool precise) {
    int exponent = 0, shift;
    if (unlikely(exponent_field(x) == 0)) x *= 0x1p64, exponent = -64;
    double m;
    const struct log_row *row = log_row_for(x, &m, &shift);
    double m_high = shortened(m, 16);
    pair r = ordered_sum(m_high * row->inverse - 1, (m - m_high) * row->inverse);

    double n = exponent + shift, t = r.high, square = t * t;
    double series = (1.0 / 3 - t * (1.0 / 4)) + square * (1.0 / 5 - t * (1.0 / 6)) +
                    square * square * ((1.0 / 7 - t * (1.0 / 8)) + square * (1.0 / 9 - t * (1.0 / 10)));
    pair sum = ordered_sum(n * LN2_PART1 + row->logarithm.high, t);
    double rest = (n * LN2_PART2 + row->logarithm.low) + sum.low + (r.low - r.low * t);
    if (!precise) return (pair){sum.high, rest + square * (t * series - 0.5)};
    sum = ordered_sum(sum.high, -0.5 * square);
    return ordered_sum(sum.high, sum.low + (rest - 0.5 * exact_product(t, t).low) + square * t * series);
}

pair __log_pair(pair x) {
    pair logarithm = log_parts(x.high, true);
    return x.low == 0 ? logarithm : plus_double(logarithm, x.low / x.high);
}

static double special_logarithm(double x) { return x == 0 ? range_error(-HUGE_VAL) : x < 0 ? domain_error() : x; }

double log(double x) { return has_logarithm(x) ? rounded(log_parts(x, false)) : special_logarithm(x); }

/* The factor's high part is short, so the leading product is exact. */
static double log_times(double x, double factor_high, double factor_low) {
    if (!has_logarithm(x)) return special_logarithm(x);
    pair logarithm = log_parts(x, false);
    double leading = shortened(logarithm.high, 32), rest = logarithm.high - leading + logarithm.low;
    return leading * factor_high + (leading * factor_low + rest * (factor_high + factor_low));
}

double log2(double x) { return log_times(x, LOG2_E_PART1, LOG2_E_PART2); }
double log10(double x) { return log_times(x, LOG10_E_PART1, LOG10_E_PART2); }

double log1p(double x) {
    if (magnitude(x) < 0x1p-20) return x == 0 ? x : x + x * x * (x * (1.0 / 3) - 0.5);
    return has_logarithm(1 + x) ? rounded(__log_pair(exact_sum(1, x))) : special_logarithm(1 + x);
}

/* Returns log(x + sqrt(x*x + one)), where `one` is 1 or -1. */
static double area(double x, double one) {
    if (x == HUGE_VAL) return x;
    if (x > 0x1p32) return rounded(plus(__log_pair(single(x)), LN2));
    return rounded(__log_pair(plus_double(square_root(plus_double(exact_product(x, x), one)), x)));
}

double asinh(double x) { return magnitude(x) > TINY ? with_sign_of(area(magnitude(x), 1), x) : x; }
double acosh(double x) { return x >= 1 ? area(x, -1) : isnan(x) ? x : domain_error(); }

double atanh(double x) {
    double size = magnitude(x);
    if (!(size > TINY)) return x;
    if (size >= 1) return size == 1 ? range_error(x * HUGE_VAL) : domain_error();
    return with_sign_of(rounded(__log_pair(over(exact_sum(1, size), exact_sum(1, -size)))) / 2, x);
}

INLINE double positive_power(double x, double y) {
    pair logarithm = log_parts(x, true);
    pair product = exact_product(logarithm.high, y);
    if (unlikely(size_class(product.high) > size_class(1000))) return range_error(product.high > 0 ? HUGE_VAL : 0);
    return exponential(product.high, product.low + logarithm.low * y);
}

/* Handles the special cases of C11 F.10.4.4. */
static double special_power(double x, double y) {
    double size = magnitude(x);
    if (y == 0 || x == 1) return 1;
    if (isnan(x) || isnan(y)) return x + y;
    if (!isfinite(y)) return size == 1 ? 1 : (size > 1) == (y > 0) ? HUGE_VAL : 0;
    bool whole = trunc(y) == y, odd = whole && trunc(y / 2) != y / 2;
    double result;
    if (size == 0) result = y > 0 ? 0 : range_error(HUGE_VAL);
    else if (size == HUGE_VAL) result = y > 0 ? size : 0;
    else if (!whole) return domain_error();
    else result = pow(size, y);
    return odd ? with_sign_of(result, x) : result;
}

double pow(double x, double y) {
    if (y == 2 && magnitude(x) < 0x1p500 && magnitude(x) > 0x1p-500) return x * x;
    bool is_ordinary = has_logarithm(x) && x != 1 && size_class(y) < size_class(HUGE_VAL);
    return is_ordinary ? positive_power(x, y) : special_power(x, y);
}

/* This takes an estimate from the logarithm, and then one step of Newton's method. */
double cbrt(double x) {
    if (!has_logarithm(magnitude(x))) return x;
    int third = ilogb(x) / 3;
    double reduced = scalbn(magnitude(x), -3 * third), root = exp(log(reduced) * (1.0 / 3));
    pair excess = plus_double(times_double(exact_product(root, root), root), -reduced);
    return with_sign_of((root - excess.high / (3 * root * root)) * power_of_two(third), x);
}

double hypot(double x, double y) {
    x = magnitude(x), y = magnitude(y);
    if (x == HUGE_VAL || y == HUGE_VAL) return HUGE_VAL;
    if (!(x > 0 && y > 0)) return x + y;
    double larger = x > y ? x : y;
    int exponent = larger > 0x1p400 ? 600 : larger < 0x1p-400 ? -600 : 0;
    x *= power_of_two(-exponent), y *= power_of_two(-exponent);
    return check_range(round_scaled(square_root(plus(exact_product(x, x), exact_product(y, y))), exponent));
}
