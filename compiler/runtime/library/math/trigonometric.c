/* The trigonometric functions and their inverses (C11 7.12.4).

   An angle is reduced to within pi/4 of a multiple of pi/2, as a pair, and Taylor's series does the rest. */
#include "pair.h"

/* Below this, sin x, tan x and their inverses round to x. */
#define TINY 0x1p-28

/* These return (sin x - x + x^3/6) / x^5 and (cos x - 1 + x^2/2 - x^4/24) / x^6, in terms of s = x*x. */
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

/* Returns n, where x = n pi/2 + rest. Subtracting pi/2 in three parts serves unless too much cancels. */
INLINE int reduce(double x, pair *rest) {
    *rest = single(x);
    if (size_class(x) <= size_class(HALF_PI.high / 2)) return 0;
    if (size_class(x) < size_class(0x1p20)) {
        int quadrant;
        double count = nearest_integer(x * (1 / HALF_PI.high), &quadrant);
        pair left = exact_sum(x - count * HALF_PI_PART1, count * -HALF_PI_PART2);
        *rest = ordered_sum(left.high, left.low - count * HALF_PI_PART3);
        if (!unlikely(size_class(left.high) < size_class(0x1p-30))) return quadrant;
    }
    pair exact;
    int quadrant = reduce_exactly(x, &exact);
    *rest = exact;
    return quadrant;
}

static double not_an_angle(double x) { return isnan(x) ? x : domain_error(); }

/* Returns sin(x + turn * pi/2). */
INLINE double turned_sine(double x, int turn) {
    if (unlikely(size_class(x) >= size_class(HUGE_VAL))) return not_an_angle(x);
    pair rest;
    int quadrant = reduce(x, &rest) + turn;
    double value = quadrant & 1 ? cosine(rest) : sine(rest);
    return quadrant & 2 ? -value : value;
}

double sin(double x) { return size_class(x) < size_class(TINY) ? x : turned_sine(x, 0); }
double cos(double x) { return turned_sine(x, 1); }

/* tan(c + t) = (tan c + tan t) / (1 - tan c tan t), with c from a table. */
double tan(double x) {
    enum { MIDDLE_ROW = 13 };
    if (magnitude(x) < TINY) return x;
    if (!isfinite(x)) return not_an_angle(x);
    pair rest;
    int quadrant = reduce(x, &rest), step;
    double t = rest.high - nearest_integer(16 * rest.high, &step) * (1.0 / 16), s = t * t;
    double series = (1.0 / 3 + s * (2.0 / 15)) + s * s * ((17.0 / 315 + s * (62.0 / 2835)) + s * s * (1382.0 / 155925));
    double beyond_t = rest.low + t * s * series;
    pair known = __tan_table[step + MIDDLE_ROW], sum = ordered_sum(known.high, t);
    pair opposite = ordered_sum(sum.high, sum.low + (known.low + beyond_t));
    pair adjacent = ordered_sum(1, -known.high * (t + beyond_t));
    if (quadrant & 1) return -rounded(over(adjacent, opposite));
    return rounded(over(opposite, adjacent));
}

/* Slopes from 1/32 to 32 have a row of the table for each eighth of a binade. */
enum { ROW_SHIFT = 17, FIRST_ROW = (BIAS - 5) * 8, ROWS = 80 };

INLINE int row_for(double slope) { return (high_half(bits_of(slope)) >> ROW_SHIFT) - FIRST_ROW; }

/* Returns the slope in the middle of a row, which has only five significant bits. */
INLINE double middle_of(int row) { return from_bits(from_halves((2 * (row + FIRST_ROW) + 1) << (ROW_SHIFT - 1), 0)); }

/* Returns known + atan u, for u of at most 1/32 in size. */
INLINE double turned_by(pair known, double u) {
    double s = u * u;
    double series = (-1.0 / 3 + s * (1.0 / 5)) + s * s * ((-1.0 / 7 + s * (1.0 / 9)) - s * s * (1.0 / 11));
    return known.high + (u + (known.low + u * s * series));
}

