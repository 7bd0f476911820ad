/* Functions of complex numbers (C11 7.3).

   The inverse functions follow Kahan (Branch Cuts for Complex Elementary Functions, 1987), whose formulas keep the sign
   of a zero and so choose the right side of each cut. Infinities and NaNs do not always give the results of Annex G. */
#include <complex.h>
#include <math.h>

#include "../internal.h"

double creal(double complex z) { return __real__ z; }
double cimag(double complex z) { return __imag__ z; }
double cabs(double complex z) { return hypot(creal(z), cimag(z)); }
double carg(double complex z) { return atan2(cimag(z), creal(z)); }
double complex conj(double complex z) { return CMPLX(creal(z), -cimag(z)); }

double complex cproj(double complex z) {
    return isinf(creal(z)) || isinf(cimag(z)) ? CMPLX(INFINITY, copysign(0, cimag(z))) : z;
}

INLINE double complex times_i(double complex z) { return CMPLX(-cimag(z), creal(z)); }
INLINE double complex over_i(double complex z) { return CMPLX(cimag(z), -creal(z)); }

/* Multiplies so that a zero stays a zero even when the size has overflowed. */
INLINE double scale(double size, double factor) { return factor == 0 ? copysign(1, size) * factor : size * factor; }

double complex cexp(double complex z) {
    /* The modulus may overflow where its parts do not, so a large one is applied in two halves. */
    double half = creal(z) > 700 ? exp(creal(z) / 2) : 1, size = creal(z) > 700 ? half : exp(creal(z));
    return CMPLX(size * cos(cimag(z)) * half, scale(half, scale(size, sin(cimag(z)))));
}

/* Near the unit circle the logarithm of the modulus would lose its digits, so it is found from the square minus 1. */
double complex clog(double complex z) {
    double large = fmax(fabs(creal(z)), fabs(cimag(z))), small = fmin(fabs(creal(z)), fabs(cimag(z))), size = cabs(z);
    bool is_near_one = size > 0.7 && size < 1.4;
    return CMPLX(is_near_one ? log1p(fma(small, small, (large - 1) * (large + 1))) / 2 : log(size), carg(z));
}

double complex csqrt(double complex z) {
    double x = creal(z), y = cimag(z);
    if (isinf(y)) return CMPLX(INFINITY, y);
    if (x == 0 && y == 0) return CMPLX(0, y);
    /* Scaling by a power of 4 keeps the sum below from overflowing, and from being subnormal. */
    double root_scale = fmax(fabs(x), fabs(y)) > 1 ? 0.5 : 0x1p30, scale = root_scale * root_scale;
    double larger = sqrt((fabs(x * scale) + hypot(x * scale, y * scale)) / 2) / root_scale;
    double other = fabs(y) / (2 * larger);
    return x >= 0 ? CMPLX(larger, copysign(other, y)) : CMPLX(other, copysign(larger, y));
}

double complex cpow(double complex base, double complex exponent) {
    if (exponent == 0) return 1;
    return base == 0 && creal(exponent) > 0 ? 0 : cexp(exponent * clog(base));
}

double complex csinh(double complex z) {
    return CMPLX(sinh(creal(z)) * cos(cimag(z)), scale(cosh(creal(z)), sin(cimag(z))));
}

double complex ccosh(double complex z) {
    return CMPLX(cosh(creal(z)) * cos(cimag(z)), scale(sinh(creal(z)), sin(cimag(z))));
}

double complex ctanh(double complex z) {
    double x = creal(z), y = cimag(z);
    if (fabs(x) > 22) return CMPLX(copysign(1, x), 4 * sin(y) * cos(y) * exp(-2 * fabs(x)));
    double t = tan(y), beta = 1 + t * t, s = sinh(x), divisor = 1 + beta * s * s;
    return CMPLX(beta * cosh(x) * s / divisor, t / divisor);
}

double complex csin(double complex z) { return over_i(csinh(times_i(z))); }
double complex ccos(double complex z) { return ccosh(times_i(z)); }
double complex ctan(double complex z) { return over_i(ctanh(times_i(z))); }

INLINE double complex root_of_one_minus(double complex z) { return csqrt(CMPLX(1 - creal(z), -cimag(z))); }
INLINE double complex root_of_one_plus(double complex z) { return csqrt(CMPLX(1 + creal(z), cimag(z))); }

double complex casin(double complex z) {
    double complex a = root_of_one_minus(z), b = root_of_one_plus(z);
    return CMPLX(atan2(creal(z), creal(a) * creal(b) - cimag(a) * cimag(b)),
                 asinh(creal(a) * cimag(b) - cimag(a) * creal(b)));
}

double complex cacos(double complex z) {
    double complex a = root_of_one_minus(z), b = root_of_one_plus(z);
    return CMPLX(2 * atan2(creal(a), creal(b)), asinh(creal(b) * cimag(a) - cimag(b) * creal(a)));
}

double complex cacosh(double complex z) {
    double complex angle = cacos(z);
    return CMPLX(fabs(cimag(angle)), copysign(creal(angle), cimag(z)));
}

/* The real part is odd in x, and is found for |x| so that the argument of log1p is never near -1. */
double complex catanh(double complex z) {
    double x = fabs(creal(z)), y = cimag(z), distance = hypot(1 - x, y);
    double real = distance < 0x1p-100 ? log(2 / distance) / 2 : log1p(x / distance * 4 / distance) / 4;
    /* Far from the origin the squares would overflow, and the angle is half a turn. */
    double angle = distance > 0x1p500 ? atan2(y * 0x1p-1000, -0x1p500) : atan2(2 * y, (1 - x) * (1 + x) - y * y);
    return CMPLX(copysign(real, creal(z)), angle / 2);
}

double complex casinh(double complex z) { return over_i(casin(times_i(z))); }
double complex catan(double complex z) { return over_i(catanh(times_i(z))); }

/* The float and long double functions work in doubles. */
#define TO_COMPLEX(name)                                        \
    float complex name##f(float complex z) { return name(z); } \
    long double complex name##l(long double complex z) { return name(z); }

#define TO_REAL(name)                                   \
    float name##f(float complex z) { return name(z); } \
    long double name##l(long double complex z) { return name(z); }

TO_REAL(creal) TO_REAL(cimag) TO_REAL(cabs) TO_REAL(carg)
TO_COMPLEX(conj) TO_COMPLEX(cproj) TO_COMPLEX(cexp) TO_COMPLEX(clog) TO_COMPLEX(csqrt)
TO_COMPLEX(csin) TO_COMPLEX(ccos) TO_COMPLEX(ctan) TO_COMPLEX(csinh) TO_COMPLEX(ccosh) TO_COMPLEX(ctanh)
TO_COMPLEX(casin) TO_COMPLEX(cacos) TO_COMPLEX(catan) TO_COMPLEX(casinh) TO_COMPLEX(cacosh) TO_COMPLEX(catanh)

float complex cpowf(float complex base, float complex exponent) { return cpow(base, exponent); }
long double complex cpowl(long double complex base, long double complex exponent) { return cpow(base, exponent); }
