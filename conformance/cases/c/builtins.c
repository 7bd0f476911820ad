/* Built-in functions, on constants and on values that the compiler cannot see. */
#include <assert.h>
#include <limits.h>

#define HIDDEN(value) ({ volatile typeof(value) hidden = value; hidden; })
#define GIVES(function, value, result) assert(__builtin_##function(value) == result && __builtin_##function(HIDDEN(value)) == result)
#define OVERFLOWS(op, a, b, type, overflows, wrapped) \
    assert(({ type result; __builtin_##op##_overflow(HIDDEN(a), HIDDEN(b), &result) == overflows && result == wrapped; }))

static_assert(__builtin_types_compatible_p(const int, signed) && !__builtin_types_compatible_p(int, long), "");
static_assert(__builtin_constant_p(1 + 2) && sizeof __builtin_choose_expr(0, 1.0, 'a') == 4 && __builtin_ctz(8) == 3, "");

static void *small_buffer[5];
static void jump_back(void) { __builtin_longjmp(small_buffer, 1); }

int main(void) {
    if (!__builtin_setjmp(small_buffer)) {
        jump_back();
        return 1;
    }
    GIVES(clz, 0x1000, 19);
    GIVES(clzll, 0x1000LL, 51);
    GIVES(ctz, 0x1800, 11);
    GIVES(ctzll, 1LL << 40, 40);
    GIVES(ffs, 0, 0);
    GIVES(ffsl, 12, 3);
    GIVES(clrsb, -2, 30);
    GIVES(popcountll, -2LL, 63);
    GIVES(parity, 7, 1);
    GIVES(bswap16, 0x1234, 0x3412);
    GIVES(bswap32, 0x12345678, 0x78563412);
    GIVES(bswap64, 0x0102030405060708, 0x0807060504030201);
    GIVES(fabsf, -2.0f, 2);
    GIVES(sqrt, 6.25, 2.5);
    GIVES(isnan, __builtin_nan(""), 1);
    GIVES(isinf, __builtin_inff(), 1);
    GIVES(isfinite, __builtin_nan(""), 0);
    GIVES(isnormal, 1e-40f, 0);
    GIVES(strlen, (char *)"four", 4);
    assert(__builtin_signbit(HIDDEN(-0.0)) && __builtin_copysign(3, HIDDEN(-0.0)) == -3 && __builtin_expect(HIDDEN(5), 0) == 5);
    assert(__builtin_isunordered(HIDDEN(1.0), __builtin_nan("")) && __builtin_islessgreater(HIDDEN(1.0f), 2.0));

    OVERFLOWS(sadd, INT_MAX, 1, int, 1, INT_MIN);
    OVERFLOWS(add, -1, 1u, unsigned, 0, 0);
    OVERFLOWS(sub, 0u, 1u, int, 0, -1);
    OVERFLOWS(sub, 0u, 1u, unsigned long long, 1, ULLONG_MAX);
    OVERFLOWS(mul, UINT_MAX, UINT_MAX, long long, 1, -8589934591);
    OVERFLOWS(mul, 16, 8, signed char, 1, -128);
    OVERFLOWS(mul, -16, 8, signed char, 0, -128);
    OVERFLOWS(add, ULLONG_MAX, 1, unsigned long long, 1, 0);
    OVERFLOWS(add, ULLONG_MAX, LLONG_MIN, long long, 0, LLONG_MAX);
    OVERFLOWS(sub, LLONG_MIN, 1, long long, 1, LLONG_MAX);
    OVERFLOWS(mul, 1LL << 32, -(1LL << 31), long long, 0, LLONG_MIN);
    OVERFLOWS(mul, LLONG_MIN, -1, long long, 1, LLONG_MIN);
    OVERFLOWS(mul, 1LL << 32, 1LL << 32, unsigned long long, 1, 0);
    OVERFLOWS(mul, 0LL, -5, unsigned, 0, 0);
    return 0;
}
