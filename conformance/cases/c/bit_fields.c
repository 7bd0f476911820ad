/* Bit-fields: their places, signs and promotions. */
#include <assert.h>
#include <string.h>

struct flags { unsigned low : 3; int sign : 4; _Bool truth : 1; unsigned byte : 8; unsigned : 0; char last : 2; };
struct straddles { char before; int field : 30; short after : 9; };
struct wide { long long a : 40, b : 20; unsigned long long c : 64, d : 33; };
struct __attribute__((packed)) tight { char before : 3; unsigned long long field : 63; int after : 31; };
struct unnamed { char c; int : 4; };

static_assert(sizeof(struct flags) == 8 && sizeof(struct straddles) == 12 && sizeof(struct wide) == 24, "");
static_assert(sizeof(struct tight) == 13 && sizeof(struct unnamed) == 2, "");

static struct flags fixed = {5, -3, 7, 0xab, 1};
static struct tight packed = {-1, 0x7edcba9876543210, -2};

int main(void) {
    assert(memcmp(&fixed, "\xed\xab\0\0\1\0\0", 8) == 0);
    struct flags f = fixed;
    assert(f.low - 6 < 0 && f.sign == -3 && f.truth == 1 && f.byte == 0xab && f.last == 1);
    assert((f.low = 9 + f.truth) == 2 && (f.sign = 8 * f.truth) == -8 && f.sign-- == -8 && f.sign == 7);
    assert(++f.last == -2 && (f.byte += 0x60) == 0x0b && (f.truth = 2) == 1 && f.low == 2);

    struct wide w = {-1, -2, 3, 0x1ffffffff};
    w.a <<= 38;
    assert(w.a == -(1LL << 38) && w.b == -2 && w.c == 3 && w.d + 1 == 0 && w.d + 1ULL == 0x200000000);

    struct tight t[2] = {packed, packed}, *p = t;
    assert(t[1].before == -1 && t[1].field == 0x7edcba9876543210 && t[1].after == -2);
    p++->field += 0x0200000000000001;
    assert(t[0].field == 0x00dcba9876543211 && t[0].before == -1 && t[0].after == -2 && p->field == packed.field);
    return 0;
}
