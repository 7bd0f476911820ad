/* Loops whose limits, once scaled to addresses or moved by a step, wrap round. */
#include <limits.h>
#include <stdio.h>

static volatile int huge = (1 << 30) + 2, largest = INT_MAX, zero = 0;
static int values[8] = {3, 1, 4, 1, 5, 9, 2, 6};

static int sum_until(const int *a, int limit, int stop)
{
    int sum = 0;
    for (int i = 0; i < limit; i++) {
        if (a[i] == stop)
            break;
        sum += a[i];
    }
    return sum;
}

static int count_past_the_end(unsigned first, unsigned last)
{
    int count = 0;
    for (unsigned u = first; u <= last; u++)
        if (++count * values[u & 7] > 40)
            break;
    return count;
}

static int at_least_once(int i, int limit)
{
    int sum = 0;
    do
        sum += values[i];
    while (++i < limit);
    return sum;
}

int main(void)
{
    printf("%d %d\n", sum_until(values, huge, 9), sum_until(values, largest, 2));
    printf("%d\n", count_past_the_end(UINT_MAX - 1 + zero, UINT_MAX + zero));
    printf("%d %d\n", at_least_once(5, zero), at_least_once(5, zero + 8));
    return 0;
}
