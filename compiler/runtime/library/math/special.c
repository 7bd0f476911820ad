/* The error and gamma functions (C11 7.12.8). */
#include "pair.h"

/* g(x) = erfc(x) e^(x*x) obeys g' = 2 x g - 2/sqrt(pi). So its value at c gives its whole Taylor series there:
   (n + 1) a[n+1] = 2 c a[n] + 2 a[n-1]. */
static pair scaled_erfc_by_series(double x) {
    static const double twice_inverse[] = {2.0 / 2,  2.0 / 3,  2.0 / 4,  2.0 / 5,  2.0 / 6,  2.0 / 7,  2.0 / 8,
                                           2.0 / 9,  2.0 / 10, 2.0 / 11, 2.0 / 12, 2.0 / 13, 2.0 / 14, 2.0 / 15};
    int step;
    double c = nearest_integer(4 * x, &step) / 4, distance = x - c;
    pair value = __erfc_table[step - 2], slope = plus(times_double(value, 2 * c), negated(TWO_OVER_ROOT_PI));
    double previous = rounded(plus(value, times_double(slope, c))), before = slope.high;
    double power = distance * distance, rest = previous * power;
    for (int n = 1; n < 14; n++) {
        double next = (c * previous + before) * twice_inverse[n];
        before = previous, previous = next;
        rest += next * (power *= distance);
    }
    return plus_double(plus(value, times_double(slope, distance)), rest);
}

/* Laplace's continued fraction: g(x) sqrt(pi) = 1/(x + (1/2)/(x + (2/2)/(x + ...))). */
static pair scaled_erfc_by_fraction(double x) {
    double tail = 0;
    for (int n = 18; n > 0; n--) tail = 0.5 * n / (x + tail);
    return over(scaled(TWO_OVER_ROOT_PI, 0.5), ordered_sum(x, tail));
}

/* Returns erfc(x) / 2^exponent, for x from 0.5 to 30. */
static pair erfc_parts(double x, int *exponent) {
    pair factor = x < 6 ? scaled_erfc_by_series(x) : scaled_erfc_by_fraction(x);
    return times(factor, __exp_pair(exact_product(x, -x), exponent));
}

/* Returns erf(x), for x of at most 6 in size. */
static pair erf_pair(double x) {
    if (magnitude(x) >= 0.5) {
        int exponent;
        pair rest = erfc_parts(magnitude(x), &exponent);
        pair value = plus_double(scaled(rest, -power_of_two(exponent)), 1);
        return x < 0 ? negated(value) : value;
    }
    /* The series is the sum of (-x*x)^n / (n! (2n + 1)), times 2 x/sqrt(pi). */
    static const double coefficients[] = {
        1.0 / 168129561600, 1.0 / 11975040000, 1.0 / 918086400, 1.0 / 76204800, 1.0 / 6894720, 1.0 / 685440,
        1.0 / 75600,        1.0 / 9360,        1.0 / 1320,      1.0 / 216,      1.0 / 42,      1.0 / 10,
    };
    pair minus_square = exact_product(x, -x);
    double series = 0;
    for (int i = 0; i < 12; i++) series = (series + coefficients[i]) * minus_square.high;
    pair sum = plus_double(times(minus_square, plus_double(scaled(SIXTH, 2), series)), 1);
    return times_double(times(sum, TWO_OVER_ROOT_PI), x);
}

double erf(double x) {
    if (isnan(x) || x == 0) return x;
    if (magnitude(x) < 0x1p-900) return rounded(erf_pair(x * 0x1p200)) * 0x1p-200;
    return magnitude(x) < 6 ? rounded(erf_pair(x)) : with_sign_of(1, x);
}

double erfc(double x) {
    if (isnan(x)) return x;
    if (x < 0.5) return x > -6 ? rounded(plus_double(negated(erf_pair(x)), 1)) : 2;
    if (x > 30) return x == HUGE_VAL ? 0 : range_error(0);
    int exponent;
    pair parts = erfc_parts(x, &exponent);
    return round_scaled(parts, exponent);
}

