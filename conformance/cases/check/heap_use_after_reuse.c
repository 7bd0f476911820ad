#include <stdlib.h>

int *volatile last;

/* The allocator would hand the block out again at once, if the check did not have it held back. */
int main(void) {
    int *volatile old = malloc(sizeof *old);
    free(old);
    for (int i = 0; i < 1000; i++) free(last = malloc(sizeof *last));
    last = malloc(sizeof *last);
    return *old; // test: violation heap
}
