#include <stdlib.h>

char *volatile text;

int main(void) {
    text = malloc(24);
    free(text + 8); // test: violation heap
    return 0;
}
