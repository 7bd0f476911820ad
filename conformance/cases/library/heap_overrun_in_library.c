/* The library's own store past a block is reported at the program's call. */
#include <stdlib.h>
#include <string.h>

int main(int count, char **arguments) {
    char *copy = malloc(strlen(arguments[count - 1]));
    strcpy(copy, arguments[count - 1]); /* test: violation heap */
    return copy[0];
}
