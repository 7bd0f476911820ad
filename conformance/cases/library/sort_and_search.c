/* qsort keeps equal elements in order, whatever their size. */
#include <stdio.h>
#include <stdlib.h>

static int by_first_byte(const void *a, const void *b) { return *(const char *)a - *(const char *)b; }

int main(void) {
    static _Alignas(4) char area[300 * 12];
    for (int size = 3; size <= 12; size++) {
        for (int i = 0; i < 300; i++) area[i * size] = rand() % 20 * 2, area[i * size + size - 1] = i / 3;
        qsort(area, 300, size, by_first_byte);
        int misplaced = 0;
        for (char *next = area + size; next < area + 300 * size; next += size)
            misplaced += next[-size] > next[0] || (next[-size] == next[0] && next[-1] > next[size - 1]);
        char *even = bsearch("\10", area, 300, size, by_first_byte);
        printf("%d %d %d %d\n", size, misplaced, *even, bsearch("\11", area, 300, size, by_first_byte) == NULL);
    }
    printf("%d\n", rand());
}
