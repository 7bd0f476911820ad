/* A fluid on a grid, by the lattice Boltzmann method with nine velocities.
 * Stresses both classes at once: a dozen doubles, and a pointer for each velocity. */
#include <stdint.h>
#include <stdio.h>

#ifndef SCALE
#define SCALE 1
#endif

enum { WIDTH = 24, HEIGHT = 18, CELLS = WIDTH * HEIGHT, STEPS = 24 };

static double grids[2][9][CELLS];
static uint8_t is_wall[CELLS];

static volatile uint32_t seed = 4447u;
static uint32_t rng_state;

static uint32_t next_random(void)
{
    rng_state = rng_state * 1664525u + 1013904223u;
    return rng_state >> 16;
}

/* Each cell takes in what flows towards it, and relaxes towards its equilibrium. Returns the kinetic energy. */
static double flow(double *const to[9], double *const from[9], int width, int height, double rate)
{
    double *rest = to[0], *east = to[1], *west = to[2], *north = to[3], *south = to[4];
    double *north_east = to[5], *south_west = to[6], *north_west = to[7], *south_east = to[8];
    double energy = 0;

    for (int y = 1; y < height - 1; y++) {
        for (int at = y * width + 1; at < (y + 1) * width - 1; at++) {
            double c = from[0][at], e = from[1][at - 1], w = from[2][at + 1];
            double n = from[3][at + width], s = from[4][at - width];
            double ne = from[5][at + width - 1], sw = from[6][at - width + 1];
            double nw = from[7][at + width + 1], se = from[8][at - width - 1];

            if (is_wall[at]) {
                rest[at] = c, east[at] = w, west[at] = e, north[at] = s, south[at] = n;
                north_east[at] = sw, south_west[at] = ne, north_west[at] = se, south_east[at] = nw;
                continue;
            }
            double mass = c + e + w + n + s + ne + sw + nw + se;
            double u = e + ne + se - w - nw - sw, v = n + ne + nw - s - se - sw;
            double base = mass - 1.5 * (u * u + v * v), keep = 1 - rate, side = rate * (1.0 / 9), corner = side * 0.25;
            double rising = u + v, falling = u - v;

            rest[at] = keep * c + 4 * side * base;
            east[at] = keep * e + side * (base + u * (4.5 * u + 3));
            west[at] = keep * w + side * (base + u * (4.5 * u - 3));
            north[at] = keep * n + side * (base + v * (4.5 * v + 3));
            south[at] = keep * s + side * (base + v * (4.5 * v - 3));
            north_east[at] = keep * ne + corner * (base + rising * (4.5 * rising + 3));
            south_west[at] = keep * sw + corner * (base + rising * (4.5 * rising - 3));
            south_east[at] = keep * se + corner * (base + falling * (4.5 * falling + 3));
            north_west[at] = keep * nw + corner * (base + falling * (4.5 * falling - 3));
            energy += u * u + v * v;
        }
    }
    return energy;
}

int main(void)
{
    static const double at_rest[9] = { 16, 5, 3, 4, 4, 1, 1, 1, 1 };
    static double *planes[2][9];
    double energy = 0;

    rng_state = seed;
    for (int at = 0; at < CELLS; at++) {
        is_wall[at] = next_random() % 12 == 0;
        for (int plane = 0; plane < 18; plane++)
            grids[plane / 9][plane % 9][at] = at_rest[plane % 9] * (1.0 / 36);
    }
    for (int plane = 0; plane < 18; plane++)
        planes[plane / 9][plane % 9] = grids[plane / 9][plane % 9];
    for (int step = 0; step < STEPS * SCALE; step++)
        energy += flow(planes[~step & 1], planes[step & 1], WIDTH, HEIGHT, 1.2 + 0.1 * (step % 3));
    printf("energy %.4f\n", energy);
    return 0;
}
