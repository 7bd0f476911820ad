/* Accesses that look apart to a careless optimiser, and are not. */
#include <assert.h>
#include <stdlib.h>

char input[16], text[16], *cursor = input + 3;

/* The distance between two pointers into `input` leads into another object. */
__attribute__((noinline)) int store_at_distance(char *out, int a, int b) {
    text[4] = 1;
    out[input + 7 - cursor] = a / b;
    return text[4] + 1;
}

__attribute__((noinline)) char *digits(char *end, unsigned n) {
    do *--end = '0' + n % 10;
    while (n /= 10);
    return end;
}

__attribute__((noinline)) char after_digits(char *out, unsigned n) {
    char room[16], *first = digits(room + sizeof room, n);
    text[3] = '?';
    out[room + sizeof room - first] = '!';
    return text[3];
}

/* Allocated memory has the type of its latest store. */
__attribute__((noinline)) void store_both(int *whole, float *real, int count) {
    for (int i = 0; i < count; i++) *whole = i, *real = 2;
}

/* A pointer that is made from a `restrict` one may still reach its object, by any route. */
int *kept;
__attribute__((noinline)) int *after(int *pointer) { return pointer + 1; }
__attribute__((noinline)) void bump_kept(void) { ++*kept; }

__attribute__((noinline)) int through_copies(int *restrict own, int *restrict other, int chooses_own) {
    int *chosen = chooses_own ? own : other;
    own[0] = own[1] = 1;
    *chosen += 10;
    *after(own) += 100;
    kept = own;
    bump_kept();
    return own[0] + own[1];
}

int main(void) {
    int pair[2], single = 0;
    assert(through_copies(pair, &single, 1) == 113);
    assert(store_at_distance(text, 84, 2) == 43);
    assert(after_digits(text, 123) == '!');
    void *block = malloc(4);
    store_both(block, block, 5);
    assert(*(float *)block == 2);
}
