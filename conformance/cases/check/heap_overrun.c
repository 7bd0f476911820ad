#include <stdlib.h>

int main(void) {
    volatile int *squares = malloc(10 * sizeof *squares);
    for (int i = 0; i <= 10; i++)
        squares[i] = i * i; // test: violation heap
    return 0;
}
