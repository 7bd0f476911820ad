// test: flags --max-memory 4M
#include <stdlib.h>

char *volatile block;

/* Blocks that are held back are handed out again in the end, so a program needs little more memory for them. */
int main(void) {
    for (int i = 0; i < 20000; i++) {
        if (!(block = malloc(i % 100 ? 24 + i % 700 : 1 << 20))) return 1;
        block[0] = 1;
        free(block);
    }
    return 0;
}
