/* The trigonometric functions and their inverses (C11 7.12.4).

   An angle is reduced to within pi/4 of a multiple of pi/2, as a pair, and Taylor's series does the rest. */
#include "pair.h"

/* Below this, sin x, tan x and their inverses round to x. */
#define TINY 0x1p-28

/* (sin x - x + x^3/6) / x^5 and (cos x - 1 + x^2/2 - x^4/24) / x^6, in terms of s = x*x. */
INLINE double sine_tail(double s) {
    double s2 = s * s;
    return (1.0 / 120 - s * (1.0 / 5040)) + s2 * (1.0 / 362880 - s * (1.0 / 39916800)) +
           s2 * s2 * ((1.0 / 6227020800 - s * (1.0 / 1307674368000)) + s2 * (1.0 / 355687428096000));
}

INLINE double cosine_tail(double s) {
    double s2 = s * s;
    return (-1.0 / 720 + s * (1.0 / 40320)) + s2 * (-1.0 / 3628800 + s * (1.0 / 479001600)) +
           s2 * s2 * ((-1.0 / 87178291200 + s * (1.0 / 20922789888000)) - s2 * (1.0 / 6402373705728000));
}

INLINE double sine(pair x) {
    double s = x.high * x.high, cube = s * x.high;
    return x.high + ((x.low - x.low * s * 0.5 + cube * s * sine_tail(s)) - cube * (1.0 / 6));
}

INLINE double cosine(pair x) {
    double s = x.high * x.high;
    pair start = ordered_sum(1, -0.5 * s);
    return start.high + (start.low + (s * s * (1.0 / 24 + s * cosine_tail(s)) - x.high * x.low));
}

pair __sine_pair(pair x) {
    pair square = times(x, x);
    pair factor = plus_double(negated(SIXTH), square.high * sine_tail(square.high));
    return plus(x, times(times(square, x), factor));
}

pair __cosine_pair(pair x) {
    pair square = times(x, x);
    double s = square.high, rest = s * s * (1.0 / 24 + s * cosine_tail(s)) + s * square.low * (1.0 / 12);
    return plus_double(plus_double(scaled(square, -0.5), 1), rest);
}

/* Multiplies x by 2/pi exactly, keeping two bits before the point and 190 after. The earlier bits of 2/pi
   only add whole turns (Payne and Hanek, Radian Reduction for Trigonometric Functions, 1983). */
static int reduce_exactly(double x, pair *rest) {
    enum { WORDS = 6 };
    int exponent;
    u64 integer = decompose(x, &exponent);
    unsigned first_bit = exponent + 62, shift = first_bit % 32;
    const u32 *window = __two_over_pi + first_bit / 32;
    u32 product[WORDS] = {0};
    for (int half = 0; half < 2; half++) {
        u32 factor = half ? high_half(integer) : (u32)integer, carry = 0;
        for (int i = WORDS - 1; i >= half; i--) {
            u32 bits = window[i] << shift | window[i + 1] >> 1 >> (31 - shift);
            u64 sum = (u64)bits * factor + product[i - half] + carry;
            product[i - half] = sum, carry = high_half(sum);
        }
    }
    int quadrant = (product[0] + (1 << 29)) >> 30;
    u32 flip = product[0] & 1 << 29 ? ~0u : 0;
    pair fraction = single(((product[0] ^ flip) & 0x3fffffff) * 0x1p-30);
    for (int i = 1; i < WORDS; i++) fraction = plus_double(fraction, (product[i] ^ flip) * power_of_two(-30 - 32 * i));
    fraction = times(fraction, HALF_PI);
    *rest = (flip != 0) != (x < 0) ? negated(fraction) : fraction;
    return x < 0 ? -quadrant : quadrant;
}

