// These results are finite, though the obvious formulas overflow on the way.
#include <complex.h>
#include <stdio.h>

int main(void) {
    printf("%.4g %.4g\n", creal(cexp(CMPLX(710, 1))), creal(catan(CMPLX(1e308, 1e308))));
    return 0;
}
