/* Compresses bytes with a binary arithmetic coder that mixes two adaptive models, then expands them again.
 * Stresses long-lived state that a short inner loop updates, with output on a rare path. */
#include <stdint.h>
#include <stdio.h>

#ifndef SCALE
#define SCALE 1
#endif

enum { LENGTH = 2400, ROUNDS = 1, ONE = 4096 };

struct models {
    uint16_t plain[256], after[16][256];
};

static volatile uint32_t seed = 2749u;
static uint32_t rng_state;

static uint32_t next_random(void)
{
    rng_state = rng_state * 1664525u + 1013904223u;
    return rng_state >> 16;
}

static void reset(struct models *models)
{
    for (int node = 0; node < 256; node++) {
        models->plain[node] = ONE / 2;
        for (int context = 0; context < 16; context++)
            models->after[context][node] = ONE / 2;
    }
}

/* Codes in either direction, since both sides must follow the same steps. Returns the length of the code. */
static int code(struct models *models, uint8_t *text, int length, uint8_t *bytes, int expands, uint32_t *surprises)
{
    uint32_t low = 0, high = UINT32_MAX, window = 0, previous = 0, missed = 0;
    int used = 0, weight = 8;

    while (expands && used < 4)
        window = window << 8 | bytes[used++];
    for (int at = 0; at < length; at++) {
        uint16_t *after = models->after[previous & 15];
        uint32_t node = 1, byte = text[at];

        for (int place = 7; place >= 0; place--) {
            int first = models->plain[node], second = after[node];
            uint32_t chance = (uint32_t)(first * (16 - weight) + second * weight) >> 4;
            uint32_t middle = low + ((high - low) >> 12) * chance;
            uint32_t bit = expands ? window <= middle : byte >> place & 1;

            if (bit) {
                high = middle;
                models->plain[node] = (uint16_t)(first + ((ONE - first) >> 5));
                after[node] = (uint16_t)(second + ((ONE - second) >> 4));
            } else {
                low = middle + 1;
                models->plain[node] = (uint16_t)(first - (first >> 5));
                after[node] = (uint16_t)(second - (second >> 4));
            }
            if ((chance > ONE / 2) != bit) {
                missed++;
                weight += (second > first) == bit ? weight < 15 : -(weight > 1);
            }
            node = node * 2 + bit;
            for (; (low ^ high) >> 24 == 0; low <<= 8, high = high << 8 | 255) {
                if (expands)
                    window = window << 8 | bytes[used++];
                else
                    bytes[used++] = (uint8_t)(low >> 24);
            }
        }
        text[at] = (uint8_t)(previous = node & 255);
    }
    for (int shift = 24; !expands && shift >= 0; shift -= 8)
        bytes[used++] = (uint8_t)(low >> shift);
    *surprises += missed;
    return used;
}

int main(void)
{
    static struct models models;
    static uint8_t texts[2][LENGTH], bytes[2 * LENGTH];
    uint32_t surprises = 0;
    int total = 0, wrong = 0;

    rng_state = seed;
    for (int round = 0; round < ROUNDS * SCALE; round++) {
        for (int at = 1; at < LENGTH; at++)
            texts[0][at] = (uint8_t)('a' + (next_random() % 4 ? texts[0][at - 1] * 5u : next_random()) % 23);
        for (int expands = 0; expands < 2; expands++) {
            reset(&models);
            total += code(&models, texts[expands], LENGTH, bytes, expands, &surprises);
        }
        for (int at = 0; at < LENGTH; at++)
            wrong += texts[0][at] != texts[1][at];
    }
    printf("bytes %d surprises %u wrong %d\n", total, surprises, wrong);
    return 0;
}
