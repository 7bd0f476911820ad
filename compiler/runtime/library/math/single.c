/* The commonest functions of floats. Working in doubles leaves 29 bits to spare, so short series will do. Unusual
   arguments go to the functions of doubles. */
#define __MIPSKIT_NO_INLINE_MATH
#include "pair.h"

float fabsf(float x) { return __builtin_fabsf(x); }
float sqrtf(float x) { return x < 0 ? domain_error() : __builtin_sqrtf(x); }

/* Returns sin(x + turn * pi/2). */
INLINE float turned_sine(double x, int turn) {
    int quadrant;
    double count = nearest_integer(x * (1 / HALF_PI.high), &quadrant);
    double t = x - count * HALF_PI_PART1 - count * (HALF_PI_PART2 + HALF_PI_PART3), s = t * t, value;
    quadrant += turn;
    if (quadrant & 1)
        value = (1 - s * 0.5) + s * s * ((1.0 / 24 - s * (1.0 / 720)) + s * s * (1.0 / 40320 - s * (1.0 / 3628800)));
    else
        value = t * ((1 - s * (1.0 / 6)) + s * s * ((1.0 / 120 - s * (1.0 / 5040)) + s * s * (1.0 / 362880)));
    return quadrant & 2 ? -value : value;
}

INLINE bool is_modest(double x) { return has_size_between(x, 0x1p-20, 0x1p20); }

float sinf(float x) { return is_modest(x) ? turned_sine(x, 0) : (float)sin(x); }
float cosf(float x) { return is_modest(x) ? turned_sine(x, 1) : (float)cos(x); }

/* This uses the method of exponential.c with a shorter series. The error is below 2^-39. */
INLINE double exponential(double x) {
    int steps;
    double r = x - nearest_integer(x * (32 * LOG2_E.high), &steps) * (LN2.high / 32);
    double known = __exp_table[steps & 31].high * power_of_two(steps >> 5);
    return known * ((1 + r) + r * r * ((0.5 + r * (1.0 / 6)) + r * r * (1.0 / 24)));
}

/* This does the same for the logarithm of a positive float. The error is below 2^-34. */
INLINE double logarithm(double x) {
    int exponent;
    double m;
    const struct log_row *row = log_row_for(x, &m, &exponent);
    double r = m * row->inverse - 1, known = exponent * LN2.high + rounded(row->logarithm);
    return (known + r) + r * r * ((-0.5 + r * (1.0 / 3)) + r * r * (-0.25 + r * 0.2));
}

INLINE bool is_in_range(double exponent) { return size_class(exponent) < size_class(87); }

float expf(float x) { return is_in_range(x) ? (float)exponential(x) : narrow(exp(x)); }
float logf(float x) { return has_logarithm(x) ? logarithm(x) : log(x); }

float powf(float x, float y) {
    double exponent = has_logarithm(x) ? logarithm(x) * y : HUGE_VAL;
    return is_in_range(exponent) ? (float)exponential(exponent) : narrow(pow(x, y));
}
