/* Multiplies quantised matrices, three rows by three columns at a time.
 * Stresses a deep nest of loops whose innermost has nine sums, each used once on every trip. */
#include <stdint.h>
#include <stdio.h>

#ifndef SCALE
#define SCALE 1
#endif

enum { SIZE = 36, LAYERS = 7 };

static volatile uint32_t seed = 1543u;
static uint32_t rng_state;

static uint32_t next_random(void)
{
    rng_state = rng_state * 1664525u + 1013904223u;
    return rng_state >> 16;
}

static int8_t narrow(int sum, int bias, int shift)
{
    int value = (sum + bias) >> shift;
    return (int8_t)(value > 127 ? 127 : value < -128 ? -128 : value);
}

/* The size is a multiple of three. */
static void multiply(int8_t *out, const int8_t *left, const int8_t *right, const int *bias, int size, int shift)
{
    for (int row = 0; row < size; row += 3) {
        for (int column = 0; column < size; column += 3) {
            const int8_t *top = left + row * size, *middle = top + size, *bottom = middle + size;
            const int8_t *across = right + column;
            int s00 = 0, s01 = 0, s02 = 0, s10 = 0, s11 = 0, s12 = 0, s20 = 0, s21 = 0, s22 = 0;

            for (int k = 0; k < size; k++, across += size) {
                int x = across[0], y = across[1], z = across[2];
                s00 += top[k] * x, s01 += top[k] * y, s02 += top[k] * z;
                s10 += middle[k] * x, s11 += middle[k] * y, s12 += middle[k] * z;
                s20 += bottom[k] * x, s21 += bottom[k] * y, s22 += bottom[k] * z;
            }
            int sums[3][3] = { { s00, s01, s02 }, { s10, s11, s12 }, { s20, s21, s22 } };
            for (int i = 0; i < 3; i++)
                for (int j = 0; j < 3; j++)
                    out[(row + i) * size + column + j] = narrow(sums[i][j], bias[column + j], shift);
        }
    }
}

int main(void)
{
    static int8_t signals[2][SIZE * SIZE], weights[SIZE * SIZE];
    static int bias[SIZE];
    uint32_t hash = 0;

    rng_state = seed;
    for (int at = 0; at < SIZE * SIZE; at++) {
        signals[0][at] = (int8_t)((int)(next_random() % 200) - 100);
        weights[at] = (int8_t)((int)(next_random() % 90) - 45);
        bias[at % SIZE] = (int)(next_random() % 2000) - 1000;
    }
    for (int layer = 0; layer < LAYERS * SCALE; layer++) {
        multiply(signals[~layer & 1], signals[layer & 1], weights, bias, SIZE - layer % 2 * 3, 7 + layer % 2);
        for (int at = 0; at < SIZE * SIZE; at += 5)
            hash = hash * 33 + (uint8_t)signals[~layer & 1][at];
    }
    printf("hash %x\n", hash);
    return 0;
}
