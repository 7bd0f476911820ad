/* Two rare paths end alike, but a fault must be reported at the line of the one that ran. */
// test: flags -O2
static volatile int choice = 2;
static int *volatile nowhere;

__attribute__((noinline)) static int fail(int *error, int kind) {
    if (__builtin_expect(kind == 1, 0)) {
        error[0] = 1, error[1] = 2, error[2] = 3;
        return -1;
    }
    if (__builtin_expect(kind == 2, 0)) {
        error[0] = 1, error[1] = 2, error[2] = 3; // test: fault unmapped
        return -1;
    }
    return 0;
}

int main(void) { return fail(nowhere, choice); }
