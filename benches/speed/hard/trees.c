/* Builds, walks and frees binary trees. */
#include <stdlib.h>

struct node {
    struct node *left, *right;
};

struct node *build(int depth) {
    struct node *node = malloc(sizeof *node);
    node->left = depth ? build(depth - 1) : NULL;
    node->right = depth ? build(depth - 1) : NULL;
    return node;
}

int count(const struct node *node) { return node ? 1 + count(node->left) + count(node->right) : 0; }

void destroy(struct node *node) {
    if (node->left) {
        destroy(node->left);
        destroy(node->right);
    }
    free(node);
}

int main(void) {
    for (int i = 0; i < 300; i++) {
        struct node *tree = build(13);
        if (count(tree) != (1 << 14) - 1) return 1;
        destroy(tree);
    }
}
