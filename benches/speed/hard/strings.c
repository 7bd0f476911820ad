/* Copies and searches short strings in buffers that are mostly undefined. */
#include <stdlib.h>
#include <string.h>

volatile int total;

int main(void) {
    char text[200], copy[200], *block = malloc(37);
    for (unsigned i = 0; i < 1000000; i++) {
        int length = i % 36;
        for (int place = 0; place < length; place++) text[place] = 'a' + place;
        text[length] = 0;
        strcpy(copy, text);
        strcpy(block, copy);
        total += strlen(block) + strcmp(text, copy) + (strchr(text, 'k') != NULL);
        memcpy(copy + 1, text, 100);
    }
}