/* Gives n, where x = n pi/2 + rest. Subtracting pi/2 in three parts serves unless too much cancels. */
INLINE int reduce(double x, pair *rest) {
    *rest = single(x);
    if (magnitude(x) <= HALF_PI.high / 2) return 0;
    if (magnitude(x) < 0x1p20) {
        int quadrant;
        double count = nearest_integer(x * (1 / HALF_PI.high), &quadrant);
        pair difference = exact_sum(x - count * HALF_PI_PART1, count * -HALF_PI_PART2);
        *rest = ordered_sum(difference.high, difference.low - count * HALF_PI_PART3);
        if (!unlikely(magnitude(difference.high) < 0x1p-30)) return quadrant;
    }
    pair exact;
    int quadrant = reduce_exactly(x, &exact);
    *rest = exact;
    return quadrant;
}

static double not_an_angle(double x) { return isnan(x) ? x : domain_error(); }

/* sin(x + turn * pi/2). */
INLINE double turned_sine(double x, int turn) {
    if (unlikely(!isfinite(x))) return not_an_angle(x);
    pair rest;
    int quadrant = reduce(x, &rest) + turn;
    double value = quadrant & 1 ? cosine(rest) : sine(rest);
    return quadrant & 2 ? -value : value;
}

double sin(double x) { return magnitude(x) < TINY ? x : turned_sine(x, 0); }
double cos(double x) { return turned_sine(x, 1); }

double tan(double x) {
    if (magnitude(x) < TINY) return x;
    if (!isfinite(x)) return not_an_angle(x);
    pair rest;
    int quadrant = reduce(x, &rest);
    pair opposite = __sine_pair(rest), adjacent = __cosine_pair(rest);
    return rounded(quadrant & 1 ? over(negated(adjacent), opposite) : over(opposite, adjacent));
}

/* The angle of the point (x, y), or of (-x, y) if `mirrored`. Neither is negative, and the larger is near 1 or
   at least far from overflow. With c near y/x, the angle is atan c + atan((y - c x) / (x + c y)). */
static double angle(pair y, pair x, bool mirrored) {
    bool steep = y.high > x.high;
    pair rise = steep ? x : y, run = steep ? y : x;
    int step;
    double c = nearest_integer(16 * rise.high / run.high, &step) / 16;
    if (step > 0) {
        pair turned = plus(rise, times_double(run, -c));
        run = plus(run, times_double(rise, c));
        rise = turned;
    }
    pair u = over(rise, run);
    double s = u.high * u.high;
    u.low += u.high * s * ((-1.0 / 3 + s * (1.0 / 5)) + s * s * ((-1.0 / 7 + s * (1.0 / 9)) - s * s * (1.0 / 11)));
    pair result = plus(__atan_table[step], u);
    if (steep != mirrored) result = negated(result);
    return rounded(steep ? plus(HALF_PI, result) : mirrored ? plus(PI, result) : result);
}

double atan(double x) {
    if (!(magnitude(x) > TINY)) return x;
    return with_sign_of(magnitude(x) > 0x1p60 ? HALF_PI.high : angle(single(magnitude(x)), single(1), false), x);
}

double atan2(double y, double x) {
    double rise = magnitude(y), run = magnitude(x), larger = rise > run ? rise : run;
    if (isnan(x) || isnan(y)) return x + y;
    if (larger == HUGE_VAL) rise = rise == HUGE_VAL, run = run == HUGE_VAL;
    else if (larger == 0) run = 1;
    if (rise < run * 0x1p-60 && !is_negative(x)) return with_sign_of(rise / run, y);
    double scale = larger == HUGE_VAL ? 1 : larger > 0x1p400 ? 0x1p-600 : larger < 0x1p-400 ? 0x1p600 : 1;
    return with_sign_of(angle(single(rise * scale), single(run * scale), is_negative(x)), y);
}

/* The other side of a right triangle whose hypotenuse is 1. */
static pair other_side(double side) { return square_root(plus_double(exact_product(side, -side), 1)); }

double asin(double x) {
    if (!(magnitude(x) > TINY)) return x;
    return magnitude(x) > 1 ? domain_error() : with_sign_of(angle(single(magnitude(x)), other_side(x), false), x);
}

double acos(double x) {
    if (isnan(x)) return x;
    return magnitude(x) > 1 ? domain_error() : angle(other_side(x), single(magnitude(x)), x < 0);
}
