/* Functions on strings (C11 7.24).

   strlen, strcmp and strchr look at an aligned word at a time, and so at up to three bytes past the terminator.
   That cannot fault, but they must be exempt from the checks. The functions that write are not. */
#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "words.h"

UNCHECKED size_t strlen(const char *text) {
    const word *next = word_around(text);
    u32 bytes = *next | bytes_before(text);
    while (!has_zero(bytes) && !has_zero(bytes = *++next)) bytes = *++next;
    return (const char *)next + first_flagged(zero_bytes(bytes)) - text;
}

/* Returns whether a comparison of strings ends at these words. */
INLINE bool stops(u32 left, u32 right) { return left != right || has_zero(left); }

/* Compares the texts in two words that differ. */
INLINE int compare_words(u32 left, u32 right) {
    if ((byte)left != (byte)right || !(byte)left) return (byte)left - (byte)right;
    if ((left ^ right) & 0xff00 || !(left & 0xff00)) return (byte)(left >> 8) - (byte)(right >> 8);
    int third = (byte)(left >> 16), other = (byte)(right >> 16);
    return third != other || !third ? third - other : (int)(left >> 24) - (int)(right >> 24);
}

UNCHECKED int strcmp(const char *left, const char *right) {
    const byte *a = (const byte *)left, *b = (const byte *)right;
    if (*a != *b) return *a - *b;
    if ((((u32)a | (u32)b) & 3) == 0) {
        u32 x, y;
        for (const word *p = (const word *)a, *q = (const word *)b;; p += 4, q += 4)
            if (stops(x = p[0], y = q[0]) || stops(x = p[1], y = q[1]) || stops(x = p[2], y = q[2]) ||
                stops(x = p[3], y = q[3]))
                break;
        return x == y ? 0 : compare_words(x, y);
    }
    for (;; a += 2, b += 2) {
        int x = a[0], y = b[0];
        if (!x || x != y) return x - y;
        x = a[1], y = b[1];
        if (!x || x != y) return x - y;
    }
}

int strncmp(const char *left, const char *right, size_t limit) {
    const byte *a = (const byte *)left, *b = (const byte *)right;
    for (const byte *end = a + limit; a != end; a++, b++) {
        int x = *a, y = *b;
        if (x != y || !y) return x - y;
    }
    return 0;
}

int strncasecmp(const char *left, const char *right, size_t limit) {
    for (; limit > 0; limit--, left++, right++) {
        int a = tolower((byte)*left), b = tolower((byte)*right);
        if (!a || a != b) return a - b;
    }
    return 0;
}

int strcasecmp(const char *left, const char *right) { return strncasecmp(left, right, -1); }
int strcoll(const char *left, const char *right) { return strcmp(left, right); }

size_t strnlen(const char *text, size_t limit) {
    const char *end = memchr(text, 0, limit);
    return end ? (size_t)(end - text) : limit;
}

/* Copies `length` bytes and ends the string there. */
static char *copy_part(char *to, const char *from, size_t length) {
    to[length] = 0;
    return memcpy(to, from, length);
}

char *strcpy(char *to, const char *from) { return memcpy(to, from, strlen(from) + 1); }
char *stpcpy(char *to, const char *from) { return (char *)mempcpy(to, from, strlen(from) + 1) - 1; }

char *strncpy(char *to, const char *from, size_t size) {
    size_t length = strnlen(from, size);
    memset(to + length, 0, size - length);
    return memcpy(to, from, length);
}

char *strcat(char *to, const char *from) {
    strcpy(to + strlen(to), from);
    return to;
}

char *strncat(char *to, const char *from, size_t limit) {
    copy_part(to + strlen(to), from, strnlen(from, limit));
    return to;
}

size_t strxfrm(char *to, const char *from, size_t size) {
    size_t length = strlen(from);
    if (length < size) strcpy(to, from);
    return length;
}

static char *duplicate(const char *text, size_t length) {
    char *copy = malloc(length + 1);
    return copy ? copy_part(copy, text, length) : NULL;
}

char *strdup(const char *text) { return duplicate(text, strlen(text)); }
char *strndup(const char *text, size_t limit) { return duplicate(text, strnlen(text, limit)); }

UNCHECKED char *strchr(const char *text, int wanted) {
    const word *next = word_around(text);
    u32 pattern = repeated(wanted), before = bytes_before(text);
    u32 bytes = *next | before, differences = (*next ^ pattern) | before;
    while (!has_zero(bytes) && !has_zero(differences)) bytes = *++next, differences = bytes ^ pattern;
    char *found = (char *)next + first_flagged(zero_bytes(bytes) | zero_bytes(differences));
    return *found == (char)wanted ? found : NULL;
}

char *strrchr(const char *text, int wanted) {
    const char *next = text + strlen(text);
    for (; *next != (char)wanted; next--)
        if (next == text) return NULL;
    return (char *)next;
}

char *index(const char *text, int wanted) { return strchr(text, wanted); }
char *rindex(const char *text, int wanted) { return strrchr(text, wanted); }

/* Returns the length of the start of the text whose bytes are all in the set, or all outside it. */
static size_t span(const char *text, const char *members, bool inside) {
    u32 set[8] = {!inside};
    for (const byte *member = (const byte *)members; *member; member++) set[*member / 32] |= 1u << *member % 32;
    const byte *next = (const byte *)text;
    while ((set[*next / 32] >> *next % 32 & 1) == inside) next++;
    return (const char *)next - text;
}

size_t strspn(const char *text, const char *accepted) { return span(text, accepted, true); }
size_t strcspn(const char *text, const char *rejected) { return span(text, rejected, false); }

char *strpbrk(const char *text, const char *wanted) {
    text += strcspn(text, wanted);
    return *text ? (char *)text : NULL;
}

/* This is Karp and Rabin's search. A hash of the window rolls along the text, and only a window with the pattern's hash
   is compared. */
static char *search_by_hash(const char *text, const char *pattern) {
    enum { BASE = 1000003 };
    const byte *first = (const byte *)text, *end = first;
    u32 wanted = 0, hash = 0, weight = 1;
    for (const byte *next = (const byte *)pattern; *next; next++, weight *= BASE) {
        if (!*end) return NULL;
        wanted = wanted * BASE + *next;
        hash = hash * BASE + *end++;
    }
    while (hash != wanted || memcmp(first, pattern, end - first) != 0) {
        if (!*end) return NULL;
        hash = hash * BASE + *end++ - weight * *first++;
    }
    return (char *)first;
}

/* The plain search is the quickest until near misses grow long. */
char *strstr(const char *text, const char *pattern) {
    enum { MAX_MISS = 8 };
    if (!*pattern) return (char *)text;
    for (; (text = strchr(text, *pattern)); text++) {
        size_t matched = 1;
        while (pattern[matched] && pattern[matched] == text[matched]) matched++;
        if (!pattern[matched]) return (char *)text;
        if (matched > MAX_MISS) return search_by_hash(text, pattern);
    }
    return NULL;
}

char *strsep(char **rest, const char *separators) {
    char *token = *rest;
    if (token && (*rest = strpbrk(token, separators))) *(*rest)++ = 0;
    return token;
}

char *strtok_r(char *text, const char *separators, char **rest) {
    if (text) *rest = text;
    if (!*rest) return NULL;
    *rest += strspn(*rest, separators);
    return **rest ? strsep(rest, separators) : NULL;
}

char *strtok(char *text, const char *separators) {
    static char *rest;
    return strtok_r(text, separators, &rest);
}
