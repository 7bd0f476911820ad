/* A program's malloc serves the library too, and its getline need not look like POSIX's. */
#include <stdio.h>
#include <string.h>

static double arena[64];
static size_t used;

void *malloc(size_t size) {
    used += (size + 7) / 8;
    return arena + used - (size + 7) / 8;
}

int getline(char line[], int limit) { return snprintf(line, limit, "own"); }

int main(void) {
    char line[8];
    getline(line, sizeof line);
    char *copy = strdup(line);
    printf("%s %d\n", copy, copy == (char *)arena);
}
