/* Encodes stereo sound as four-bit differences, with a step and a predictor that adapt in each channel.
 * Stresses two independent sets of state in one loop full of short branches. */
#include <stdint.h>
#include <stdio.h>

#ifndef SCALE
#define SCALE 1
#endif

enum { FRAMES = 2000, BLOCKS = 6 };

struct channel {
    int last, before, step, weight;
};

static const int growth[8] = { 230, 230, 230, 240, 307, 409, 512, 614 };

static volatile uint32_t seed = 5381u;
static uint32_t rng_state;

static uint32_t next_random(void)
{
    rng_state = rng_state * 1664525u + 1013904223u;
    return rng_state >> 16;
}

static inline int quantise(struct channel *channel, int sample, uint32_t *noise)
{
    int trend = channel->last - channel->before, guess = channel->last + (trend * channel->weight >> 8);
    int error = sample - guess, size = error < 0 ? -error : error, step = channel->step, level = 0, rebuilt = step >> 3;

    if (size >= step)
        level = 4, size -= step, rebuilt += step;
    if (size >= step >> 1)
        level |= 2, size -= step >> 1, rebuilt += step >> 1;
    if (size >= step >> 2)
        level |= 1, size -= step >> 2, rebuilt += step >> 2;
    guess += error < 0 ? -rebuilt : rebuilt;
    channel->before = channel->last;
    channel->last = guess > 32767 ? 32767 : guess < -32768 ? -32768 : guess;
    step = step * growth[level] >> 8;
    channel->step = step < 16 ? 16 : step > 20000 ? 20000 : step;
    channel->weight += (error ^ trend) >= 0 ? channel->weight < 240 : -(channel->weight > 0);
    *noise += (uint32_t)size;
    return level | (error < 0) << 3;
}

static uint32_t encode(uint8_t *out, const int16_t *sound, int frames, struct channel state[2])
{
    struct channel middle = state[0], side = state[1];
    uint32_t noise = 0;

    for (int frame = 0; frame < frames; frame++) {
        int left = sound[2 * frame], right = sound[2 * frame + 1];
        int high = quantise(&middle, (left + right) >> 1, &noise);
        out[frame] = (uint8_t)(high << 4 | quantise(&side, (left - right) >> 1, &noise));
    }
    state[0] = middle, state[1] = side;
    return noise;
}

int main(void)
{
    static int16_t sound[2 * FRAMES];
    static uint8_t codes[FRAMES];
    static struct channel state[2] = { { 0, 0, 16, 128 }, { 0, 0, 16, 128 } };
    uint32_t noise = 0, hash = 0;
    int wave = 9000, slope = 0;

    rng_state = seed;
    for (int at = 0; at < 2 * FRAMES; at++) {
        slope -= wave / 200, wave += slope;
        sound[at] = (int16_t)(wave / (1 + at % 2) + (int)(next_random() % 600));
    }
    for (int block = 0; block < BLOCKS * SCALE; block++) {
        noise += encode(codes, sound, FRAMES - block % 3, state);
        for (int at = 0; at < FRAMES; at += 8)
            hash = hash * 33 + codes[at];
    }
    printf("noise %u hash %x\n", noise, hash);
    return 0;
}
