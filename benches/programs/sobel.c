/* Finds the edges of an image, and gathers their moments and directions.
 * Stresses a sliding window: nine values that pass their places on at every step. */
#include <stdint.h>
#include <stdio.h>

#ifndef SCALE
#define SCALE 1
#endif

enum { WIDTH = 96, HEIGHT = 64, FRAMES = 5 };

struct edges {
    uint32_t count, sum_x, sum_y, strongest, upright, level, slanted;
};

static volatile uint32_t seed = 7919u;
static uint32_t rng_state;

static uint32_t next_random(void)
{
    rng_state = rng_state * 1664525u + 1013904223u;
    return rng_state >> 16;
}

static void find_edges(const uint8_t *image, uint8_t *blurred, int width, int height, int limit, struct edges *out)
{
    uint32_t count = 0, sum_x = 0, sum_y = 0, upright = 0, level = 0, slanted = 0;
    int strongest = 0;

    for (int y = 1; y < height - 1; y++) {
        const uint8_t *above = image + (y - 1) * width, *here = above + width, *below = here + width;
        int a = above[0], b = above[1], d = here[0], e = here[1], g = below[0], h = below[1];

        for (int x = 1; x < width - 1; x++) {
            int c = above[x + 1], f = here[x + 1], i = below[x + 1];
            int across = c + 2 * f + i - a - 2 * d - g, down = g + 2 * h + i - a - 2 * b - c;
            int size_across = across < 0 ? -across : across, size_down = down < 0 ? -down : down;

            blurred[y * width + x] = (uint8_t)((a + c + g + i + 2 * (b + d + f + h) + 4 * e) >> 4);
            if (size_across + size_down > limit) {
                count++, sum_x += (uint32_t)x, sum_y += (uint32_t)y;
                if (size_across > 2 * size_down)
                    upright++;
                else if (size_down > 2 * size_across)
                    level++;
                else
                    slanted += (across ^ down) < 0 ? 1 : 2;
                if (size_across + size_down > strongest)
                    strongest = size_across + size_down;
            }
            a = b, b = c, d = e, e = f, g = h, h = i;
        }
    }
    out->count += count, out->sum_x += sum_x, out->sum_y += sum_y, out->strongest += (uint32_t)strongest;
    out->upright += upright, out->level += level, out->slanted += slanted;
}

int main(void)
{
    static uint8_t images[2][WIDTH * HEIGHT];
    static struct edges edges;

    rng_state = seed;
    for (int at = 0; at < WIDTH * HEIGHT; at++)
        images[0][at] = (uint8_t)((at % WIDTH / 12 + at / WIDTH / 9) % 2 * 140 + next_random() % 48);
    for (int frame = 0; frame < FRAMES * SCALE; frame++)
        find_edges(images[frame & 1], images[~frame & 1], WIDTH, HEIGHT - frame % 2, 240 - frame % 5 * 20, &edges);
    printf("edges %u at %u %u, strongest %u\n", edges.count, edges.sum_x, edges.sum_y, edges.strongest);
    printf("upright %u level %u slanted %u\n", edges.upright, edges.level, edges.slanted);
    return 0;
}
