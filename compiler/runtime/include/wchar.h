/* Wide strings (part of C11 7.29). Multibyte strings are UTF-8. */
#ifndef _WCHAR_H
#define _WCHAR_H

typedef unsigned size_t, wint_t;
typedef int wchar_t;
typedef struct { int __missing; unsigned __value; } mbstate_t;

#define NULL ((void *)0)
#define WEOF 0xffffffffU
#define WCHAR_MIN (-2147483647 - 1)
#define WCHAR_MAX 2147483647

size_t wcslen(const wchar_t *);
wchar_t *wcscpy(wchar_t *, const wchar_t *), *wcsncpy(wchar_t *, const wchar_t *, size_t);
wchar_t *wcscat(wchar_t *, const wchar_t *);
int wcscmp(const wchar_t *, const wchar_t *), wcsncmp(const wchar_t *, const wchar_t *, size_t);
wchar_t *wcschr(const wchar_t *, wchar_t), *wcsrchr(const wchar_t *, wchar_t);
wchar_t *wcsstr(const wchar_t *, const wchar_t *);
wchar_t *wmemcpy(wchar_t *, const wchar_t *, size_t), *wmemmove(wchar_t *, const wchar_t *, size_t);
wchar_t *wmemset(wchar_t *, wchar_t, size_t), *wmemchr(const wchar_t *, wchar_t, size_t);
int wmemcmp(const wchar_t *, const wchar_t *, size_t);

wint_t btowc(int), putwchar(wchar_t);
int wctob(wint_t), mbsinit(const mbstate_t *), wprintf(const wchar_t *, ...);
size_t mbrlen(const char *, size_t, mbstate_t *);
size_t mbrtowc(wchar_t *, const char *, size_t, mbstate_t *);
size_t wcrtomb(char *, wchar_t, mbstate_t *);

/* A program may use these names for things of its own. */
__attribute__((__mipskit_replaceable__)) size_t wcsnlen(const wchar_t *, size_t),
    wcsxfrm(wchar_t *, const wchar_t *, size_t), wcsspn(const wchar_t *, const wchar_t *),
    wcscspn(const wchar_t *, const wchar_t *), mbsrtowcs(wchar_t *, const char **, size_t, mbstate_t *),
    wcsrtombs(char *, const wchar_t **, size_t, mbstate_t *);
__attribute__((__mipskit_replaceable__)) wchar_t *wcsncat(wchar_t *, const wchar_t *, size_t),
    *wcsdup(const wchar_t *), *wcspbrk(const wchar_t *, const wchar_t *),
    *wcstok(wchar_t *, const wchar_t *, wchar_t **);
__attribute__((__mipskit_replaceable__)) int wcscoll(const wchar_t *, const wchar_t *),
    wcscasecmp(const wchar_t *, const wchar_t *), wcsncasecmp(const wchar_t *, const wchar_t *, size_t),
    wcwidth(wchar_t), wcswidth(const wchar_t *, size_t);

long wcstol(const wchar_t *, wchar_t **, int);
long long wcstoll(const wchar_t *, wchar_t **, int);
unsigned long wcstoul(const wchar_t *, wchar_t **, int);
unsigned long long wcstoull(const wchar_t *, wchar_t **, int);
float wcstof(const wchar_t *, wchar_t **);
double wcstod(const wchar_t *, wchar_t **);
long double wcstold(const wchar_t *, wchar_t **);

#endif
