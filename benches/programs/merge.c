/* Sorts by merging four runs at a time.
 * Stresses four cursors and four heads, of which each trip changes only one pair. */
#include <stdint.h>
#include <stdio.h>

#ifndef SCALE
#define SCALE 1
#endif

enum { COUNT = 4096, ROUNDS = 2 };

static volatile uint32_t seed = 7717u;
static uint32_t rng_state;

static uint32_t next_random(void)
{
    rng_state = rng_state * 1664525u + 1013904223u;
    return rng_state >> 16;
}

/* Merges the four runs of `length` keys that start at `from`. No key is UINT32_MAX. Returns a hash of its choices. */
static uint32_t merge(uint32_t *to, const uint32_t *from, int length)
{
    const uint32_t *a = from, *b = a + length, *c = b + length, *d = c + length;
    const uint32_t *a_end = b, *b_end = c, *c_end = d, *d_end = d + length;
    uint32_t head_a = *a, head_b = *b, head_c = *c, head_d = *d, choices = 0, repeats = 0, last = 0;

    for (uint32_t *end = to + 4 * length; to < end; to++) {
        uint32_t left = head_a <= head_b ? head_a : head_b, right = head_c <= head_d ? head_c : head_d;

        if (left <= right) {
            *to = left;
            if (left == head_a)
                head_a = ++a < a_end ? *a : UINT32_MAX;
            else
                head_b = ++b < b_end ? *b : UINT32_MAX, choices += 1;
        } else {
            *to = right;
            if (right == head_c)
                head_c = ++c < c_end ? *c : UINT32_MAX, choices += 2;
            else
                head_d = ++d < d_end ? *d : UINT32_MAX, choices += 3;
        }
        choices *= 5, repeats += *to == last, last = *to;
    }
    return choices + repeats;
}

int main(void)
{
    static uint32_t keys[2][COUNT];
    uint32_t hash = 0;
    int disorder = 0;

    rng_state = seed;
    for (int round = 0; round < ROUNDS * SCALE; round++) {
        int side = 0;
        for (int at = 0; at < COUNT; at++)
            keys[0][at] = next_random();
        for (int length = 1; length < COUNT; length *= 4, side ^= 1)
            for (int at = 0; at < COUNT; at += 4 * length)
                hash = hash * 31 + merge(keys[side ^ 1] + at, keys[side] + at, length);
        for (int at = 1; at < COUNT; at++)
            disorder += keys[side][at - 1] > keys[side][at];
    }
    printf("out of order %d hash %x\n", disorder, hash);
    return 0;
}
