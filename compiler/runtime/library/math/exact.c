/* The functions of <math.h> whose results are exact or correctly rounded (C11 7.12.3, 7.12.6, 7.12.9 to 7.12.13). */
#define __MIPSKIT_NO_INLINE_MATH
#include <float.h>
#include <limits.h>

#include "big.h"

static int classify(double x, double smallest_normal) {
    if (!isfinite(x)) return isnan(x) ? FP_NAN : FP_INFINITE;
    return x == 0 ? FP_ZERO : magnitude(x) < smallest_normal ? FP_SUBNORMAL : FP_NORMAL;
}

int __fpclassify(double x) { return classify(x, DBL_MIN); }
int __fpclassifyf(float x) { return classify(x, FLT_MIN); }
int __isinf(double x) { return (x == HUGE_VAL) - (x == -HUGE_VAL); }

double fabs(double x) { return from_bits(bits_of(x) & ~(1ULL << 63)); }
double copysign(double x, double sign) { return from_bits(bits_of(fabs(x)) | (bits_of(sign) & 1ULL << 63)); }
double sqrt(double x) { return x < 0 ? domain_error() : __builtin_sqrt(x); }
double nan(const char *tag) { return NAN; }
double fdim(double x, double y) { return x <= y ? 0 : isfinite(x) && isfinite(y) ? check_range(x - y) : x - y; }
double fmax(double x, double y) { return x > y || isnan(y) ? x : y; }
double fmin(double x, double y) { return x < y || isnan(y) ? x : y; }

/* From 2^52 up, doubles are integers. So adding that much to a smaller one rounds it. */
#define ALL_WHOLE 0x1p52

INLINE double nearest(double size) { return size + ALL_WHOLE - ALL_WHOLE; }
INLINE double at_most(double size) { return nearest(size) > size ? nearest(size) - 1 : nearest(size); }
INLINE double at_least(double size) { return nearest(size) < size ? nearest(size) + 1 : nearest(size); }
INLINE bool is_whole_anyway(double x) { return !(magnitude(x) < ALL_WHOLE); }

/* The sum keeps the sign of x, so that it is rounded in the current direction. */
double rint(double x) {
    double shift = with_sign_of(ALL_WHOLE, x);
    return is_whole_anyway(x) ? x : with_sign_of(magnitude(x + shift - shift), x);
}

double trunc(double x) { return is_whole_anyway(x) ? x : with_sign_of(magnitude(at_most(magnitude(x))), x); }

double floor(double x) {
    if (unlikely(size_class(x) >= size_class(0x1p31)))
        return is_whole_anyway(x) ? x : x < 0 ? -at_least(-x) : at_most(x);
    double toward_zero = (int)x;
    return toward_zero < x ? toward_zero : toward_zero == x ? x : toward_zero - 1;
}

double ceil(double x) { return -floor(-x); }
double nearbyint(double x) { return rint(x); }

double round(double x) {
    if (is_whole_anyway(x)) return x;
    double below = at_most(magnitude(x));
    return with_sign_of(magnitude(x) - below < 0.5 ? magnitude(below) : below + 1, x);
}

long lrint(double x) { return rint(x); }
long lround(double x) { return round(x); }
long long llrint(double x) { return rint(x); }
long long llround(double x) { return round(x); }

double modf(double x, double *whole) {
    *whole = trunc(x);
    return copysign(x == *whole ? 0 : x - *whole, x);
}

INLINE bool is_special(double x) { return x == 0 || !isfinite(x); }

int ilogb(double x) {
    if (is_special(x)) return domain_error(), x == 0 ? FP_ILOGB0 : INT_MAX;
    return exponent_field(x) ? exponent_field(x) - BIAS : exponent_field(x * 0x1p64) - BIAS - 64;
}

double logb(double x) { return x == 0 ? -HUGE_VAL : isfinite(x) ? ilogb(x) : x * x; }

double frexp(double x, int *exponent) {
    *exponent = 0;
    if (is_special(x)) return x;
    *exponent = ilogb(x) + 1;
    u64 bits = bits_of(exponent_field(x) ? x : x * 0x1p64);
    return from_bits((bits & ~(0x7ffULL << FRACTION_BITS)) | (u64)(BIAS - 1) << FRACTION_BITS);
}

/* Of the two multiplications, the first is exact. So a subnormal result is rounded only once. */
double scalbn(double x, int exponent) {
    if (is_special(x)) return x;
    if (exponent >= 1 - BIAS && exponent <= BIAS) return check_range(x * power_of_two(exponent));
    int own;
    double fraction = frexp(x, &own);
    long long total = (long long)exponent + own;
    int limited = total > 1100 ? 1100 : total < -1100 ? -1100 : total;
    return check_range(fraction * power_of_two(limited / 2) * power_of_two(limited - limited / 2));
}

