/* Grows a buffer by one byte at a time. */
#include <stdlib.h>

int main(void) {
    for (int i = 0; i < 2000; i++) {
        char *buffer = NULL;
        for (int size = 1; size < 3000; size++) {
            buffer = realloc(buffer, size);
            buffer[size - 1] = size;
        }
        free(buffer);
    }
}