/* With c near x, atan x = atan c + atan((x - c) / (1 + c x)). */
double atan(double x) {
    double size = magnitude(x);
    int row = row_for(size);
    if (row < 0) return size > TINY ? turned_by(single(0), x) : x;
    if (row >= ROWS) return with_sign_of(turned_by(HALF_PI, -1 / size), x);
    double c = middle_of(row);
    return with_sign_of(turned_by(__atan_table[row], (size - c) / (1 + c * size)), x);
}

/* Returns the angle of the point (x, y), or of (-x, y) if `mirrored`. Neither is negative, and the larger is far from
   overflow and underflow. The slope has been rounded, so it serves only to choose the method. */
static double angle(double y, double x, bool mirrored) {
    double slope = y / x, u;
    int row = row_for(slope);
    pair known;
    if (row < 0) {
        pair back = exact_product(slope, x);
        known = (pair){0, (y - back.high - back.low) / x};
        u = slope;
    } else if (row >= ROWS) {
        known = HALF_PI;
        u = -x / y;
    } else {
        double c = middle_of(row);
        pair run = halves(x);
        known = __atan_table[row];
        u = (y - c * run.high - c * run.low) / (x + c * y);
    }
    if (mirrored) {
        pair other = ordered_sum(PI.high, -known.high);
        known = (pair){other.high, other.low + (PI.low - known.low)};
        u = -u;
    }
    return turned_by(known, u);
}

double atan2(double y, double x) {
    double rise = magnitude(y), run = magnitude(x), larger = rise > run ? rise : run;
    if (isnan(x) || isnan(y)) return x + y;
    if (larger == HUGE_VAL) rise = rise == HUGE_VAL, run = run == HUGE_VAL;
    else if (larger == 0) run = 1;
    if (rise < run * 0x1p-60 && !is_negative(x)) return with_sign_of(rise / run, y);
    double scale = larger == HUGE_VAL ? 1 : larger > 0x1p400 ? 0x1p-600 : larger < 0x1p-400 ? 0x1p600 : 1;
    return with_sign_of(angle(rise * scale, run * scale, is_negative(x)), y);
}

/* Returns asin x - x, for x of at most 1/2 in size, whose square is s. */
INLINE double arcsine_tail(double x, double s) {
    const double *c = __asin_table;
    double s2 = s * s, s4 = s2 * s2;
    double first = (c[0] + s * c[1]) + s2 * (c[2] + s * c[3]), second = (c[4] + s * c[5]) + s2 * (c[6] + s * c[7]);
    double third = (c[8] + s * c[9]) + s2 * (c[10] + s * c[11]);
    return x * s * (first + s4 * (second + s4 * (third + s4 * c[12])));
}

/* acos x = 2 asin sqrt((1 - x)/2), for x from 1/2 to 1. The pair's parts overlap. */
static pair small_arccosine(double x) {
    double s = (1 - x) * 0.5;
    pair root = square_root(single(s));
    return (pair){2 * root.high, 2 * (root.low + arcsine_tail(root.high, s))};
}

INLINE double difference(pair large, pair small) {
    pair start = ordered_sum(large.high, -small.high);
    return start.high + (start.low + (large.low - small.low));
}

double asin(double x) {
    double size = magnitude(x);
    if (size <= 0.5) return size > TINY ? x + arcsine_tail(x, x * x) : x;
    return size <= 1 ? with_sign_of(difference(HALF_PI, small_arccosine(size)), x) : not_an_angle(x);
}

double acos(double x) {
    double size = magnitude(x);
    if (size <= 0.5) return difference(HALF_PI, (pair){x, arcsine_tail(x, x * x)});
    if (!(size <= 1)) return not_an_angle(x);
    pair angle = small_arccosine(size);
    return x < 0 ? difference(PI, angle) : rounded(angle);
}
