#include <stdio.h>

void fill(volatile int *values, int count) {
    for (int i = 0; i < count; i++)
        values[i] = i;
}

int main(void) {
    volatile int values[4];
    fill(values, 3);
    if (values[3] > 0) // test: violation uninitialized
        puts("positive");
    return 0;
}
