/* Clearing, filling and copying touch exactly their own bytes, at every alignment and every small size. */
#include <assert.h>
#include <string.h>

#define APART __attribute__((noinline))
enum { ROOM = 300 };
static unsigned char block[ROOM], source[ROOM];

/* Checks that just `size` bytes from `start` are set, to `value` or else as in the source, and resets them. */
APART static void expect(int start, int size, int value, const unsigned char *from) {
    for (int i = 0; i < start + size + 8; i++) {
        assert(block[i] == (i < start || i >= start + size ? 0xee : from ? from[i - start] : value));
        block[i] = 0xee;
    }
}

#define CLEAR(size) memset(block + start, 0, size), expect(start, size, 0, 0)

int main(void) {
    for (int i = 0; i < ROOM; i++) block[i] = 0xee, source[i] = i % 199;
    for (volatile int start = 4; start < 8; start++) {
        CLEAR(15), CLEAR(16), CLEAR(17), CLEAR(19), CLEAR(40), CLEAR(64), CLEAR(70), CLEAR(128);
        for (int size = 0; size < 280; size += size < 40 ? 1 : 13) {
            memset(block + start, 0x1a5, size), expect(start, size, 0xa5, 0);
            memcpy(block + start, source + size % 3, size), expect(start, size, 0, source + size % 3);
        }
    }
}
