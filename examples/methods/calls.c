// Small functions with many arguments, and values that outlive the calls: what a convention is chosen for.
#include <stdio.h>

__attribute__((noinline)) int clamp(int value, int low, int high) {
    return value < low ? low : value > high ? high : value;
}

__attribute__((noinline)) int blend(int a, int b, int c, int d, int e, int f) {
    return clamp(a * b, c, d) + clamp(e - f, -c, d) + a;
}

int main(void) {
    int sum = 0, last = 0;
    for (int i = 0; i < 2000; i++) {
        last = blend(i, 3, 10, 900, last, sum % 7);
        sum += last;
    }
    printf("%d\n", sum);
    return 0;
}
