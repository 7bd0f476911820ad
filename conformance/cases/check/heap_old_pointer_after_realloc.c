#include <stdlib.h>

void *volatile kept;

int main(void) {
    volatile char *old = malloc(16);
    kept = malloc(16);
    kept = realloc((void *)old, 100000);
    old[0] = 1; // test: violation heap
    return 0;
}
