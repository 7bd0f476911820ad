/* Chains of comparisons become switches, and switches become bit masks. Each must agree with a search of a list. */
#include <assert.h>
#include <limits.h>

#define APART __attribute__((noinline))

APART static int is_listed(int value, const int *list, int count) {
    while (count--)
        if (list[count] == value) return 1;
    return 0;
}

APART static int kind(int c) {
    if (c == ' ' || c == '\t' || c == '\n' || c == '\r' || c == 1) return 1;
    if (c == 2 || c == 4 || c == 20 || (c >= 24 && c <= 26)) return 2;
    if (c == -3 || c == INT_MAX || c == INT_MIN || c == ' ') return 3;
    return 0;
}

static void check(int c) {
    static const int first[] = {' ', '\t', '\n', '\r', 1}, second[] = {2, 4, 20, 24, 25, 26};
    static const int third[] = {-3, INT_MAX, INT_MIN};
    assert(kind(c) == is_listed(c, first, 5) + 2 * is_listed(c, second, 6) + 3 * is_listed(c, third, 3));
}

int main(void) {
    for (int c = -70; c < 140; c++) check(c), check(INT_MAX - (c + 70)), check(INT_MIN + (c + 70));
}
