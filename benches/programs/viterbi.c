/* Scores sequences against a profile hidden Markov model with match, insert and delete states.
 * Stresses many array pointers that all step through one branchy loop. */
#include <stdint.h>
#include <stdio.h>

#ifndef SCALE
#define SCALE 1
#endif

enum { NODES = 48, LENGTH = 120, LETTERS = 4, SEQUENCES = 5, LOWEST = -1000000 };

struct model {
    int match_match[NODES + 1], match_insert[NODES + 1], match_delete[NODES + 1];
    int insert_match[NODES + 1], insert_insert[NODES + 1], delete_match[NODES + 1], delete_delete[NODES + 1];
    int emit_match[LETTERS][NODES + 1], emit_insert[LETTERS][NODES + 1];
};

struct row {
    int match[NODES + 1], insert[NODES + 1], skip[NODES + 1];
};

static volatile uint32_t seed = 4111u;
static uint32_t rng_state;

static uint32_t next_random(void)
{
    rng_state = rng_state * 1664525u + 1013904223u;
    return rng_state >> 16;
}

static void fill(int *scores, int bias)
{
    for (int node = 0; node <= NODES; node++)
        scores[node] = bias - (int)(next_random() % 40);
}

static int align(const struct model *model, const uint8_t *text, int length, int nodes, uint32_t *trace)
{
    static struct row rows[2];
    int best = LOWEST, begin = 0, best_end = 0, best_node = 0;
    uint32_t gaps = 0;

    for (int node = 0; node <= nodes; node++)
        rows[0].match[node] = rows[0].insert[node] = rows[0].skip[node] = LOWEST;
    for (int at = 0; at < length; at++) {
        const struct row *old = &rows[at & 1];
        struct row *now = &rows[~at & 1];
        const int *emit_match = model->emit_match[text[at]], *emit_insert = model->emit_insert[text[at]];
        int left_match = LOWEST, left_skip = LOWEST;

        now->match[0] = now->insert[0] = now->skip[0] = LOWEST;
        for (int node = 1; node <= nodes; node++) {
            int match = old->match[node - 1] + model->match_match[node - 1], other;
            if ((other = old->insert[node - 1] + model->insert_match[node - 1]) > match)
                match = other, gaps++;
            if ((other = old->skip[node - 1] + model->delete_match[node - 1]) > match)
                match = other, gaps += 2;
            if (begin > match)
                match = begin;
            match += emit_match[node];

            int skip = left_match + model->match_delete[node - 1];
            if ((other = left_skip + model->delete_delete[node - 1]) > skip)
                skip = other;
            int insert = old->match[node] + model->match_insert[node];
            if ((other = old->insert[node] + model->insert_insert[node]) > insert)
                insert = other;

            now->match[node] = left_match = match;
            now->skip[node] = left_skip = skip;
            now->insert[node] = insert + emit_insert[node];
            if (match > best)
                best = match, best_end = at, best_node = node;
        }
        begin -= 3;
    }
    *trace = *trace * 31 + gaps + (uint32_t)(best_end * NODES + best_node);
    return best;
}

int main(void)
{
    static struct model model;
    static uint8_t text[LENGTH];
    uint32_t trace = 0;
    int total = 0;

    rng_state = seed;
    fill(model.match_match, 0), fill(model.match_insert, -10), fill(model.match_delete, -10);
    fill(model.insert_match, 0), fill(model.insert_insert, -5);
    fill(model.delete_match, 0), fill(model.delete_delete, -5);
    for (int letter = 0; letter < LETTERS; letter++)
        fill(model.emit_match[letter], 45), fill(model.emit_insert[letter], 25);
    for (int round = 0; round < SEQUENCES * SCALE; round++) {
        for (int at = 0; at < LENGTH; at++)
            text[at] = (uint8_t)(next_random() % LETTERS);
        total += align(&model, text, LENGTH - round % 7, NODES - round % 3, &trace);
    }
    printf("score %d trace %x\n", total, trace);
    return 0;
}
