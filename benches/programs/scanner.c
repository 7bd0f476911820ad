/* Splits program text into tokens, enters its names in a table, and keeps statistics.
 * Stresses counters that only some cases touch, and that all live across calls. */
#include <stdint.h>
#include <stdio.h>

#ifndef SCALE
#define SCALE 1
#endif

enum { LENGTH = 9000, SLOTS = 512, PASSES = 6 };

struct totals {
    uint32_t names, numbers, strings, lines, deepest, longest, sum, hash;
};

static struct {
    uint32_t hash, uses;
} table[SLOTS];

static volatile uint32_t seed = 9973u;
static uint32_t rng_state;

static uint32_t next_random(void)
{
    rng_state = rng_state * 1664525u + 1013904223u;
    return rng_state >> 16;
}

__attribute__((noinline)) static uint32_t intern(uint32_t hash)
{
    uint32_t slot = hash % SLOTS;
    while (table[slot].uses && table[slot].hash != hash)
        slot = (slot + 1) % SLOTS;
    table[slot].hash = hash;
    return ++table[slot].uses;
}

static void scan(const char *text, uint32_t salt, struct totals *totals)
{
    uint32_t names = 0, numbers = 0, strings = 0, lines = 0, depth = 0, deepest = 0, longest = 0, sum = 0;
    uint32_t trace = totals->hash, tokens_in_line = 0;
    const char *line_start = text;

    while (*text) {
        const char *start = text;
        char first = *text++;

        if (first >= 'a' && first <= 'z') {
            uint32_t hash = salt ^ (uint32_t)first;
            while (*text >= 'a' && *text <= 'z')
                hash = hash * 31 + (uint32_t)*text++;
            trace += intern(hash) * (depth + 1) + (uint32_t)(start - line_start);
            names++;
        } else if (first >= '0' && first <= '9') {
            uint32_t value = (uint32_t)(first - '0');
            while (*text >= '0' && *text <= '9')
                value = value * 10 + (uint32_t)(*text++ - '0');
            sum += value, numbers++;
        } else if (first == '"') {
            while (*text && *text++ != '"')
                trace ^= trace >> 7;
            strings += intern(salt + (uint32_t)(text - start)) > 1;
        } else if (first == '(') {
            if (++depth > deepest)
                deepest = depth;
        } else if (first == ')') {
            depth -= depth > 0;
        } else if (first == '\n') {
            if (tokens_in_line > longest)
                longest = tokens_in_line;
            lines++, tokens_in_line = 0, line_start = text;
        }
        tokens_in_line += first != ' ';
        trace = trace * 5 + (uint32_t)(text - start);
    }
    totals->names += names, totals->numbers += numbers, totals->strings += strings, totals->lines += lines;
    totals->deepest += deepest, totals->longest += longest, totals->sum += sum, totals->hash = trace;
}

int main(void)
{
    static const char *const pieces[16] = { "x ", "count ", "let ", "in ", "if ", "total ", "next ", "f ",
                                            "12 ", "4096 ", "(", "(", ")", ")", "\n", "\"some text\" " };
    static char text[LENGTH + 16];
    static struct totals totals;

    rng_state = seed;
    for (int length = 0; length < LENGTH;)
        for (const char *piece = pieces[next_random() % 16]; *piece; piece++)
            text[length++] = *piece;
    for (int pass = 0; pass < PASSES * SCALE; pass++)
        scan(text, (uint32_t)(pass % 6) * 977, &totals);
    printf("names %u numbers %u strings %u lines %u\n", totals.names, totals.numbers, totals.strings, totals.lines);
    printf("deepest %u longest %u sum %u hash %x\n", totals.deepest, totals.longest, totals.sum, totals.hash);
    return 0;
}
