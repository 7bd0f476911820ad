/* Does nothing but allocate and free small blocks. */
#include <stdlib.h>

int main(void) {
    for (unsigned i = 0; i < 10000000; i++) {
        int *volatile block = malloc(8 + i % 56);
        *block = i;
        free(block);
    }
}