enum { STIRLING_FROM = 14, REFLECT_BELOW = -20 };

/* log gamma(x) = (x - 1/2) log x - x + log sqrt(2 pi) + the sum of B[2n] / (2n (2n - 1) x^(2n - 1)). */
static pair stirling(pair x) {
    static const double coefficients[] = {43867.0 / 244188, -3617.0 / 122400, 1.0 / 156,  -691.0 / 360360,
                                          1.0 / 1188,       -1.0 / 1680,      1.0 / 1260, -1.0 / 360};
    pair inverse = over(single(1), x);
    double series = 0;
    for (int i = 0; i < 8; i++) series = (series + coefficients[i]) * (inverse.high * inverse.high);
    pair correction = times(inverse, plus_double(scaled(SIXTH, 0.5), series));
    pair leading = plus(times(plus_double(x, -0.5), __log_pair(x)), negated(x));
    return plus(plus(leading, LOG_ROOT_TWO_PI), correction);
}

/* Returns sin(pi x), for x below 2^52 in size. */
static pair sine_of_half_turns(double x) {
    double quarters = rint(2 * x);
    int quadrant = (int)fmod(quarters, 4);
    pair rest = times_double(PI, x - quarters / 2);
    pair value = quadrant & 1 ? __cosine_pair(rest) : __sine_pair(rest);
    return quadrant & 2 ? negated(value) : value;
}

/* gamma(x) = e^result / divisor, by gamma(x + 1) = x gamma(x), or by gamma(x) gamma(1 - x) = pi / sin(pi x). */
static pair log_gamma_parts(double x, pair *divisor) {
    if (x < REFLECT_BELOW) {
        *divisor = over(sine_of_half_turns(x), PI);
        return negated(stirling(exact_sum(1, -x)));
    }
    int shift = 0;
    for (*divisor = single(1); x + shift < STIRLING_FROM; shift++) *divisor = times(*divisor, exact_sum(x, shift));
    return stirling(exact_sum(x, shift));
}

INLINE bool is_pole(double x) { return x <= 0 && trunc(x) == x; }

double tgamma(double x) {
    if (isnan(x) || x == HUGE_VAL) return x;
    if (is_pole(x) && x != 0) return domain_error();
    if (magnitude(x) < 0x1p-60) return check_range(1 / x);
    if (x > 172) return range_error(HUGE_VAL);
    if (x < -200) return range_error(with_sign_of(0, sine_of_half_turns(x).high));
    pair divisor;
    int exponent;
    pair power = __exp_pair(log_gamma_parts(x, &divisor), &exponent);
    return scalbn(rounded(over(power, divisor)), exponent);
}

/* Around the zeros at 1 and 2, where Stirling's terms would cancel, the series in d has zeta(n)/n (-d)^n;
   around 2, each zeta is less by 1. */
static double log_gamma_near_zero(double distance, int less) {
    double series = 0;
    for (int n = 9; n >= 2; n--) series = (series + (__zeta_table[n - 2] - less) / n) * -distance;
    return rounded(times_double(plus_double(plus_double(negated(EULER_GAMMA), less), -series), distance)) + 0.0;
}

double lgamma(double x) {
    if (!isfinite(x)) return x * x;
    if (is_pole(x)) return range_error(HUGE_VAL);
    if (magnitude(x) < 0x1p-60) return -log(magnitude(x));
    if (x > 0x1p900) return scalbn(rounded(times_double(plus_double(__log_pair(single(x)), -1), x * 0x1p-200)), 200);
    if (magnitude(x - 1) < 0x1p-8) return log_gamma_near_zero(x - 1, 0);
    if (magnitude(x - 2) < 0x1p-8) return log_gamma_near_zero(x - 2, 1);
    pair divisor, logarithm = log_gamma_parts(x, &divisor);
    return rounded(plus(logarithm, negated(__log_pair(divisor.high < 0 ? negated(divisor) : divisor))));
}
