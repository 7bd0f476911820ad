// Loops that fill, copy or shift bytes, either way and at every length. Some only look as if memmove would do.
#include <stdio.h>

#define LOOP(name, ...) \
    __attribute__((noinline)) static void name(unsigned char *p, int from, int to) { __VA_ARGS__; }

static unsigned char text[300], other[300];

LOOP(open_gap, for (int i = to; i > from; i--) p[i] = p[i - 1])
LOOP(close_gap, for (int i = from; i < to; i++) p[i] = p[i + 3])
LOOP(smear_up, for (int i = from; i < to; i++) p[i + 2] = p[i])
LOOP(smear_down, for (int i = to; i > from; i--) p[i - 1] = p[i])
LOOP(by_pointer, for (unsigned char *q = text + to; q != text + from; q--) q[4] = q[0])
LOOP(counted_down, p += from; for (int n = to - from; n > 0; n--, p++) p[0] = p[1])
LOOP(fill_down, for (int i = to; i >= from; i--) p[i] = from)
LOOP(copy_down, for (int i = to; i > from; i--) text[i] = other[i + 5])
LOOP(reverse, for (int i = from, j = 290; i < to; i++, j--) text[i] = other[j])
LOOP(fixed, for (int i = 200; i > 0; i--) p[i] = p[i - 1])

int main(void) {
    void (*loops[])(unsigned char *, int, int) = {
        open_gap, close_gap, smear_up, smear_down, by_pointer, counted_down, fill_down, copy_down, reverse, fixed,
    };
    for (int n = 0; n < 10; n++) {
        unsigned hash = 0;
        for (int length = 0; length < 110; length += length < 50 ? 1 : 13) {
            for (int i = 0; i < 300; i++) text[i] = i * 7, other[i] = i * 13 + 1;
            loops[n](text, length % 5, length % 5 + length);
            for (int i = 0; i < 300; i++) hash = hash * 31 + text[i];
        }
        printf("%u\n", hash);
    }
}
