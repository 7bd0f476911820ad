/* Raises a 384-bit number to a power, by Montgomery's multiplication.
 * Stresses 64-bit sums, each of which takes two registers, beside four array pointers. */
#include <stdint.h>
#include <stdio.h>

#ifndef SCALE
#define SCALE 1
#endif

enum { LIMBS = 12, POWERS = 2, EXPONENT_BITS = 80 };

static volatile uint32_t seed = 6007u;
static uint32_t rng_state;

static uint32_t next_random(void)
{
    rng_state = rng_state * 1664525u + 1013904223u;
    return rng_state >> 16;
}

/* Sets `out` to a * b / 2^(32 limbs), modulo the modulus. `inverse` is minus the inverse of its lowest limb. */
static void multiply(uint32_t *out, const uint32_t *a, const uint32_t *b, const uint32_t *modulus, uint32_t inverse,
                     int limbs)
{
    uint32_t sum[LIMBS] = { 0 }, top = 0, borrow = 0;

    for (int i = 0; i < limbs; i++) {
        uint32_t digit = b[i];
        uint64_t product = (uint64_t)a[0] * digit + sum[0];
        uint32_t quotient = (uint32_t)product * inverse;
        uint64_t reduced = (uint64_t)modulus[0] * quotient + (uint32_t)product;

        for (int j = 1; j < limbs; j++) {
            product = (uint64_t)a[j] * digit + sum[j] + (product >> 32);
            reduced = (uint64_t)modulus[j] * quotient + (uint32_t)product + (reduced >> 32);
            sum[j - 1] = (uint32_t)reduced;
        }
        uint64_t carry = (product >> 32) + (reduced >> 32) + top;
        sum[limbs - 1] = (uint32_t)carry;
        top = (uint32_t)(carry >> 32);
    }
    for (int j = 0; j < limbs; j++) {
        uint64_t difference = (uint64_t)sum[j] - modulus[j] - borrow;
        out[j] = (uint32_t)difference;
        borrow = (uint32_t)(difference >> 63);
    }
    for (int j = 0; borrow > top && j < limbs; j++)
        out[j] = sum[j];
}

int main(void)
{
    static uint32_t modulus[LIMBS], base[LIMBS], power[LIMBS];
    uint32_t hash = 0;

    rng_state = seed;
    for (int round = 0; round < POWERS * SCALE; round++) {
        int limbs = LIMBS - round % 2;
        for (int j = 0; j < limbs; j++) {
            modulus[j] = next_random() * 65537u | (j == 0) | (uint32_t)(j == limbs - 1) << 31;
            power[j] = base[j] = next_random() * 30011u;
        }
        /* Each step of Newton's method doubles the number of right bits. */
        uint32_t inverse = modulus[0];
        for (int step = 0; step < 4; step++)
            inverse *= 2 - modulus[0] * inverse;
        for (int bit = 0; bit < EXPONENT_BITS; bit++) {
            multiply(power, power, power, modulus, -inverse, limbs);
            if (next_random() & 256)
                multiply(power, power, base, modulus, -inverse, limbs);
        }
        for (int j = 0; j < limbs; j++)
            hash = hash * 31 + power[j];
    }
    printf("hash %x\n", hash);
    return 0;
}
