/* This one is wrong. Its function is named like glibc's string functions, but must be checked. */
#include <stdio.h>

__attribute__((noinline)) int stream_sum(const volatile int *values) { return values[0] > 0 ? puts("more") : 0; }

int main(void) {
    volatile int never_set[64];
    stream_sum(never_set);
}
