/* Conway's Game of Life on a torus, 32 cells at a time, with adders made of bit operations.
 * Stresses a wide expression without branches, whose inputs are carried from trip to trip. */
#include <stdint.h>
#include <stdio.h>

#ifndef SCALE
#define SCALE 1
#endif

enum { WORDS = 8, ROWS = 48, GENERATIONS = 40 };

static volatile uint32_t seed = 8191u;
static uint32_t rng_state;

static uint32_t next_random(void)
{
    rng_state = rng_state * 1664525u + 1013904223u;
    return rng_state >> 16;
}

static uint32_t step(uint32_t *next, const uint32_t *board, int words, int rows, uint32_t *births)
{
    uint32_t hash = 0, born = 0;

    for (int y = 0; y < rows; y++) {
        const uint32_t *up = board + (y ? y - 1 : rows - 1) * words, *row = board + y * words;
        const uint32_t *down = board + (y + 1 < rows ? y + 1 : 0) * words;
        uint32_t up_left = up[words - 1], left = row[words - 1], down_left = down[words - 1];
        uint32_t north = up[0], centre = row[0], south = down[0];

        for (int x = 0; x < words; x++) {
            int beyond = x + 1 < words ? x + 1 : 0;
            uint32_t up_right = up[beyond], right = row[beyond], down_right = down[beyond];
            uint32_t nw = north << 1 | up_left >> 31, ne = north >> 1 | up_right << 31;
            uint32_t w = centre << 1 | left >> 31, e = centre >> 1 | right << 31;
            uint32_t sw = south << 1 | down_left >> 31, se = south >> 1 | down_right << 31;
            uint32_t top_ones = nw ^ north ^ ne, top_twos = (nw & north) | (ne & (nw ^ north));
            uint32_t low_ones = sw ^ south ^ se, low_twos = (sw & south) | (se & (sw ^ south));
            uint32_t mid_ones = w ^ e, mid_twos = w & e;
            uint32_t ones = top_ones ^ low_ones ^ mid_ones;
            uint32_t carry = (top_ones & low_ones) | (mid_ones & (top_ones ^ low_ones));
            uint32_t twos = top_twos ^ low_twos ^ mid_twos ^ carry;
            uint32_t crowded = (top_twos & low_twos) | (mid_twos & carry);
            uint32_t alive = twos & ~crowded & (ones | centre);

            next[y * words + x] = alive;
            born += (alive & ~centre) != 0;
            hash = (hash << 3 | hash >> 29) ^ alive;
            up_left = north, left = centre, down_left = south;
            north = up_right, centre = right, south = down_right;
        }
    }
    *births += born;
    return hash;
}

int main(void)
{
    static uint32_t boards[2][WORDS * ROWS];
    uint32_t hash = 0, births = 0;

    rng_state = seed;
    int words = WORDS - (int)(seed & 1);
    for (int at = 0; at < WORDS * ROWS; at++) {
        boards[0][at] = next_random() << 16;
        boards[0][at] |= next_random();
    }
    for (int generation = 0; generation < GENERATIONS * SCALE; generation++)
        hash = hash * 31 + step(boards[~generation & 1], boards[generation & 1], words, ROWS, &births);
    printf("words with births %u hash %x\n", births, hash);
    return 0;
}
