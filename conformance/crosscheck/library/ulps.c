/* On MIPS this writes the results of the inexact functions of <math.h>. On the host, built with -DJUDGE, it reads
   them, and measures them against the host's functions of 113 bits. */
#ifdef JUDGE
#define _GNU_SOURCE
#endif
#include "random.h"

#define FUNCTIONS(ONE, TWO)                                                                                  \
    ONE(sin) ONE(cos) ONE(tan) ONE(asin) ONE(acos) ONE(atan) ONE(sinh) ONE(cosh) ONE(tanh) ONE(asinh)        \
    ONE(acosh) ONE(atanh) ONE(exp) ONE(exp2) ONE(expm1) ONE(log) ONE(log2) ONE(log10) ONE(log1p) ONE(cbrt) \
    ONE(erf) ONE(erfc) ONE(lgamma) ONE(tgamma) TWO(atan2) TWO(hypot) TWO(pow)

static const double corners[] = {0.0,    -0.0,   1,   -1,    0.5,    2,       -2,      3,        -3,        1e-310,
                                 -745.1, 709.78, 710, 171.6, -180.5, 1.7e308, -1e300, INFINITY, -INFINITY, NAN};
enum { CORNERS = sizeof corners / sizeof *corners };

#ifdef JUDGE
static int failures;

/* Where the true value is zero, infinite or not a number, the result must be the same to the sign. */
static double error_in_ulps(double got, _Float128 truth, int bits, int lowest, double rounded) {
    if (isnan(rounded) || isnan(got)) return isnan(rounded) && isnan(got) ? 0 : INFINITY;
    if (isinf(rounded) || truth == 0) return bits_of(got) == bits_of(rounded) ? 0 : INFINITY;
    int exponent = ilogbf128(truth) < lowest ? lowest : ilogbf128(truth);
    return scalbnf128(fabsf128(got - truth), bits - 1 - exponent);
}

static void judge(const char *name, double x, double y, _Float128 wide, _Float128 narrow, double worst[2]) {
    double got[2];
    if (fread(got, sizeof got, 1, stdin) != 1) exit(2);
    double errors[] = {error_in_ulps(got[0], wide, 53, -1022, wide),
                       error_in_ulps(got[1], narrow, 24, -126, (float)narrow)};
    for (int i = 0; i < 2; i++) {
        if (errors[i] > worst[i]) worst[i] = errors[i];
        if (errors[i] >= 1 && failures++ < 20) printf("%s%s(%a, %a) gave %a\n", name, i ? "f" : "", x, y, got[i]);
    }
}

#define RESULT(name, wide, narrow) judge(#name, x, y, name##f128 wide, name##f128 narrow, worst)
#define FINISH(name) printf("%s %.3f %.3f\n", #name, worst[0], worst[1])
#else
enum { failures };
#define RESULT(name, wide, narrow) fwrite((double[]){name wide, name##f narrow}, sizeof(double), 2, stdout)
#define FINISH(name) (void)worst
#endif

#define TRY(name, wide, narrow)                                                                    \
    {                                                                                              \
        double worst[2] = {0, 0};                                                                  \
        for (int i = 0; i < total; i++) {                                                          \
            double x = i < CORNERS * CORNERS ? corners[i % CORNERS] : random_double();             \
            double y = i < CORNERS * CORNERS ? corners[i / CORNERS] : random_double();             \
            RESULT(name, wide, narrow);                                                            \
        }                                                                                          \
        FINISH(name);                                                                              \
    }
#define ONE(name) TRY(name, (x), ((float)x))
#define TWO(name) TRY(name, (x, y), ((float)x, (float)y))

int main(int count, char **arguments) {
    int total = CORNERS * CORNERS + rounds(count, arguments);
    FUNCTIONS(ONE, TWO)
    return failures != 0;
}
