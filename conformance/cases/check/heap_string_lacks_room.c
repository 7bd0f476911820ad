// The store is inside the library, and is shown at the program's call.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

const char *name = "mipskit";

int main(void) {
    char *copy = malloc(strlen(name));
    strcpy(copy, name); // test: violation heap
    return puts(copy) < 0;
}
