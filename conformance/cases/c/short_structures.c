/* A structure may be allocated without its tail, so a later member must not be loaded before the program asks for it. */
// test: flags --check all
#include <assert.h>
#include <stdlib.h>

struct node {
    int first, is_long, count, extra;
};

__attribute__((noinline)) static int sum(const struct node *node, const char *flags, int n) {
    int total = node->is_long;
    for (int i = 0; i < n; i++) {
        if (flags[i] == 1) total += node->first;
        if (flags[i] == 2) total += node->extra;
    }
    return node->is_long ? total + node->count : total;
}

int main(void) {
    struct node *node = malloc(2 * sizeof(int));
    node->first = 5, node->is_long = 0;
    volatile int n = 4;
    assert(sum(node, "\1\0\1\3", n) == 10);
    free(node);
}
