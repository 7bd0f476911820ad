/* More of C's and POSIX's functions on wide text (C11 7.29.4, 7.29.6.4): searching, widths, and numbers. */
#include <stdlib.h>
#include <string.h>
#include <wchar.h>
#include <wctype.h>

#include "../internal.h"

size_t wcsnlen(const wchar_t *text, size_t limit) {
    const wchar_t *end = wmemchr(text, 0, limit);
    return end ? (size_t)(end - text) : limit;
}

wchar_t *wcsncat(wchar_t *to, const wchar_t *from, size_t limit) {
    size_t length = wcsnlen(from, limit);
    wmemcpy(to + wcslen(to), from, length)[length] = 0;
    return to;
}

wchar_t *wcsdup(const wchar_t *text) {
    wchar_t *copy = reallocarray(NULL, wcslen(text) + 1, sizeof *copy);
    return copy ? wcscpy(copy, text) : NULL;
}

int wcscoll(const wchar_t *left, const wchar_t *right) { return wcscmp(left, right); }

size_t wcsxfrm(wchar_t *to, const wchar_t *from, size_t size) {
    size_t length = wcslen(from);
    if (length < size) wcscpy(to, from);
    return length;
}

int wcsncasecmp(const wchar_t *left, const wchar_t *right, size_t limit) {
    for (; limit > 0; limit--, left++, right++)
        if (!*left || towlower(*left) != towlower(*right)) return towlower(*left) - towlower(*right);
    return 0;
}

int wcscasecmp(const wchar_t *left, const wchar_t *right) { return wcsncasecmp(left, right, -1); }

/* Returns the length of the start of the text whose characters are all among the members, or all outside them. */
static size_t span(const wchar_t *text, const wchar_t *members, bool inside) {
    size_t length = 0;
    while (text[length] && (wcschr(members, text[length]) != NULL) == inside) length++;
    return length;
}

size_t wcsspn(const wchar_t *text, const wchar_t *accepted) { return span(text, accepted, true); }
size_t wcscspn(const wchar_t *text, const wchar_t *rejected) { return span(text, rejected, false); }

wchar_t *wcspbrk(const wchar_t *text, const wchar_t *wanted) {
    text += wcscspn(text, wanted);
    return *text ? (wchar_t *)text : NULL;
}

wchar_t *wcstok(wchar_t *text, const wchar_t *separators, wchar_t **rest) {
    if (!text && !(text = *rest)) return NULL;
    text += wcsspn(text, separators);
    if ((*rest = wcspbrk(text, separators))) *(*rest)++ = 0;
    return *text ? text : NULL;
}

size_t mbsrtowcs(wchar_t *to, const char **text, size_t limit, mbstate_t *state) {
    mbstate_t copy = state ? *state : (mbstate_t){0};
    const char *next = *text;
    size_t count = 0, used = 1;
    while ((!to || count < limit) && (int)(used = mbrtowc(to ? to + count : NULL, next, MB_CUR_MAX, &copy)) > 0)
        next += used, count++;
    if (to) *text = used ? next : NULL;
    if (to && state) *state = copy;
    return (int)used < 0 ? used : count;
}

size_t wcsrtombs(char *to, const wchar_t **text, size_t size, mbstate_t *state) {
    if (!to) return wcstombs(NULL, *text, 0);
    for (size_t length = 0;; ++*text) {
        char bytes[MB_CUR_MAX];
        size_t needed = wcrtomb(bytes, **text, state);
        if (needed == (size_t)-1) return needed;
        if (needed > size - length) return length;
        memcpy(to + length, bytes, needed);
        if (!**text) return *text = NULL, length;
        length += needed;
    }
}

/* As in glibc's "C" locale, only the printable characters of ASCII have a known width. */
int wcwidth(wchar_t wide) { return wide == 0 ? 0 : iswprint(wide) ? 1 : -1; }

int wcswidth(const wchar_t *text, size_t limit) {
    size_t length = wcsnlen(text, limit);
    for (size_t i = 0; i < length; i++)
        if (wcwidth(text[i]) < 0) return -1;
    return length;
}

/* Returns the length of the start of the text that might belong to a number, all of which is ASCII. */
static size_t number_length(const wchar_t *text) {
    size_t length = 0;
    while (iswspace(text[length])) length++;
    while (iswalnum(text[length]) || (text[length] && wcschr(L"+-.()_", text[length]))) length++;
    return length;
}

/* Defines a function that copies a number to narrow text, and reads it from there. */
#define READS_NUMBER(type, name, call, ...)                                     \
    type name(const wchar_t *text, wchar_t **end, ##__VA_ARGS__) {              \
        size_t length = number_length(text);                                    \
        char narrow[length + 1], *stop;                                         \
        for (size_t i = 0; i <= length; i++) narrow[i] = i < length ? text[i] : 0; \
        type value = call;                                                      \
        if (end) *end = (wchar_t *)text + (stop - narrow);                      \
        return value;                                                           \
    }

READS_NUMBER(long, wcstol, strtol(narrow, &stop, base), int base)
READS_NUMBER(long long, wcstoll, strtoll(narrow, &stop, base), int base)
READS_NUMBER(unsigned long, wcstoul, strtoul(narrow, &stop, base), int base)
READS_NUMBER(unsigned long long, wcstoull, strtoull(narrow, &stop, base), int base)
READS_NUMBER(float, wcstof, strtof(narrow, &stop))
READS_NUMBER(double, wcstod, strtod(narrow, &stop))

long double wcstold(const wchar_t *text, wchar_t **end) { return wcstod(text, end); }
