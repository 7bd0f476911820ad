/* The first trip's store faults, so the second trip never divides by zero, although trips of such loops overlap. */
// test: flags -O2
static int *volatile nowhere;
static int divisors[16] = {1};

__attribute__((noinline)) void divide(int *to, const int *from, int count) {
    for (int i = 0; i < count; i++) {
        int quotient = 1000 / from[i] * count;
        to[i] = quotient; // test: fault unmapped
    }
}

int main(void) {
    for (int count = 16; count > 0; count -= 4) divide(nowhere, divisors, count + (nowhere != 0));
}
