#include <stdlib.h>

void *volatile block;

int main(void) {
    block = malloc(24);
    free(block);
    free(block); // test: violation heap
    return 0;
}
