#include <stdlib.h>

struct node { int value; struct node *volatile next; };

int main(void) {
    struct node *list = calloc(1, sizeof *list);
    list->next = calloc(1, sizeof *list);
    for (struct node *node = list; node; node = node->next) // test: violation heap
        free(node);
    return 0;
}
