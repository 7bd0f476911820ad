/* Seeded test values, the same on every machine. */
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static uint64_t state = 88172645463325252u;

static uint64_t random_bits(void) {
    state ^= state << 13, state ^= state >> 7, state ^= state << 17;
    return state;
}

static unsigned below(unsigned limit) { return (unsigned)(random_bits() >> 20) % limit; }

static uint64_t bits_of(double value) {
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

static double from_bits(uint64_t bits) {
    double value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

/* An integer of any length. */
static uint64_t random_integer(void) {
    uint64_t bits = random_bits();
    return bits >> below(64);
}

/* A finite double: of any size, of a middling one, short in binary, short in decimal, or next to an integer. */
static double random_double(void) {
    uint64_t bits = random_bits() & ~(0x7ffULL << 52);
    double whole = (int)below(41) - 20;
    switch (below(6)) {
    case 0: return from_bits(bits | (uint64_t)below(2047) << 52);
    case 1: return from_bits(bits | (uint64_t)(993 + below(60)) << 52);
    case 2: return whole + below(64) / 64.0;
    case 3: return whole + below(1000) / 1000.0;
    case 4: return whole / 4 + from_bits(bits | (uint64_t)(970 + below(50)) << 52);
    default: return from_bits(bits | (uint64_t)(1020 + below(12)) << 52);
    }
}

static int rounds(int count, char **arguments) { return count > 1 ? atoi(arguments[1]) : 1000; }
