/* Sets of small numbers, a bit for each. */
#ifndef BITMAP_H
#define BITMAP_H

#include "../internal.h"

INLINE bool has_bit(const u32 *map, size_t bit) { return map[bit / 32] >> bit % 32 & 1; }
INLINE void set_bit(u32 *map, size_t bit) { map[bit / 32] |= 1u << bit % 32; }

/* Sets the bits from `from` up to `to`. The range must not be empty. */
INLINE void set_bits(u32 *map, size_t from, size_t to) {
    u32 *next = map + from / 32, *last = map + (to - 1) / 32, mask = ~0u << from % 32;
    if (next != last) {
        for (*next++ |= mask; next != last; next++) *next = ~0u;
        mask = ~0u;
    }
    *last |= mask & ~0u >> -to % 32;
}

/* Returns the first bit from `from` on that has this value, or `limit`. */
INLINE size_t next_bit(const u32 *map, bool value, size_t from, size_t limit) {
    if (from >= limit) return limit;
    const u32 *next = map + from / 32, *last = map + (limit - 1) / 32, none = value ? 0 : ~0u;
    u32 found = (*next ^ none) & ~0u << from % 32;
    while (!found && next != last) found = *++next ^ none;
    return found ? smaller(32 * (next - map) + 31 - __builtin_clz(found & -found), limit) : limit;
}

/* Returns the last bit up to `from` that is set. There must be one. */
INLINE size_t previous_bit(const u32 *map, size_t from) {
    for (;; from = (from & -32) - 1) {
        u32 found = map[from / 32] << (31 - from % 32);
        if (found) return from - __builtin_clz(found);
    }
}

#endif
