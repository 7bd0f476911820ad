/* Builds a tree over points in three dimensions, and sums those near each of many places.
 * Stresses recursion, with arguments and partial results that live across both calls. */
#include <stdint.h>
#include <stdio.h>

#ifndef SCALE
#define SCALE 1
#endif

enum { POINTS = 700, QUERIES = 260, RANGE = 1024 };

struct point {
    int at[3], weight;
};

static struct point points[POINTS];

static volatile uint32_t seed = 5153u;
static uint32_t rng_state;

static uint32_t next_random(void)
{
    rng_state = rng_state * 1664525u + 1013904223u;
    return rng_state >> 16;
}

/* Puts the median along the axis in the middle, and does the same for each half along the next axis. */
static void build(int first, int end, int axis)
{
    int middle = (first + end) / 2;

    for (int low = first, high = end - 1; low < high;) {
        int pivot = points[middle].at[axis], i = low, j = high;
        while (i <= j) {
            while (points[i].at[axis] < pivot)
                i++;
            while (points[j].at[axis] > pivot)
                j--;
            if (i <= j) {
                struct point moved = points[i];
                points[i++] = points[j], points[j--] = moved;
            }
        }
        if (j < middle)
            low = i;
        if (middle < i)
            high = j;
    }
    if (end - first > 1) {
        build(first, middle, (axis + 1) % 3);
        build(middle + 1, end, (axis + 1) % 3);
    }
}

/* The weight of the points within the radius, each counting for less the further away it is. */
static int gather(int first, int end, int axis, int x, int y, int z, int radius, int *nearest)
{
    int total = 0;

    while (first < end) {
        int middle = (first + end) / 2;
        const struct point *point = &points[middle];
        int dx = x - point->at[0], dy = y - point->at[1], dz = z - point->at[2];
        int square = dx * dx + dy * dy + dz * dz, beyond = axis == 0 ? dx : axis == 1 ? dy : dz;

        axis = axis == 2 ? 0 : axis + 1;
        if (beyond <= radius && beyond >= -radius)
            total += gather(beyond < 0 ? middle + 1 : first, beyond < 0 ? end : middle, axis, x, y, z, radius, nearest);
        if (square <= radius * radius) {
            total += point->weight * (radius * radius - square) >> 10;
            if (square < *nearest)
                *nearest = square;
        }
        if (beyond < 0)
            end = middle;
        else
            first = middle + 1;
    }
    return total;
}

int main(void)
{
    uint32_t hash = 0;

    rng_state = seed;
    for (struct point *point = points; point < points + POINTS; point++) {
        for (int axis = 0; axis < 3; axis++)
            point->at[axis] = (int)(next_random() % RANGE);
        point->weight = (int)(next_random() % 100);
    }
    build(0, POINTS, 0);
    for (int query = 0; query < QUERIES * SCALE; query++) {
        int x = (int)(next_random() % RANGE), y = (int)(next_random() % RANGE), z = (int)(next_random() % RANGE);
        int nearest = INT32_MAX, weight = gather(0, POINTS, 0, x, y, z, 120 + query % 100, &nearest);
        hash = hash * 31 + (uint32_t)weight + (uint32_t)nearest;
    }
    printf("hash %x\n", hash);
    return 0;
}
