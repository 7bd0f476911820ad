// Seven values are live in the loop of `weigh`, so with `--regs 4` some of them have to be spilled.
#include <stdio.h>

int cells[1000];

__attribute__((noinline)) int weigh(const int *cell, int count, int scale, int bias) {
    int total = 0, largest = 0;
    for (int i = 0; i < count; i++) {
        int weight = cell[i] * scale + bias;
        if (weight > largest) largest = weight;
        total += weight;
    }
    return total - largest;
}

int main(void) {
    int sum = 0;
    for (int i = 0; i < 1000; i++) cells[i] = i * 37 % 101;
    for (int scale = 1; scale <= 20; scale++) sum += weigh(cells, 50 * scale, scale, sum % 7);
    printf("%d\n", sum);
    return 0;
}
