#include <setjmp.h>
#include <stdio.h>

static jmp_buf escape;

static int descend(int depth) {
    if (depth == 5)
        longjmp(escape, depth);
    return printf("%d ", depth) + descend(depth + 1);
}

int main(void) {
    for (volatile int round = 0; round < 2; round++)
        if (setjmp(escape) == 0)
            descend(3 * round);
    puts("caught");
    return 0;
}
