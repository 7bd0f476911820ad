/* Matches a compiled regular expression by backtracking.

   POSIX asks for the longest match at the leftmost place, so every path from a starting place is tried. Among paths of
   equal length the first one sets the groups, and it prefers more repetitions and earlier alternatives.

   A bitmap records each choice that has been reached at each position. Reaching it again could find nothing new, so the
   time is at most the length of the text times that of the expression. Back-references make the past matter; with them,
   the bitmap holds only the current path, which still keeps a loop from going round without taking a byte. */
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "regex.h"

/* What to do on backtracking: try a step at a position, put an old value back in a slot, or clear a bit. */
struct undo {
    enum { RETRY, RESTORE, FORGET } kind;
    int index, position;
};

struct matcher {
    const regex_t *regex;
    const char *text;
    int flags, *slots, *best;
    struct undo *trail;
    size_t depth, trail_capacity;
    /* The bitmap grows as the matcher gets further. */
    byte *reached;
    size_t reached_bytes;
    bool is_out_of_memory;
};

static void push(struct matcher *matcher, struct undo undo) {
    if (matcher->depth == matcher->trail_capacity) {
        struct undo *larger = reallocarray(matcher->trail, 2 * matcher->depth + 32, sizeof undo);
        if (!larger) return (void)(matcher->is_out_of_memory = true);
        matcher->trail = larger, matcher->trail_capacity = 2 * matcher->depth + 32;
    }
    matcher->trail[matcher->depth++] = undo;
}

/* Flips the bit of a choice at a position, unless it is already `wanted`. Returns whether it did. */
static bool change_bit(struct matcher *matcher, int choice, int position, bool wanted) {
    u64 bit = (u64)(u32)position * (u32)matcher->regex->__choices + choice;
    if (bit / 8 >= matcher->reached_bytes) {
        size_t size = bit / 4 + 64;
        byte *larger = high_half(bit) ? NULL : realloc(matcher->reached, size);
        if (!larger) return matcher->is_out_of_memory = true, false;
        memset(larger + matcher->reached_bytes, 0, size - matcher->reached_bytes);
        matcher->reached = larger, matcher->reached_bytes = size;
    }
    byte *bits = &matcher->reached[bit / 8];
    if ((*bits >> bit % 8 & 1) == wanted) return false;
    *bits ^= 1 << bit % 8;
    return true;
}

static bool is_at_anchor(const struct matcher *matcher, int anchor, int position) {
    int before = position ? (byte)matcher->text[position - 1] : 0, after = (byte)matcher->text[position];
    bool splits_lines = matcher->regex->__flags & REG_NEWLINE;
    switch (anchor) {
    case '^': return before ? before == '\n' && splits_lines : !(matcher->flags & REG_NOTBOL);
    case '$': return after ? after == '\n' && splits_lines : !(matcher->flags & REG_NOTEOL);
    case '<': return !is_in_word(before) && is_in_word(after);
    case '>': return is_in_word(before) && !is_in_word(after);
    default: return (is_in_word(before) != is_in_word(after)) == (anchor == 'b');
    }
}

/* Follows one path until it fails or matches. */
static void follow(struct matcher *matcher, int index, int position) {
    const regex_t *regex = matcher->regex;
    int *slots = matcher->slots;
    for (;; index++) {
        const step *current = &regex->__steps[index];
        int argument = current->argument, c = (byte)matcher->text[position];
        switch (current->operation) {
        case BYTES:
            if (!(current->set[c / 32] >> c % 32 & 1)) return;
            position++;
            break;
        case CHOICE:
            if (!change_bit(matcher, current->choice_number, position, true)) return;
            if (regex->__has_back_references) push(matcher, (struct undo){FORGET, current->choice_number, position});
            push(matcher, (struct undo){RETRY, index + argument, position});
            break;
        case JUMP:
            index += argument - 1;
            break;
        case SAVE:
            push(matcher, (struct undo){RESTORE, argument, slots[argument]});
            slots[argument] = position;
            break;
        case BACK_REFERENCE: {
            int start = slots[2 * argument], length = slots[2 * argument + 1] - start;
            int (*compare)(const char *, const char *, size_t) = regex->__flags & REG_ICASE ? strncasecmp : strncmp;
            if (start < 0 || length < 0 || compare(matcher->text + start, matcher->text + position, length) != 0)
                return;
            position += length;
            break;
        }
        case ANCHOR:
            if (!is_at_anchor(matcher, argument, position)) return;
            break;
        case MATCH:
            slots[1] = position;
            if (position > matcher->best[1]) memcpy(matcher->best, slots, 2 * (regex->re_nsub + 1) * sizeof *slots);
            /* No match can be longer than the text. */
            if (!c) matcher->depth = 0;
            return;
        }
    }
}

static void match_from(struct matcher *matcher, int start) {
    matcher->slots[0] = start;
    for (follow(matcher, 0, start); matcher->depth > 0 && !matcher->is_out_of_memory;) {
        struct undo undo = matcher->trail[--matcher->depth];
        if (undo.kind == RETRY) follow(matcher, undo.index, undo.position);
        else if (undo.kind == RESTORE) matcher->slots[undo.index] = undo.position;
        else change_bit(matcher, undo.index, undo.position, false);
    }
}

int regexec(const regex_t *regex, const char *text, size_t count, regmatch_t *groups, int flags) {
    size_t slot_count = 2 * (regex->re_nsub + 1);
    int slots[slot_count], best[slot_count];
    for (size_t i = 0; i < slot_count; i++) slots[i] = best[i] = -1;
    struct matcher matcher = {regex, text, flags, slots, best};
    int start = 0;
    do match_from(&matcher, start);
    while (best[1] < 0 && !matcher.is_out_of_memory && text[start++]);
    free(matcher.trail), free(matcher.reached);
    if (matcher.is_out_of_memory) return REG_ESPACE;
    if (best[1] < 0) return REG_NOMATCH;
    for (size_t i = 0; i < count && !(regex->__flags & REG_NOSUB); i++)
        groups[i] = i <= regex->re_nsub ? (regmatch_t){best[2 * i], best[2 * i + 1]} : (regmatch_t){-1, -1};
    return 0;
}
