/* Pointers, arrays and the declarators that build them. */
#include <assert.h>
#include <stddef.h>

static int twice(int n) { return 2 * n; }
static int negate(int n) { return -n; }
static int (*pick(int which))(int) { return which ? twice : &negate; }
static int (*const table[])(int) = {twice, negate};
static int corner(int rows, int grid[static 1][3]) { return grid[rows - 1][2]; }
static int apply(int function(int), int n) { return (***function)(n); }

typedef int T;

int main(void) {
    int grid[2][3] = {{1, 2, 3}, {4, 5, 6}}, (*row)[3] = grid, *cells[2] = {grid[0], grid[1]};
    assert(sizeof grid == 24 && sizeof *row == 12 && sizeof cells == 8 && sizeof(0, grid) == 4);
    assert(row[1][2] == 6 && 1 [cells][0] == 4 && *(*(grid + 1) + 1) == 5 && corner(2, grid) == 6);
    assert(&row[2] - row == 2 && row - &row[2] == -2 && (char *)(&grid + 1) - (char *)grid == 24);

    int *p = grid[0];
    assert(*p++ == 1 && *++p == 3 && (*p)++ == 3 && *p-- == 4 && p[-1] == 1 && (p -= 1LL) == &**grid);
    assert(p < p + 1 && p != NULL && !(p == 1 - 1) && (void *)p == grid && &*(int *)0 == 0);

    assert(pick(1)(4) == 8 && table[1](4) == -4 && apply(twice, 5) == 10 && pick(0) == table[1]);
    assert(sizeof *(1 ? p : NULL) == sizeof(int) && _Generic(1 ? p : (const void *)p, const void *: 1));

    {
        T T = 3, size = sizeof(T);
        assert(T * size == 12);
    }
    T again = 1;
    return again - 1;
}
