/* Floating constants, conversions and comparisons. */
#include <assert.h>
#include <float.h>

static_assert(sizeof(1.0f + 1LL) == 4 && sizeof(1.0f + 1.0) == 8 && sizeof 1.0L == 8, "usual conversions");

static const double third = 1.0 / 3, from_constant = third * 3;
static float tiny = 0x1p-149f, rounded = 0x1.000001p0f, above_half = 0x1.0000010000000001p0f;

int main(void) {
    assert(from_constant == 1 && tiny > 0 && tiny / 2 == 0 && rounded == 1 && above_half == 1 + FLT_EPSILON);
    assert(0x1.8p1 == 3 && .5e1 == 5 && 1e-2 == 0.01 && 0.1f != 0.1 && (float)0.1 == 0.1f);

    volatile double zero = 0, large = 4294967295.5, negative = -2.9;
    volatile unsigned most = 4294967295;
    volatile unsigned long long wide = 0xffffffffffffffff;
    assert((int)negative == -2 && (long long)negative == -2 && (signed char)negative == -2);
    assert((unsigned)large == most && (unsigned long long)(large * 2) == 8589934591);
    assert((double)most == 4294967295.0 && (float)most == 0x1p32f && (double)wide == 0x1p64 && (float)wide == 0x1p64f);

    double nan = zero / zero, infinity = 1 / zero;
    assert(nan != nan && !(nan == nan) && !(nan < 1) && !(nan >= 1) && nan && !!nan);
    assert(1 / -zero == -infinity && -zero == 0 && !-zero && (-zero ? 0 : 1));

    float f = 0.5f;
    assert(f++ == 0.5f && ++f == 2.5f && (f -= 1) == 1.5f);
    return 0;
}
