// `realloc` keeps a byte without a value as it is, even in a word that it shares with the new bytes.
#include <stdlib.h>

volatile int seen;

int main(void) {
    volatile char unset[4];
    char *volatile bytes = malloc(7);
    bytes[6] = unset[1];
    bytes = realloc(bytes, 16);
    if (bytes[6] == 3) // test: violation uninitialized
        seen = 1;
    return 0;
}
