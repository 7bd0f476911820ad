/* Allocated memory takes the type of its latest store (C11 6.5p6). A load must see that store, even though an earlier
   one of another type went through the load's own pointer. */
#include <assert.h>
#include <stdlib.h>

#define SEPARATE __attribute__((noipa)) static

SEPARATE float in_a_row(void *block, float *same) {
    int *count = block;
    float *real = block;
    *count = 7;
    *same = 2.0f;
    return *real;
}

SEPARATE int after_a_join(void *block, int *same, int is_first) {
    void **link = block;
    int *count = block;
    if (is_first) {
        *link = same;
        *same = 5;
    } else {
        srand(1);
    }
    return *count;
}

int main(void) {
    void *block = malloc(8);
    assert(in_a_row(block, block) == 2.0f);
    assert(after_a_join(block, block, 1) == 5);
    free(block);
    return 0;
}
