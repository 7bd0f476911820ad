/* A value from each range of each kind of function, and the errors. */
#include <errno.h>
#include <math.h>
#include <stdio.h>

static void show(double value) {
    isnan(value) ? printf("nan") : printf("%.14g", value);
    puts(errno == EDOM ? " EDOM" : errno == ERANGE ? " ERANGE" : "");
    errno = 0;
}

int main(void) {
    static volatile double points[] = {-0.01, 0.3, 0.9, 2.5, -40, 1e22};
    for (int i = 0; i < 6; i++) {
        double x = points[i];
        printf("%.14g %.14g %.14g %.14g %.14g\n", sin(x), cos(x), tan(x), atan(x), atan2(x, -1));
        printf("%.6g %.6g %.14g %.14g %.14g\n", sinf(x), cosf(x), tanh(x), cbrt(x), hypot(x, 3));
        printf("%g %g %g %.17g\n", floor(x), ceil(x), round(x), fmod(x, 0.7));
        show(exp(x)), show(log(x)), show(asin(x)), show(acos(x)), show(pow(x, 1.5)), show(sqrt(x));
    }
    volatile double ten = 10;
    printf("%d %d %d\n", pow(ten, 15) == 1e15, log10(ten * 100) == 3, log2(ten - 2) == 3);
}
