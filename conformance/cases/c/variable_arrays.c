/* Variable-length arrays and `alloca`. The loops would overflow the stack if leaving a block kept its arrays. */
#include <alloca.h>
#include <assert.h>

static int trace(int n, int grid[*][*]);
static int trace(int n, int grid[n][n]) { return n ? sizeof *grid + grid[n - 1][n - 1] : 0; }
static void touch(volatile char *bytes) { *bytes = 1; }

static int outlives_blocks(void) {
    int *kept[3];
    for (int i = 0; i < 3; i++) *(kept[i] = alloca(sizeof(int))) = i;
    return *kept[0] == 0 && *kept[2] == 2;
}

int main(void) {
    int n = 3, grid[n][n];
    typedef char row[n++];
    n = 50;
    row one;
    grid[2][2] = 100;
    assert(sizeof grid == 36 && sizeof one == 3 && trace(3, grid) == 112);

    int (*p)[n / 10] = (void *)grid, calls = 0;
    assert((char *)(p + 1) - (char *)p == 20 && &p[1] - p == 1 && sizeof(int[n]) == 200);
    assert(sizeof *(calls++, p) == 20 && calls == 1);

    int size = 1 << 20, turns = 0;
    for (int i = 0; i < 40; i++) {
        char large[size];
        touch(large);
        if (i % 2) continue;
    }
again:;
    char large[size];
    touch(large);
    if (++turns < 20) goto again;

    assert(outlives_blocks() && grid[2][2] == 100);
    return 0;
}
