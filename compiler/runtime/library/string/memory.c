/* Functions on blocks of bytes (C11 7.24). They work on words where they can, and touch no byte outside the block. */
#include <string.h>
#include <strings.h>

#include "words.h"

/* The compiler reaches this word with lwl and lwr, or swl and swr. */
struct __attribute__((packed, may_alias)) unaligned {
    unsigned value;
};

INLINE u32 load_unaligned(const byte *from) { return ((const struct unaligned *)from)->value; }
INLINE void store_unaligned(byte *to, u32 value) { ((struct unaligned *)to)->value = value; }
INLINE u32 load(const byte *from, bool aligned) { return aligned ? *(const word *)from : load_unaligned(from); }

/* All four loads come first, so that no store waits for its data. */
INLINE void copy_16(byte *to, const byte *from, bool aligned) {
    u32 a = load(from, aligned), b = load(from + 4, aligned);
    u32 c = load(from + 8, aligned), d = load(from + 12, aligned);
    word *words = (word *)to;
    words[0] = a, words[1] = b, words[2] = c, words[3] = d;
}

/* Copies size / 4 words upwards, to an aligned address. */
INLINE void copy_words(byte *to, const byte *from, size_t size, bool aligned) {
    if (size >= 32) {
        for (const byte *end = from + (size & -128); aligned && from != end; from += 128, to += 128) {
            copy_16(to, from, true), copy_16(to + 16, from + 16, true);
            copy_16(to + 32, from + 32, true), copy_16(to + 48, from + 48, true);
            copy_16(to + 64, from + 64, true), copy_16(to + 80, from + 80, true);
            copy_16(to + 96, from + 96, true), copy_16(to + 112, from + 112, true);
        }
        for (const byte *end = from + (size & (aligned ? 96 : -32)); from != end; from += 32, to += 32)
            copy_16(to, from, aligned), copy_16(to + 16, from + 16, aligned);
    }
    if (size & 16) {
        copy_16(to, from, aligned);
        from += 16, to += 16;
    }
    if (size & 8) {
        u32 a = load(from, aligned), b = load(from + 4, aligned);
        ((word *)to)[0] = a, ((word *)to)[1] = b;
        from += 8, to += 8;
    }
    if (size & 4) *(word *)to = load(from, aligned);
}

/* The ragged ends are copied as whole words, which overlap the middle. They are read first and written
   last, so this is right for a move downwards too. */
void *memcpy(void *destination, const void *source, size_t size) {
    byte *to = destination;
    const byte *from = source;
    if (size - 4 <= 4) {
        u32 first = load_unaligned(from), last = load_unaligned(from + size - 4);
        store_unaligned(to, first), store_unaligned(to + size - 4, last);
        return destination;
    }
    if ((((u32)to | (u32)from | size) & 3) == 0) {
        copy_words(to, from, size, true);
        return destination;
    }
    if (size < 4) {
        if (size == 0) return destination;
        byte first = from[0], middle = from[size / 2], last = from[size - 1];
        to[0] = first, to[size / 2] = middle, to[size - 1] = last;
        return destination;
    }
    u32 first = load_unaligned(from), last = load_unaligned(from + size - 4);
    if (size <= 16) {
        u32 second = load_unaligned(from + 4), third = load_unaligned(from + size - 8);
        store_unaligned(to + 4, second), store_unaligned(to + size - 8, third);
    } else {
        size_t skip = -(u32)to & 3;
        if (((u32)to ^ (u32)from) & 3) copy_words(to + skip, from + skip, size - skip, false);
        else copy_words(to + skip, from + skip, size - skip, true);
    }
    store_unaligned(to, first);
    store_unaligned(to + size - 4, last);
    return destination;
}

