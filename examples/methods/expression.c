// Arithmetic in a loop: where the operands wait is all that the back ends differ in.
#include <stdio.h>

int polynomial(int x) { return (x + 7) * (x - 5) + (x * 3 - 1) * (x + 2); }

int main(void) {
    int sum = 0;
    for (int x = 0; x < 1000; x++) sum += polynomial(x) % 1000;
    printf("%d\n", sum);
    return 0;
}
