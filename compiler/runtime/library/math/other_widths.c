/* The float and long double versions of <math.h>. Unless single.c has a quicker way, a float result is the double
   one, rounded again. long double is double. */
#define __MIPSKIT_NO_INLINE_MATH
#include "bits.h"

#define LONG_DOUBLE(name) long double name##l(long double x) { return name(x); }

#define ONE_ARGUMENT(name)                            \
    float name##f(float x) { return narrow(name(x)); } \
    LONG_DOUBLE(name)

#define TWO_ARGUMENTS(name)                                         \
    float name##f(float x, float y) { return narrow(name(x, y)); } \
    long double name##l(long double x, long double y) { return name(x, y); }

#define WITH_SECOND(name, type)                                    \
    float name##f(float x, type y) { return narrow(name(x, y)); } \
    long double name##l(long double x, type y) { return name(x, y); }

#define TO_INTEGER(name, type)               \
    type name##f(float x) { return name(x); } \
    type name##l(long double x) { return name(x); }

LONG_DOUBLE(sin) LONG_DOUBLE(cos) ONE_ARGUMENT(tan) ONE_ARGUMENT(asin) ONE_ARGUMENT(acos) ONE_ARGUMENT(atan)
ONE_ARGUMENT(sinh) ONE_ARGUMENT(cosh) ONE_ARGUMENT(tanh) ONE_ARGUMENT(asinh) ONE_ARGUMENT(acosh) ONE_ARGUMENT(atanh)
LONG_DOUBLE(exp) ONE_ARGUMENT(exp2) ONE_ARGUMENT(expm1) ONE_ARGUMENT(cbrt) LONG_DOUBLE(sqrt) LONG_DOUBLE(fabs)
LONG_DOUBLE(log) ONE_ARGUMENT(log2) ONE_ARGUMENT(log10) ONE_ARGUMENT(log1p) ONE_ARGUMENT(logb)
ONE_ARGUMENT(erf) ONE_ARGUMENT(erfc) ONE_ARGUMENT(lgamma) ONE_ARGUMENT(tgamma)
ONE_ARGUMENT(ceil) ONE_ARGUMENT(floor) ONE_ARGUMENT(trunc) ONE_ARGUMENT(round) ONE_ARGUMENT(rint)
ONE_ARGUMENT(nearbyint)

TWO_ARGUMENTS(atan2) TWO_ARGUMENTS(hypot) TWO_ARGUMENTS(fmod) TWO_ARGUMENTS(remainder)
TWO_ARGUMENTS(copysign) TWO_ARGUMENTS(fdim) TWO_ARGUMENTS(fmax) TWO_ARGUMENTS(fmin)

WITH_SECOND(frexp, int *) WITH_SECOND(ldexp, int) WITH_SECOND(scalbn, int) WITH_SECOND(scalbln, long)

TO_INTEGER(ilogb, int) TO_INTEGER(lrint, long) TO_INTEGER(lround, long)
TO_INTEGER(llrint, long long) TO_INTEGER(llround, long long)

float modff(float x, float *whole) {
    double wide_whole, fraction = modf(x, &wide_whole);
    *whole = wide_whole;
    return fraction;
}

float remquof(float x, float y, int *low_bits) { return remquo(x, y, low_bits); }
float nanf(const char *tag) { return NAN; }

long double modfl(long double x, long double *whole) { return modf(x, (double *)whole); }
long double remquol(long double x, long double y, int *low_bits) { return remquo(x, y, low_bits); }
long double powl(long double x, long double y) { return pow(x, y); }
long double nanl(const char *tag) { return NAN; }
long double nextafterl(long double x, long double toward) { return nextafter(x, toward); }
long double nexttowardl(long double x, long double toward) { return nextafter(x, toward); }
long double fmal(long double x, long double y, long double z) { return fma(x, y, z); }
