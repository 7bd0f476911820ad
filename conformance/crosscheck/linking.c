/* Each kind of symbol and reference that a compiler leaves to the linker. */
#include <stdio.h>

int tentative;
static short small = 3;
static const char *const words[] = {"zero", "one", "two"};
static int large[20000] = {[19999] = 7};
int *volatile far_end = &large[19999];
_Thread_local int per_thread = 5, zeroed_per_thread;
extern int absent __attribute__((weak));
__attribute__((weak)) int replaceable(void) { return 11; }
int other_name(void) __attribute__((alias("replaceable")));

__attribute__((constructor(200))) static void second(void) { tentative *= 10; }
__attribute__((constructor(101))) static void first(void) { tentative = 4; }
__attribute__((destructor)) static void last(void) { puts("end"); }

__attribute__((noinline)) int choose(int n) {
    switch (n) {
    case 0: return small++;
    case 1: return per_thread += ++zeroed_per_thread;
    case 2: return *far_end;
    case 3: return &absent == 0;
    case 4: return other_name();
    case 5: return tentative * 1.5;
    default: return words[n - 6][0];
    }
}

int main(void) {
    for (int n = 0; n < 9; n++)
        printf("%d ", choose(n));
    return 0;
}
