/* Text that is read a byte at a time, from a stream or a string, by scanf and strtod. */
#ifndef SCANNER_H
#define SCANNER_H

#include <stdio.h>

#include "../math/big.h"

struct scanner {
    const byte *next, *end;
    size_t taken, limit; /* the text seems to end when they are equal */
    int (*refill)(struct scanner *); /* moves `end` on, and returns the next byte or EOF */
    FILE *file;
};

INLINE int peek(struct scanner *scanner) {
    if (scanner->taken == scanner->limit) return EOF;
    return scanner->next == scanner->end ? scanner->refill(scanner) : *scanner->next;
}

INLINE void advance(struct scanner *scanner) { scanner->next++, scanner->taken++; }

/* Takes the next byte if it is `wanted`. A small letter matches its capital too. */
bool __accept(struct scanner *scanner, int wanted);

/* Takes any sign, and says whether it is a minus. */
INLINE bool accept_sign(struct scanner *scanner) { return !__accept(scanner, '+') && __accept(scanner, '-'); }

/* Takes as much text as could begin a number. Returns the value of the longest part that is a number, which ends when
   `*good` bytes are taken. If no part is a number, `*good` is 0. */
double __scan_float(struct scanner *scanner, enum precision precision, size_t *good);

#endif
