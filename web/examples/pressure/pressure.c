// More values are live in this loop than there are registers.
// Change K, the allocator or the heuristic, and watch the cycles.
#include <stdio.h>

unsigned stir(unsigned seed, int rounds) {
    unsigned a = seed, b = 2, c = 3, d = 5, e = 7, f = 11, g = 13;
    for (int i = 0; i < rounds; i++) {
        a += b ^ i;
        b += c << 1;
        c ^= a + d;
        d += e >> 2;
        if (i % 16 == 0) {
            e += f * a;
            f ^= g + b;
            g += c;
        }
    }
    return a + b + c + d + e + f + g;
}

int main(void) {
    printf("%u\n", stir(1, 10000));
    return 0;
}
