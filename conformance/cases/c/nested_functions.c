/* Nested functions with the rest of the language: arrays of variable length, structures, and jumps outwards. */
#include <assert.h>

struct pair { int a, b; };

static int search(int n, struct pair wanted) {
    __label__ found;
    int grid[n][n], visits = 0;
    auto void visit(int row);
    struct pair at(int row, int column) { return (struct pair){row, grid[row][column] = column * sizeof *grid}; }
    void check(struct pair pair) {
        visits++;
        if (pair.a == wanted.a && pair.b == wanted.b) goto found;
    }
    visit(0);
    return -1;

    void visit(int row) {
        for (int column = 0; column < n; column++) check(at(row, column));
        if (row + 1 < n) visit(row + 1);
    }
found:
    return visits;
}

int main(void) {
    assert(search(3, (struct pair){1, 24}) == 6 && search(2, (struct pair){5, 5}) == -1);
    return 0;
}
