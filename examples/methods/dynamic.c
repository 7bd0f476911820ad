// `digits` uses whichever `base` was bound last by a function that is still running, under many bindings of `depth`.
#include <stdio.h>

_Dynamic int base = 10;
_Dynamic int depth;

int digits(int n) { return n < base ? 1 : 1 + digits(n / base); }

int descend(int levels) {
    _Dynamic int depth = depth + 1;
    return levels == 0 ? 0 : digits(1000 * depth) + descend(levels - 1);
}

int in_binary(int levels) {
    _Dynamic int base = 2;
    return descend(levels);
}

int main(void) {
    printf("%d %d\n", descend(50), in_binary(50));
    return 0;
}
