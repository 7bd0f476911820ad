/* What `longjmp` may not disturb, and what an optimiser may not assume. */
#include <assert.h>
#include <setjmp.h>

static jmp_buf start;
struct device { int status : 4, data; };
typedef short __attribute__((may_alias)) any_half;

static int overwritten(int *word, any_half *half, char *byte) {
    *word = 0x01010101;
    *half = 2;
    byte[3] = 3;
    return *word;
}

__attribute__((optimize("no-strict-aliasing"), noinline)) static int punned(int *word, float *real) {
    *word = 1;
    *real = 0;
    return *word;
}

int main(void) {
    volatile int tries = 0;
    volatile struct device device = {0};
    if (setjmp(start) < 3) {
        device.status++;
        longjmp(start, ++tries);
    }
    struct device copy = device;
    assert(tries == 3 && copy.status == 3);

    int word;
    assert(overwritten(&word, (any_half *)&word, (char *)&word) == 0x03010002);
    assert(punned(&word, (float *)&word) == 0);
    return 0;
}
