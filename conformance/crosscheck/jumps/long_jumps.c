/* longjmp past alloca and recursion, gcc's own kinds of non-local jump, and tail calls through a pointer. */
#include <alloca.h>
#include <setjmp.h>
#include <stdio.h>
#include <stdlib.h>

#define KEEP __attribute__((noinline))

static void *builtin_buffer[5];

KEEP static int nest(jmp_buf outer, int depth) {
    jmp_buf own;
    int value = setjmp(own);
    volatile char *room = alloca(8 * depth + 8);
    room[0] = value;
    if (value || depth == 0) longjmp(outer, room[0] + 1);
    return nest(own, depth - 1);
}

KEEP static void leave_by_builtin(void) { __builtin_longjmp(builtin_buffer, 1); }

KEEP static int by_builtin(void) {
    if (__builtin_setjmp(builtin_buffer)) return 1;
    leave_by_builtin();
    return 0;
}

KEEP static int by_goto(int depth) {
    __label__ out;
    KEEP int search(int left) {
        if (left == 0) goto out;
        return search(left - 1) * left;
    }
    return search(depth);
out:
    return depth;
}

/* `tripled` starts just after the call of `abort`, where a longjmp might land. */
KEEP int checked(int value) {
    if (value < 0) abort();
    return value;
}
KEEP int tripled(int value) { return value ? 3 * checked(value) : 0; }
int (*volatile hook)(int) = tripled;
KEEP int relay(int value) { return hook(value); }

int main(void) {
    static int total, depth;
    for (depth = 0; depth < 100; depth++) {
        jmp_buf buffer;
        int value = setjmp(buffer);
        if (!value) nest(buffer, depth);
        total += value + by_builtin() + by_goto(depth) + relay(depth);
    }
    printf("%d\n", total);
}
