#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct record { char tag; unsigned ready : 1, level : 3; double weight; char name[7]; };

static struct record heavier(struct record record) {
    record.weight *= 2;
    return record;
}

int main(void) {
    struct record first, *copy = malloc(sizeof *copy);
    first.tag = 'a';
    first.level = 5;
    first.weight = 1.5;
    strcpy(first.name, "ab");
    struct record second = heavier(first);
    memcpy(copy, &second, sizeof second);
    printf("%c %d %g %s %zu\n", copy->tag, copy->level, copy->weight, copy->name, strlen(copy->name));
    free(copy);
    return 0;
}
