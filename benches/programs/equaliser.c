/* Passes sound through three second-order filters in fixed point, and a limiter.
 * Stresses coefficients, which never need a store, against delays, which change on every trip. */
#include <stdint.h>
#include <stdio.h>

#ifndef SCALE
#define SCALE 1
#endif

enum { SAMPLES = 2500, BLOCKS = 8, SHIFT = 12, CEILING = 9000 };

struct section {
    int b0, b1, b2, a1, a2;
    int near, far;
};

static volatile uint32_t seed = 3331u;
static uint32_t rng_state;

static uint32_t next_random(void)
{
    rng_state = rng_state * 1664525u + 1013904223u;
    return rng_state >> 16;
}

static inline int filter(struct section *section, int in)
{
    int out = (section->b0 * in + section->near) >> SHIFT;
    section->near = section->b1 * in - section->a1 * out + section->far;
    section->far = section->b2 * in - section->a2 * out;
    return out;
}

static int equalise(int16_t *out, const int16_t *in, int count, struct section bands[3])
{
    struct section bass = bands[0], middle = bands[1], treble = bands[2];
    int gain = 256, limited = 0;

    for (int at = 0; at < count; at++) {
        int sample = filter(&treble, filter(&middle, filter(&bass, in[at]))) * gain >> 8;
        if (sample > CEILING || sample < -CEILING) {
            sample = sample < 0 ? -CEILING : CEILING;
            gain -= gain >> 3, limited++;
        } else if (gain < 256 && at % 16 == 0) {
            gain++;
        }
        out[at] = (int16_t)sample;
    }
    bands[0] = bass, bands[1] = middle, bands[2] = treble;
    return limited;
}

int main(void)
{
    static struct section bands[3] = {
        { 4200, -7300, 3250, -7330, 3330, 0, 0 },
        { 4600, -4100, 1500, -4100, 2000, 0, 0 },
        { 4400, 900, 600, 1000, 800, 0, 0 },
    };
    static int16_t in[SAMPLES], out[SAMPLES];
    uint32_t hash = 0;
    int limited = 0;

    rng_state = seed;
    for (int at = 0; at < SAMPLES; at++)
        in[at] = (int16_t)((at % 50 - 25) * 220 + (int)(next_random() % 5000) - 2500);
    for (int block = 0; block < BLOCKS * SCALE; block++) {
        bands[block % 3].b0 += block % 2 ? -25 : 25;
        limited += equalise(out, in, SAMPLES - block % 4, bands);
        for (int at = 0; at < SAMPLES; at += 10)
            hash = hash * 33 + (uint16_t)out[at];
    }
    printf("limited %d hash %x\n", limited, hash);
    return 0;
}
