/* Helpers that look at four bytes at once. */
#ifndef WORDS_H
#define WORDS_H

#include "../internal.h"

INLINE u32 repeated(byte value) { return value * 0x01010101u; }

/* Flags the zero bytes of a word. Subtracting 1 from a zero byte sets its top bit, and only bytes above the first zero
   can be flagged wrongly. */
INLINE u32 zero_bytes(u32 bytes) { return (bytes - 0x01010101) & 0x80808080 & ~bytes; }

/* The first test is half the work of the second, and is enough for ASCII. */
INLINE bool has_zero(u32 bytes) { return unlikely((bytes - 0x01010101) & 0x80808080) && zero_bytes(bytes); }

/* Returns which byte of a little-endian word holds its lowest set bit. */
INLINE unsigned first_flagged(u32 flags) { return 3 - __builtin_clz(flags & -flags) / 8; }

/* These return the aligned word that holds a byte, and a mask of the bytes of that word which come before it. */
INLINE const word *word_around(const void *address) { return (const word *)((u32)address & -4); }
INLINE u32 bytes_before(const void *address) { return (1u << (u32)address % 4 * 8) - 1; }

#endif
