#include <fenv.h>
#include <math.h>
#include <stdio.h>

volatile double one = 1, three = 3, half = 0.5, zero, results[6];

int main(void) {
    static const int modes[] = {FE_TONEAREST, FE_TOWARDZERO, FE_UPWARD, FE_DOWNWARD};
    for (int i = 0; i < 4; i++) {
        fesetround(modes[i]);
        results[0] = one / three, results[1] = rint(three - half), results[2] = nearbyint(half - three);
        results[3] = rint(half), results[4] = trunc(half), results[5] = round(half * half);
        fesetenv(FE_DFL_ENV);
        printf("%a %g %g %g %g %g\n", results[0], results[1], results[2], results[3], results[4], results[5]);
    }
    results[0] = one / zero;
    printf("%d", fetestexcept(FE_ALL_EXCEPT) == FE_DIVBYZERO);
    fenv_t saved;
    feholdexcept(&saved);
    printf(" %d", fetestexcept(FE_ALL_EXCEPT));
    feraiseexcept(FE_INVALID);
    feupdateenv(&saved);
    printf(" %d\n", fetestexcept(FE_ALL_EXCEPT) == (FE_DIVBYZERO | FE_INVALID));
}