double ldexp(double x, int exponent) { return scalbn(x, exponent); }
double scalbln(double x, long exponent) { return scalbn(x, exponent); }

double nextafter(double x, double toward) {
    if (isnan(x) || isnan(toward)) return x + toward;
    if (x == toward) return toward;
    if (x == 0) return with_sign_of(DBL_TRUE_MIN, toward);
    double next = from_bits(bits_of(x) + ((x < toward) == (x > 0) ? 1 : -1));
    return isnormal(next) ? next : range_error(next);
}

double nexttoward(double x, long double toward) { return nextafter(x, toward); }

float nexttowardf(float x, long double toward) {
    union { float value; u32 bits; } next = {x};
    if (isnan(x) || isnan(toward)) return x + toward;
    if (x == toward) return toward;
    if (x == 0) return with_sign_of(FLT_TRUE_MIN, toward);
    next.bits += (x < toward) == (x > 0) ? 1 : -1;
    return isnormal(next.value) ? next.value : range_error(next.value);
}

float nextafterf(float x, float toward) { return nexttowardf(x, toward); }

/* Returns the remainder of the magnitudes, and stores the quotient's low bits. A short quotient can be multiplied back
   exactly. Any other takes long division, 11 bits a step. */
static double divide(double x, double y, u32 *quotient) {
    *quotient = 0;
    x = magnitude(x), y = magnitude(y);
    if (x < y) return x;
    if (x < y * 0x1p24 && x < 0x1p1000) {
        int whole = x / y;
        double leading = shortened(y, 27), rest = x - whole * leading - whole * (y - leading);
        *quotient = whole - (rest < 0);
        return rest < 0 ? rest + y : rest;
    }
    int exponent, y_exponent;
    u64 rest = decompose(x, &exponent), divisor = decompose(y, &y_exponent);
    do {
        int step = smaller(exponent - y_exponent, 11);
        u64 digits = (rest <<= step) / divisor;
        rest -= digits * divisor;
        *quotient = (*quotient << step) + digits;
        exponent -= step;
    } while (exponent > y_exponent);
    return scalbn((long long)rest, exponent);
}

INLINE bool has_remainder(double x, double y) { return isfinite(x) && magnitude(y) > 0; }

static double no_remainder(double x, double y) { return isnan(x) || isnan(y) ? x + y : domain_error(); }

double fmod(double x, double y) {
    u32 quotient;
    return has_remainder(x, y) ? with_sign_of(divide(x, y, &quotient), x) : no_remainder(x, y);
}

double remquo(double x, double y, int *low_bits) {
    if (!has_remainder(x, y)) return no_remainder(x, y);
    u32 quotient;
    double rest = divide(x, y, &quotient), to_next = magnitude(y) - rest;
    if (to_next < rest || (to_next == rest && quotient & 1)) rest = -to_next, quotient++;
    *low_bits = is_negative(x) != is_negative(y) ? -(int)(quotient & INT_MAX) : (int)(quotient & INT_MAX);
    return with_sign_of(rest, x);
}

double remainder(double x, double y) {
    int low_bits;
    return remquo(x, y, &low_bits);
}

/* Forms x*y + z exactly. A term that is far below the other only tips the rounding, so it is brought nearer. */
static double fused(double x, double y, double z, enum precision precision) {
    enum { FAR = 256 };
    if (is_special(x) || is_special(y)) return x * y + z;
    if (!isfinite(z)) return z;
    struct big product, other;
    int exponent, y_exponent, z_exponent;
    u64 a = decompose(x, &exponent), b = decompose(y, &y_exponent);
    __big_set(&product, a), __big_multiply_add(&product, high_half(b), 0), big_trim(&product);
    __big_set(&other, a), __big_multiply_add(&other, b, 0), big_trim(&other);
    __big_shift_left(&product, 32);
    __big_add(&product, &other);
    exponent += y_exponent;

    __big_set(&other, decompose(z, &z_exponent));
    if (z == 0) z_exponent = exponent;
    if (z_exponent < exponent - FAR) z_exponent = exponent - FAR;
    if (exponent < z_exponent - FAR) exponent = z_exponent - FAR;
    if (exponent > z_exponent) __big_shift_left(&product, exponent - z_exponent), exponent = z_exponent;
    else __big_shift_left(&other, z_exponent - exponent);

    bool negative = is_negative(x) != is_negative(y), opposed = negative != is_negative(z);
    int order = __big_compare(&product, &other);
    if (opposed && order == 0) return 0;
    struct big *large = order < 0 ? &other : &product, *small = order < 0 ? &product : &other;
    if (opposed) __big_subtract(large, small);
    else __big_add(large, small);
    double size = __big_round(large, exponent, false, precision);
    return (order < 0 ? is_negative(z) : negative) ? -size : size;
}

double fma(double x, double y, double z) { return fused(x, y, z, DOUBLE); }
float fmaf(float x, float y, float z) { return fused(x, y, z, SINGLE); }
