/* The test before an overlapped loop holds for a stride of one byte, and for a counter that goes all the way round. */
#include <assert.h>

__attribute__((noinline)) static void by_stride(unsigned char *bytes, int count, int stride, int factor) {
    for (int round = 0; round < stride; round++)
        for (int i = 0; i < count; i++) bytes[i * stride + 1] = bytes[i * stride] * factor + 1;
}

__attribute__((noinline)) static void by_phase(float *to, float *from, unsigned start, unsigned end, int rounds) {
    for (int round = 0; round < rounds; round++) {
        float *next = to, *previous = from;
        unsigned phase = start;
        do *next++ = *previous++ * rounds + 1;
        while ((phase += 65536) != end);
    }
}

static volatile int zero, one = 1;
static unsigned char bytes[64];
static float floats[65540];

int main(void) {
    by_stride(bytes, 40 * one, one, one);
    assert(bytes[40] == 40);
    by_phase(floats + one, floats + zero, zero, zero, one);
    assert(floats[65536] == 65536);
}