void *memmove(void *destination, const void *source, size_t size) {
    if ((u32)destination - (u32)source >= size || size <= 8) return memcpy(destination, source, size);
    byte *to = (byte *)destination + size;
    const byte *from = (const byte *)source + size;
    for (; (u32)to & 3; size--) *--to = *--from;
    if ((u32)from & 3)
        for (; size >= 16; size -= 16) copy_16(to -= 16, from -= 16, false);
    else
        for (; size >= 16; size -= 16) copy_16(to -= 16, from -= 16, true);
    for (; size >= 4; size -= 4) *(word *)(to -= 4) = load_unaligned(from -= 4);
    while (to != destination) *--to = *--from;
    return destination;
}

INLINE void fill_16(word *to, u32 pattern) { to[0] = to[1] = to[2] = to[3] = pattern; }

INLINE void fill_64(word *to, u32 pattern) {
    fill_16(to, pattern), fill_16(to + 4, pattern), fill_16(to + 8, pattern), fill_16(to + 12, pattern);
}

void *memset(void *destination, int value, size_t size) {
    byte *to = destination;
    if (size < 4) {
        if (size > 0) to[0] = to[size / 2] = to[size - 1] = value;
        return destination;
    }
    u32 pattern = (byte)value;
    pattern |= pattern << 8, pattern |= pattern << 16;
    store_unaligned(to, pattern);
    store_unaligned(to + size - 4, pattern);
    if (size <= 8) return destination;
    word *next = (word *)(((u32)to + 4) & -4);
    size_t rest = to + size - (byte *)next;
    if (rest >= 64) {
        for (word *end = next + (rest & -128) / 4; next != end; next += 32)
            fill_64(next, pattern), fill_64(next + 16, pattern);
        if (rest & 64) fill_64(next, pattern), next += 16;
    }
    if (rest & 32) fill_16(next, pattern), fill_16(next + 4, pattern), next += 8;
    if (rest & 16) fill_16(next, pattern), next += 4;
    if (rest & 8) next[0] = next[1] = pattern, next += 2;
    if (rest & 4) next[0] = pattern;
    return destination;
}

/* This is exempt from the checks because programs compare structures with their padding, and buffers that differ before
   their unwritten part. */
UNCHECKED int memcmp(const void *left, const void *right, size_t size) {
    const byte *a = left, *b = right, *end = a + size, *words_end = a + (size & -4);
    if ((((u32)a | (u32)b) & 3) == 0) {
        for (const byte *pairs_end = a + (size & -8); a != pairs_end; a += 8, b += 8)
            if ((load(a, true) ^ load(b, true)) | (load(a + 4, true) ^ load(b + 4, true))) break;
    }
    while (a != words_end && load_unaligned(a) == load_unaligned(b)) a += 4, b += 4;
    for (; a != end; a++, b++)
        if (*a != *b) return *a - *b;
    return 0;
}

/* The block may end at the byte that is found, so only aligned words are read, which cannot fault. */
UNCHECKED void *memchr(const void *block, int value, size_t size) {
    const byte *next = block, *end = next + size;
    for (; next != end && (u32)next % 4; next++)
        if (*next == (byte)value) return (void *)next;
    u32 pattern = repeated(value);
    for (const byte *pairs_end = next + ((end - next) & -8); next != pairs_end; next += 8)
        if (has_zero(load(next, true) ^ pattern) || has_zero(load(next + 4, true) ^ pattern)) break;
    for (const byte *words_end = next + ((end - next) & -4); next != words_end; next += 4) {
        u32 differences = load(next, true) ^ pattern;
        if (has_zero(differences)) return (void *)(next + first_flagged(zero_bytes(differences)));
    }
    for (; next != end; next++)
        if (*next == (byte)value) return (void *)next;
    return NULL;
}

void *mempcpy(void *to, const void *from, size_t size) { return (byte *)memcpy(to, from, size) + size; }
int bcmp(const void *left, const void *right, size_t size) { return memcmp(left, right, size); }
void bcopy(const void *from, void *to, size_t size) { memmove(to, from, size); }
void bzero(void *block, size_t size) { memset(block, 0, size); }
