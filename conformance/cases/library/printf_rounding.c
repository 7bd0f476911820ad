/* Every digit is exact, and a tie goes to the even digit. */
#include <float.h>
#include <math.h>
#include <stdio.h>

int main(void) {
    printf("%.0f %.0f %.0f %.2f %.2f\n", 0.5, 1.5, 2.5, 0.125, 2.675);
    printf("%.60f\n%f\n", 0.1, 1e100);
    printf("%.17g %.17g %g\n", DBL_MAX, DBL_MIN, DBL_TRUE_MIN);
    printf("%g %g %g %g %#g %.3g\n", 100000.0, 1000000.0, 0.0001, 0.00001, 1.0, 999.5);
    printf("%e %.0e %E %a %.1a\n", 12345.678, 9.5, 1e-300, 0.1, 1.96875);
    printf("[%08.2f] [%-8.2f] [%+.1f] [%5f] [%F]\n", -3.14159, 3.14159, -0.0, INFINITY, -INFINITY);
}
