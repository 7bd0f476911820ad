/* Functions that unseen code enters again cannot have one fixed record. */
// test: flags --frames static
// test: with static_frames_reentered_other.s
#include <assert.h>
#include <stdlib.h>

int sum_below(int n);

int sum_to(int n) {
    volatile int own = n;
    return n ? sum_below(n) + own : 0;
}

static int depth;

static int compare(const void *first, const void *second) {
    volatile int own = depth++;
    int pair[] = {2, 1};
    if (own == 0) qsort(pair, 2, sizeof(int), compare);
    assert(own == --depth);
    return *(const int *)first - *(const int *)second;
}

int main(void) {
    assert(sum_to(6) == 21);
    int pair[] = {2, 1};
    qsort(pair, 2, sizeof(int), compare);
    assert(pair[0] == 1);
}
