/* Draws shaded triangles into a depth buffer, by edge functions.
 * Stresses many induction variables, each with a step for the inner loop and another for the outer. */
#include <stdint.h>
#include <stdio.h>

#ifndef SCALE
#define SCALE 1
#endif

enum { SIDE = 64, TRIANGLES = 60 };

struct corner {
    int x, y, depth, red, green;
};

static int depths[SIDE * SIDE];
static uint16_t pixels[SIDE * SIDE];

static volatile uint32_t seed = 3571u;
static uint32_t rng_state;

static uint32_t next_random(void)
{
    rng_state = rng_state * 1664525u + 1013904223u;
    return rng_state >> 16;
}

static int least(int a, int b, int c)
{
    return a < b ? (a < c ? a : c) : (b < c ? b : c);
}

static int draw(const struct corner *a, const struct corner *b, const struct corner *c)
{
    int left = least(a->x, b->x, c->x), right = -least(-a->x, -b->x, -c->x);
    int top = least(a->y, b->y, c->y), bottom = -least(-a->y, -b->y, -c->y);
    int u_x = b->y - c->y, v_x = c->y - a->y, w_x = a->y - b->y;
    int u_y = c->x - b->x, v_y = a->x - c->x, w_y = b->x - a->x;
    int u_row = u_x * (left - b->x) + u_y * (top - b->y), v_row = v_x * (left - c->x) + v_y * (top - c->y);
    int w_row = w_x * (left - a->x) + w_y * (top - a->y), area = u_row + v_row + w_row, drawn = 0;

    if (area <= 0)
        return 0;
    int depth_x = (u_x * a->depth + v_x * b->depth + w_x * c->depth) * 256 / area;
    int red_x = (u_x * a->red + v_x * b->red + w_x * c->red) * 256 / area;
    int green_x = (u_x * a->green + v_x * b->green + w_x * c->green) * 256 / area;

    for (int y = top; y <= bottom; y++, u_row += u_y, v_row += v_y, w_row += w_y) {
        int u = u_row, v = v_row, w = w_row;
        int depth = (u * a->depth + v * b->depth + w * c->depth) / area * 256;
        int red = (u * a->red + v * b->red + w * c->red) / area * 256;
        int green = (u * a->green + v * b->green + w * c->green) / area * 256;

        for (int x = left; x <= right; x++) {
            if ((u | v | w) >= 0 && depth > depths[y * SIDE + x]) {
                depths[y * SIDE + x] = depth;
                pixels[y * SIDE + x] = (uint16_t)((red & 0xff00) | (green >> 8 & 0xff));
                drawn++;
            }
            u += u_x, v += v_x, w += w_x, depth += depth_x, red += red_x, green += green_x;
        }
    }
    return drawn;
}

int main(void)
{
    struct corner corners[3];
    uint32_t hash = 0;
    int drawn = 0;

    rng_state = seed;
    for (int triangle = 0; triangle < TRIANGLES * SCALE; triangle++) {
        for (struct corner *corner = corners; corner < corners + 3; corner++) {
            corner->x = (int)(next_random() % SIDE), corner->y = (int)(next_random() % SIDE);
            corner->depth = (int)(next_random() % 100) + triangle % 60 * 2;
            corner->red = (int)(next_random() % 256), corner->green = (int)(next_random() % 256);
        }
        /* Only the side that faces us is drawn. */
        for (int side = 0; side < 2; side++)
            drawn += draw(&corners[0], &corners[1 + side], &corners[2 - side]);
    }
    for (int at = 0; at < SIDE * SIDE; at++)
        hash = hash * 31 + pixels[at];
    printf("drawn %d hash %x\n", drawn, hash);
    return 0;
}
