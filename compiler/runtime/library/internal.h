/* The types and helpers that all parts of the library share, and that programs do not see. */
#ifndef INTERNAL_H
#define INTERNAL_H

#include <errno.h>
#include <stdbool.h>
#include <stddef.h>

typedef unsigned char byte;
typedef unsigned u32;
typedef unsigned long long u64;

/* Four bytes of an object of any type. */
typedef unsigned __attribute__((may_alias)) word;

#define INLINE static inline __attribute__((always_inline))
#define NOINLINE __attribute__((noinline))
#define unlikely(test) __builtin_expect((test) != 0, 0)

/* Exempts a function from the run-time checks, because it reads bytes that nobody wrote on purpose. */
#define UNCHECKED __attribute__((mipskit_mark("unchecked")))

extern int __errno;
#undef errno
#define errno __errno

INLINE u32 high_half(u64 value) { return value >> 32; }
INLINE u64 from_halves(u32 high, u32 low) { return (u64)high << 32 | low; }
INLINE size_t smaller(size_t a, size_t b) { return a < b ? a : b; }

INLINE bool is_space(int c) { return c == ' ' || (unsigned)c - '\t' < 5; }

/* Returns the value of a digit in bases up to 36, or 36 for any other character. */
INLINE unsigned digit_value(int c) {
    unsigned digit = c - '0', letter = (c | 32) - 'a';
    return digit < 10 ? digit : letter < 26 ? letter + 10 : 36;
}

#endif
