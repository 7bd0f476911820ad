/* A function sets up its record and saves registers only on the paths that need them, and a caller may get a copy of
   just its usual path. Every path must still find its variables, and give back its caller's registers. */
#include <assert.h>
#include <setjmp.h>

#define APART __attribute__((noinline))
#define RARELY(condition) __builtin_expect(condition, 0)

static jmp_buf escape;
static volatile int calls;

APART static int note(int value) { return calls++, value; }
APART static void give_up(int code) { longjmp(escape, code); }

/* The pointer still leads into the record after the two paths have met. */
APART static int first_of(const int *values, int is_missing) {
    int fallback[2];
    if (RARELY(is_missing)) {
        fallback[0] = 7, fallback[1] = is_missing;
        values = fallback + (is_missing & 1);
    }
    return *values;
}

/* Two rare paths each need saved registers, and the usual path between them needs none. */
APART static int twice_rare(int a, int b) {
    if (RARELY(a > 5)) a = note(a) + note(b) * a;
    b += a;
    if (RARELY(b & 1)) b = note(b) * 3 + note(a) + b;
    if (b > 200) give_up(b);
    return a + b;
}

struct stack {
    unsigned used, size;
    int items[8], total;
};

int push(struct stack *stack, int item) {
    if (stack->used < stack->size) return stack->items[stack->used++] = item;
    while (stack->used > 0) {
        int last = stack->items[--stack->used];
        stack->total += note(last) + note(last >> 1) + note(last >> 2) + note(last >> 3) + note(last >> 4);
        stack->total -= note(last >> 1) + note(last >> 2) + note(last >> 3) + note(last >> 4);
    }
    stack->total += item;
    return -item;
}

int main(void) {
    int five = note(5), sum = 0;
    assert(first_of(&five, note(0)) == 5 && first_of(&five, note(2)) == 7 && first_of(&five, note(3)) == 3);
    for (int a = 0; a < 8; a++) sum += twice_rare(a, note(2)) * five;
    assert(sum == 1340);

    struct stack stack = {.size = note(3)};
    for (int i = 1; i <= 10; i++) sum += push(&stack, i) + push(&stack, 100 * i);
    assert(stack.used == 0 && stack.total == 5555 && sum == 895);

    if (setjmp(escape) == 0) return twice_rare(note(99), note(3));
}
