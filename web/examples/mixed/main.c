// The function gcd is in gcd.s, which is linked with this file.
#include <stdio.h>

int gcd(int a, int b);

int main(void) {
    int a, b;
    printf("Two numbers: ");
    if (scanf("%d %d", &a, &b) != 2)
        return 1;
    printf("Their greatest common divisor is %d.\n", gcd(a, b));
    return 0;
}
