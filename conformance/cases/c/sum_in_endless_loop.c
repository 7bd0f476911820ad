/* A loop with no way out has no place for the store of a sum that it would keep in a register. */
// test: flags -O2
static float *volatile nowhere;
static float sum, *volatile place = &sum;

__attribute__((noinline)) void add(float *to, float *from, int round) {
    if (__builtin_expect(round, 1))
        for (;;) *to += *from; // test: fault unmapped
}

int main(void) {
    for (int round = 0; place; round++) add(place, nowhere, round);
}
