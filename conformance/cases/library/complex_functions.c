/* <complex.h> on both sides of each cut and in each quadrant, and <tgmath.h>. The expected output is glibc's. */
#include <stdio.h>
#include <tgmath.h>

#define HAS_TYPE(value, type) _Generic(value, type: 1, default: 0)

_Static_assert(HAS_TYPE(sqrt(1), double) && HAS_TYPE(sqrt(1.f), float) && HAS_TYPE(pow(1.f, 1), double), "real");
_Static_assert(HAS_TYPE(exp(I), float complex) && HAS_TYPE(pow(I, 1.), double complex) &&
    HAS_TYPE(fabs(I), float), "complex");

int main(void) {
    double complex (*const functions[])(double complex) = {
        cexp, clog, csqrt, csin, ccos, ctan, csinh, ccosh, ctanh, casin, cacos, catan, casinh, cacosh, catanh,
    };
    static volatile double points[][2] = {
        {0.5, 0.25}, {-3, 4}, {-2, 0}, {-2, -0.0}, {0.0, -2}, {-0.0, 2}, {1e-9, -1e-9},
    };
    for (int f = 0; f < sizeof functions / sizeof *functions; f++) {
        for (int p = 0; p < sizeof points / sizeof *points; p++) {
            double complex z = functions[f](CMPLX(points[p][0], points[p][1]));
            printf(" %.12g%+.12gi", creal(z), cimag(z));
        }
        putchar('\n');
    }
    double complex power = pow(1 + I, 3.5 - I);
    printf("%.12g %.12g %g %g %g\n", creal(power), cimag(power), fabs(3 + 4 * I), carg(-1.0),
        cimag(conj(sqrt(-4.f + 0 * I))));
}
