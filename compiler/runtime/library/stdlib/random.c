/* Pseudo-random numbers (C11 7.22.2, and POSIX).

   rand is the additive generator x[n] = x[n-3] + x[n-31], seeded so as to give the numbers that glibc gives.
   A program then prints the same here as on the Linux machine it was written on. */
#include <stdlib.h>

#include "../internal.h"

enum { LONG_LAG = 31, SHORT_LAG = 3, WARM_UP = 10 * LONG_LAG };

/* A ring of the last 32 numbers, and how many have been made. */
static u32 recent[32];
static u32 made;
static bool seeded;

INLINE u32 step(void) {
    u32 n = made++;
    return recent[n % 32] = recent[(n - LONG_LAG) % 32] + recent[(n - SHORT_LAG) % 32];
}

/* Computes Park and Miller's 16807 x mod (2^31 - 1) by Schrage's method, which cannot overflow. */
static int minimal_standard(int x) {
    int next = 16807 * (x % 127773) - 2836 * (x / 127773);
    return next < 0 ? next + 2147483647 : next;
}

void srand(unsigned seed) {
    recent[0] = seed ? seed : 1;
    for (made = 1; made < LONG_LAG; made++) recent[made] = minimal_standard(recent[made - 1]);
    for (; made < LONG_LAG + SHORT_LAG; made++) recent[made % 32] = recent[made - LONG_LAG];
    for (int i = 0; i < WARM_UP; i++) step();
    seeded = true;
}

static NOINLINE int first_number(void) {
    srand(1);
    return step() >> 1;
}

int rand(void) { return seeded ? (int)(step() >> 1) : first_number(); }
void srandom(unsigned seed) { srand(seed); }
long random(void) { return rand(); }

static u64 state48;

INLINE u64 after48(u64 state) { return (state * 0x5deece66dULL + 11) & 0xffffffffffffULL; }
static u64 step48(void) { return state48 = after48(state48); }

/* Steps a generator whose state the program keeps, with its lowest 16 bits first. */
static u64 step_own48(unsigned short parts[3]) {
    u64 state = after48(from_halves(parts[2], (u32)parts[1] << 16 | parts[0]));
    parts[0] = state, parts[1] = state >> 16, parts[2] = state >> 32;
    return state;
}

void srand48(long seed) { state48 = (u64)(u32)seed << 16 | 0x330e; }
long lrand48(void) { return step48() >> 17; }
long mrand48(void) { return step48() >> 16; }
double drand48(void) { return (long long)step48() * 0x1p-48; }
long nrand48(unsigned short state[3]) { return step_own48(state) >> 17; }
long jrand48(unsigned short state[3]) { return step_own48(state) >> 16; }
double erand48(unsigned short state[3]) { return (long long)step_own48(state) * 0x1p-48; }

/* Three steps of a linear congruential generator give 11, 10 and 10 bits, as in glibc. */
int rand_r(unsigned *state) {
    u32 result = 0;
    for (int i = 0; i < 3; i++) {
        *state = *state * 1103515245 + 12345;
        result = result << 10 ^ (*state >> 16) % (i == 0 ? 2048 : 1024);
    }
    return result;
}
