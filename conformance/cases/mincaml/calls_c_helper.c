#include <stdlib.h>

double weights[] = {1, 2, 4};
void *shelves[100];

double dot(const double *a, const double *b, int count) {
    double sum = 0;
    while (count--) sum += a[count] * b[count];
    return sum;
}

int mixed(int a, double b, int c, int d, double e, int f) { return a + b + c + d + e + f; }

int *numbers(int count) {
    int *first = malloc(count * sizeof *first);
    for (int i = 0; i < count; i++) first[i] = i;
    return first;
}
