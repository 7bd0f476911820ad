/* Allocated memory takes the type of its latest store (C11 6.5p6). A store of the value that a block held earlier must
   stay if a store of another type may have come between. */
#include <assert.h>
#include <stdlib.h>

#define SEPARATE __attribute__((noipa)) static

SEPARATE void in_a_row(int *count, float *scratch) {
    int saved = *count;
    *scratch = 2.0f;
    *count = saved;
}

SEPARATE void on_one_path(int *count, short *scratch, int is_needed) {
    *count = 12;
    if (is_needed) *scratch = 99;
    *count = 12;
}

SEPARATE void round_a_loop(int *count, float *scratch, int length) {
    int saved = *count;
    for (int index = 0; index < length; index++) scratch[index] = 2.0f;
    *count = saved;
}

SEPARATE void scribble(float *scratch) { *scratch = 2.0f; }

SEPARATE void round_a_call(int *count, float *scratch) {
    int saved = *count;
    scribble(scratch);
    *count = saved;
}

struct pair { int first, second; };

SEPARATE void as_another_member(struct pair *low, struct pair *high) {
    int saved = low->second;
    high->first = 99;
    low->second = saved;
}

int main(void) {
    int *block = malloc(4 * sizeof(int));
    void *same = block;
    block[0] = block[1] = 12;
    in_a_row(same, same);
    assert(block[0] == 12);
    on_one_path(same, same, 1);
    assert(block[0] == 12);
    round_a_loop(same, same, 1);
    assert(block[0] == 12);
    round_a_call(same, same);
    assert(block[0] == 12);
    as_another_member(same, (void *)(block + 1));
    assert(block[1] == 12);
    free(block);
}
