/* Casts rays through a grid of cubes, some of them tinted glass, by stepping from face to face.
 * Stresses a loop with three arms, each of which needs its own few values. */
#include <stdint.h>
#include <stdio.h>

#ifndef SCALE
#define SCALE 1
#endif

enum { SIDE = 24, VIEW = 40, FRAMES = 2, UNIT = 1 << 16, GLASS = 1, STONE = 2 };

static uint8_t world[SIDE * SIDE * SIDE];

static volatile uint32_t seed = 6421u;
static uint32_t rng_state;

static uint32_t next_random(void)
{
    rng_state = rng_state * 1664525u + 1013904223u;
    return rng_state >> 16;
}

static uint32_t cast(int x, int y, int z, int toward_x, int toward_y, int toward_z, int side, uint32_t *steps)
{
    int step_x = toward_x < 0 ? -1 : 1, step_y = toward_y < 0 ? -1 : 1, step_z = toward_z < 0 ? -1 : 1;
    int each_x = UNIT / (toward_x * step_x + 1), each_y = UNIT / (toward_y * step_y + 1);
    int each_z = UNIT / (toward_z * step_z + 1);
    int next_x = each_x / 2, next_y = each_y / 2, next_z = each_z / 2, distance;
    int at = (z * side + y) * side + x, stride_y = step_y * side, stride_z = step_z * side * side;
    uint32_t light = 255, tint = 0, face, taken = 0;

    for (;; taken++) {
        if (next_x <= next_y && next_x <= next_z) {
            distance = next_x, next_x += each_x, x += step_x, at += step_x, face = 3;
            if ((unsigned)x >= (unsigned)side)
                break;
        } else if (next_y <= next_z) {
            distance = next_y, next_y += each_y, y += step_y, at += stride_y, face = 4;
            if ((unsigned)y >= (unsigned)side)
                break;
        } else {
            distance = next_z, next_z += each_z, z += step_z, at += stride_z, face = 2;
            if ((unsigned)z >= (unsigned)side)
                break;
        }
        if (world[at] == STONE)
            break;
        if (world[at] == GLASS)
            tint += light * face >> 4, light -= light >> 2;
    }
    *steps += taken;
    return tint + light * face * 64 / (64 + ((uint32_t)distance >> 8));
}

int main(void)
{
    uint32_t hash = 0, steps = 0;

    rng_state = seed;
    int side = SIDE - (int)(seed & 1);
    for (int cube = 0; cube < 700; cube++)
        world[next_random() % sizeof world] = cube % 4 ? GLASS : STONE;
    for (int frame = 0; frame < FRAMES * SCALE; frame++)
        for (int row = 0; row < VIEW; row++)
            for (int column = 0; column < VIEW; column++)
                hash = hash * 31 + cast(8 + frame % 7, 11, 1, 2 * column - VIEW, 2 * row - VIEW, 50, side, &steps);
    printf("steps %u hash %x\n", steps, hash);
    return 0;
}
