/* Freed blocks are merged and used again, so 200 MB pass through 8 MiB. */
/* test: flags --max-memory 8388608 */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

int main(void) {
    static char *blocks[500];
    for (int size = 8; size < 8000; size += 80) {
        for (int i = 0; i < 500; i++) *(blocks[i] = malloc(size)) = 1;
        for (int i = 0; i < 500; i++) free(blocks[i * 7 % 500]);
    }
    int *numbers = NULL, sum = 0;
    for (int i = 0; i < 1000; i++) (numbers = realloc(numbers, (i + 1) * sizeof *numbers))[i] = i;
    for (int i = 0; i < 1000; i++) sum += numbers[i];
    volatile size_t huge = 1 << 20;
    printf("%d %d %d", sum, ((int *)calloc(100, sizeof(int)))[99], calloc(huge, huge) == NULL);
    printf(" %d\n", (int)((uintptr_t)aligned_alloc(256, 256) % 256));
}
