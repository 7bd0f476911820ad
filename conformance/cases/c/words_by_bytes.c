/* Words put together from bytes and taken apart, at every alignment, and what only resembles that. */
#include <assert.h>
#include <string.h>

#define APART __attribute__((noinline))
typedef unsigned char Byte;

APART unsigned little(const Byte *p) { return p[0] | p[1] << 8 | p[2] << 16 | (unsigned)p[3] << 24; }
APART unsigned big(const Byte *p) { return (((unsigned)p[0] * 256 + p[1]) * 256 + p[2]) * 256 + p[3]; }
APART unsigned shuffled(const Byte *p) { return p[0] | p[2] << 8 | p[1] << 16 | (unsigned)p[3] << 24; }
APART unsigned with_signs(const signed char *p) { return p[0] | p[1] * 256 | p[2] * 65536 | (unsigned)p[3] << 24; }
APART void put_little(Byte *p, unsigned v) { p[0] = v, p[1] = v >> 8, p[2] = v >> 16, p[3] = v >> 24; }
APART void put_big(Byte *p, int v) { p[3] = v & 255, p[2] = v >> 8 & 255, p[1] = v >> 16 & 255, p[0] = v >> 24; }

APART unsigned read_across_store(const Byte *p, Byte *q) {
    unsigned low = p[0] | p[1] << 8;
    *q = 0;
    return low | p[2] << 16 | (unsigned)p[3] << 24;
}

APART int put_across_load(Byte *p, const Byte *q, unsigned v) {
    p[0] = v, p[1] = v >> 8;
    int seen = *q;
    p[2] = v >> 16, p[3] = v >> 24;
    return seen;
}

APART int rises(const Byte *p, int count) {
    int found = 0, i = 0;
    for (; i + 1 < count; i++) found += p[i] < p[i + 1];
    return 10 * found + i;
}

int main(void) {
    Byte room[8];
    for (Byte *p = room; p < room + 5; p++) {
        put_little(p, 0x8403f201);
        assert(memcmp(p, "\x01\xf2\x03\x84", 4) == 0);
        assert(little(p) == 0x8403f201 && big(p) == 0x01f20384 && shuffled(p) == 0x84f20301);
        assert(with_signs((signed char *)p) == 0xfffff201);
        assert(rises(p, 4) == 23 && rises(p, 1) == 0);
        assert(read_across_store(p, p) == 0x8403f201 && p[0] == 0);
        put_big(p, 0x8403f201);
        assert(memcmp(p, "\x84\x03\xf2\x01", 4) == 0);
        assert(put_across_load(p, p + 1, 0x11223344) == 0x33);
    }
}
