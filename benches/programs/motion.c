/* Finds how each block of a video frame has moved, by trying every nearby place.
 * Stresses six nested loops, in which the outer values must step aside for the inner ones. */
#include <stdint.h>
#include <stdio.h>

#ifndef SCALE
#define SCALE 1
#endif

enum { WIDTH = 64, HEIGHT = 48, BLOCK = 8, REACH = 3, FRAMES = 3 };

static volatile uint32_t seed = 2089u;
static uint32_t rng_state;

static uint32_t next_random(void)
{
    rng_state = rng_state * 1664525u + 1013904223u;
    return rng_state >> 16;
}

static uint32_t search(const uint8_t *frame, const uint8_t *earlier, int width, int height, int block, int penalty)
{
    uint32_t hash = 0;
    int guess_x = 0, guess_y = 0;

    for (int top = REACH; top + block + REACH <= height; top += block) {
        for (int left = REACH; left + block + REACH <= width; left += block) {
            int best = INT32_MAX, best_x = 0, best_y = 0, best_worst = 0;

            for (int move_y = -REACH; move_y <= REACH; move_y++) {
                for (int move_x = -REACH; move_x <= REACH; move_x++) {
                    const uint8_t *now = frame + top * width + left;
                    const uint8_t *then = earlier + (top + move_y) * width + left + move_x;
                    int off_x = move_x - guess_x, off_y = move_y - guess_y;
                    int cost = penalty * (off_x * off_x + off_y * off_y), drift = 0, worst = 0;

                    for (int y = 0; y < block && cost < best; y++, now += width, then += width) {
                        for (int x = 0; x < block; x += 2) {
                            int first = now[x] - then[x], second = now[x + 1] - then[x + 1];
                            int size = (first < 0 ? -first : first) + (second < 0 ? -second : second);
                            cost += size, drift += first + second;
                            if (size > worst)
                                worst = size;
                        }
                    }
                    cost += (drift < 0 ? -drift : drift) >> 2;
                    if (cost < best)
                        best = cost, best_x = move_x, best_y = move_y, best_worst = worst;
                }
            }
            guess_x = best_x, guess_y = best_y;
            hash = hash * 31 + (uint32_t)(best + best_worst + 16 * best_x + 256 * best_y);
        }
    }
    return hash;
}

int main(void)
{
    static uint8_t frames[2][WIDTH * HEIGHT];
    uint32_t hash = 0;

    rng_state = seed;
    for (int at = 1; at < WIDTH * HEIGHT; at++)
        frames[0][at] = (uint8_t)((frames[0][at - 1] * 3u + next_random() % 256) / 4);
    for (int frame = 0; frame < FRAMES * SCALE; frame++) {
        uint8_t *earlier = frames[frame & 1], *now = frames[~frame & 1];
        for (int at = 0; at < WIDTH * HEIGHT; at++)
            now[at] = (uint8_t)(earlier[(at + WIDTH + frame % 3) % (WIDTH * HEIGHT)] ^ next_random() % 8);
        hash = hash * 33 + search(now, earlier, WIDTH, HEIGHT, BLOCK - frame % 2 * 2, 2 + frame % 4);
    }
    printf("hash %x\n", hash);
    return 0;
}
