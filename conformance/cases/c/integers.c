/* Integer types, constants, promotions and conversions (C11 6.3.1 and 6.4.4). */
#include <assert.h>
#include <limits.h>

#define HAS_TYPE(value, type) _Generic(value, type: 1, default: 0)

/* Checks an expression twice: folded, and computed from a variable that the compiler cannot see through. */
#define BOTH(type, value, test)                  \
    do {                                         \
        volatile type x = value;                 \
        assert(test(x) && test((type)(value)));  \
    } while (0)

static_assert(HAS_TYPE(2147483647, int) && HAS_TYPE(2147483648, long long), "decimal constants stay signed");
static_assert(HAS_TYPE(0x80000000, unsigned) && HAS_TYPE(0x100000000, long long), "others need not");
static_assert(HAS_TYPE(1L + 1u, unsigned long) && HAS_TYPE(1LL + 1ul, long long), "long is no wider than unsigned");
static_assert(HAS_TYPE('a', int) && HAS_TYPE(+(unsigned short)1, int) && HAS_TYPE((char)1 << 1LL, int), "promotions");
static_assert(HAS_TYPE(sizeof 1, unsigned) && HAS_TYPE(1.0 < 2, int) && HAS_TYPE(1 ? 1 : 1u, unsigned), "results");
static_assert(010 == 8 && 0x1F == 31 && 0b101 == 5 && '\377' == -1 && '\x41' == 'A', "spellings");

int main(void) {
#define NARROWS(x) ((signed char)x == -128 && (unsigned char)x == 128 && (short)x == -32384 && (_Bool)x == 1)
    BOTH(int, 0x18180, NARROWS);
#define WIDENS_WITH_SIGN(x) ((unsigned long long)x == ULLONG_MAX && (unsigned short)x == 65535 && x > 0u)
    BOTH(signed char, -1, WIDENS_WITH_SIGN);
#define WIDENS_WITH_ZEROS(x) ((long long)x == 4294967295 && x + 1 == 0 && x >> 31 == 1 && x / 2 == INT_MAX)
    BOTH(unsigned, -1, WIDENS_WITH_ZEROS);
#define TRUNCATES(x) (x / 2 == -3 && x % 2 == -1 && x / -2 == 3 && x >> 1 == -4)
    BOTH(int, -7, TRUNCATES);
    BOTH(long long, -7, TRUNCATES);
#define HIGH_WORD(x) ((_Bool)x && !!x && (int)x == 0 && x >> 32 == 1 && x * x == 0 && x / 3 == 1431655765)
    BOTH(unsigned long long, 1ULL << 32, HIGH_WORD);
#define PROMOTES(x) (~x == -256 && -x == -255 && x + x == 510 && x << 8 == 0xff00)
    BOTH(unsigned char, 255, PROMOTES);

    unsigned char byte = 255;
    assert(byte++ == 255 && byte == 0 && --byte == 255 && (byte += 2) == 1 && (byte /= -1) == 255);
    short half = 32767;
    assert((half += 1) == -32768 && (half >>= 1) == -16384 && (half = 70000 + byte) == 4719);
    _Bool truth = 0;
    assert(++truth == 1 && ++truth == 1 && --truth == 0 && --truth == 1 && (truth = 0.25) == 1 && (truth <<= 8) == 1);
    int whole = 7;
    assert((whole *= 1.5) == 10 && (whole /= 3LL) == 3);
    return 0;
}
