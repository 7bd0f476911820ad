/* The string functions that POSIX, BSD and GNU add to C's, and the classes of wide characters. */
#include <ctype.h>
#include <string.h>
#include <wctype.h>

#include "../internal.h"

char *stpncpy(char *to, const char *from, size_t size) { return strncpy(to, from, size) + strnlen(from, size); }
void explicit_bzero(void *block, size_t size) { memset(block, 0, size); }

char *strchrnul(const char *text, int wanted) {
    while (*text && *text != (char)wanted) text++;
    return (char *)text;
}

char *strcasestr(const char *text, const char *pattern) {
    for (size_t length = strlen(pattern); strncasecmp(text, pattern, length) != 0;)
        if (!*text++) return NULL;
    return (char *)text;
}

void *memrchr(const void *block, int wanted, size_t size) {
    while (size-- > 0)
        if (((const byte *)block)[size] == (byte)wanted) return (byte *)block + size;
    return NULL;
}

void *memccpy(void *destination, const void *source, int last, size_t size) {
    const byte *from = source;
    for (byte *to = destination; size-- > 0;)
        if ((*to++ = *from++) == (byte)last) return to;
    return NULL;
}

void swab(const void *source, void *destination, int size) {
    const byte *from = source;
    for (byte *to = destination; size > 1; size -= 2, from += 2, to += 2) {
        byte first = from[0];
        to[0] = from[1], to[1] = first;
    }
}

void *memmem(const void *block, size_t size, const void *pattern, size_t length) {
    if (length == 0 || length > size) return length ? NULL : (void *)block;
    const byte *next = block, *end = next + (size - length + 1);
    while ((next = memchr(next, *(const byte *)pattern, end - next)) && memcmp(next, pattern, length) != 0) next++;
    return (void *)next;
}

#define WIDE(class) int isw##class(wint_t wide) { return wide < 128 && is##class(wide); }

WIDE(alnum) WIDE(alpha) WIDE(blank) WIDE(cntrl) WIDE(digit) WIDE(graph)
WIDE(lower) WIDE(print) WIDE(punct) WIDE(space) WIDE(upper) WIDE(xdigit)

static const struct {
    char name[8];
    int (*has)(wint_t);
} classes[] = {
    {"alnum", iswalnum}, {"alpha", iswalpha}, {"blank", iswblank}, {"cntrl", iswcntrl},
    {"digit", iswdigit}, {"graph", iswgraph}, {"lower", iswlower}, {"print", iswprint},
    {"punct", iswpunct}, {"space", iswspace}, {"upper", iswupper}, {"xdigit", iswxdigit},
};

/* A class is its place in the table, counted from 1. */
wctype_t wctype(const char *name) {
    wctype_t class = sizeof classes / sizeof *classes;
    while (class > 0 && strcmp(classes[class - 1].name, name) != 0) class--;
    return class;
}

int iswctype(wint_t wide, wctype_t class) { return class && classes[class - 1].has(wide); }
wint_t towlower(wint_t wide) { return tolower(wide); }
wint_t towupper(wint_t wide) { return toupper(wide); }
