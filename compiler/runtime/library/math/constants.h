/* Written by constants.py. */
#define PI ((pair){0x1.921fb54442d18p+1, 0x1.1a62633145c07p-53})
#define HALF_PI ((pair){0x1.921fb54442d18p+0, 0x1.1a62633145c07p-54})
#define LN2 ((pair){0x1.62e42fefa39efp-1, 0x1.abc9e3b39803fp-56})
#define LOG2_E ((pair){0x1.71547652b82fep+0, 0x1.777d0ffda0d24p-56})
#define TWO_OVER_ROOT_PI ((pair){0x1.20dd750429b6dp+0, 0x1.1ae3a914fed80p-56})
#define LOG_ROOT_TWO_PI ((pair){0x1.d67f1c864beb5p-1, -0x1.65b5a1b7ff5dfp-55})
#define EULER_GAMMA ((pair){0x1.2788cfc6fb619p-1, -0x1.6cb90701fbfabp-58})
#define SIXTH ((pair){0x1.5555555555555p-3, 0x1.5555555555555p-57})

/* All parts but the last are short, so that their products with an integer are exact. */
#define LN2_PART1 (0x1.62e42fefa3800p-1)
#define LN2_PART2 (0x1.ef35793c76730p-45)
#define LN2_32ND_PART1 (0x1.62e42fefc0000p-6)
#define LN2_32ND_PART2 (-0x1.c610ca86c3899p-42)
#define HALF_PI_PART1 (0x1.921fb54400000p+0)
#define HALF_PI_PART2 (0x1.0b4611a600000p-34)
#define HALF_PI_PART3 (0x1.3198a2e037073p-69)
#define LOG2_E_PART1 (0x1.7154765400000p+0)
#define LOG2_E_PART2 (-0x1.47d01e8882f00p-32)
#define LOG10_E_PART1 (0x1.bcb7b15000000p-2)
#define LOG10_E_PART2 (0x1.37287195355bbp-33)

struct log_row {
    double inverse;
    pair logarithm;
};

/* 2^(i/32). */
extern const pair __exp_table[];

/* For c from 45/64 to 91/64: 1/c to 12 binary places, and minus its logarithm, the high part to 42. */
extern const struct log_row __log_table[];

/* tan((i - 13)/16). */
extern const pair __tan_table[];

/* atan of the middle of each eighth of each binade from 1/32 to 32. */
extern const pair __atan_table[];

/* Chebyshev's approximation to (asin x - x) / x^3 for x up to 1/2, in rising powers of x*x. */
extern const double __asin_table[];

/* erfc(x) * e^(x*x), for x = (i + 2)/4. */
extern const pair __erfc_table[];

/* zeta(i + 2). */
extern const double __zeta_table[];

/* The bits of 2/pi, with the binary point after the second word. */
extern const u32 __two_over_pi[];
