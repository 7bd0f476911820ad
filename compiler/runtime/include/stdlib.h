/* General utilities (C11 7.22). */
#ifndef _STDLIB_H
#define _STDLIB_H

#include <bits/byte_order.h>

typedef unsigned size_t;
typedef int wchar_t;
typedef struct { int quot, rem; } div_t;
typedef struct { long quot, rem; } ldiv_t;
typedef struct { long long quot, rem; } lldiv_t;

#define NULL ((void *)0)
#define EXIT_SUCCESS 0
#define EXIT_FAILURE 1
#define RAND_MAX 2147483647
#define MB_CUR_MAX ((size_t)4)

double atof(const char *);
int atoi(const char *);
long atol(const char *);
long long atoll(const char *);
double strtod(const char *, char **);
float strtof(const char *, char **);
long double strtold(const char *, char **);
long strtol(const char *, char **, int);
long long strtoll(const char *, char **, int);
unsigned long strtoul(const char *, char **, int);
unsigned long long strtoull(const char *, char **, int);

int rand(void);
void srand(unsigned);

void *malloc(size_t), *calloc(size_t, size_t), *realloc(void *, size_t), *aligned_alloc(size_t, size_t);
void free(void *);

_Noreturn void abort(void), exit(int), quick_exit(int), _Exit(int);
int atexit(void (*)(void)), at_quick_exit(void (*)(void));
char *getenv(const char *);
int system(const char *);

void *bsearch(const void *, const void *, size_t, size_t, int (*)(const void *, const void *));
void qsort(void *, size_t, size_t, int (*)(const void *, const void *));

int abs(int);
long labs(long);
long long llabs(long long);
div_t div(int, int);
ldiv_t ldiv(long, long);
lldiv_t lldiv(long long, long long);

int mblen(const char *, size_t), mbtowc(wchar_t *, const char *, size_t), wctomb(char *, wchar_t);
size_t mbstowcs(wchar_t *, const char *, size_t), wcstombs(char *, const wchar_t *, size_t);

/* From POSIX and BSD. A program may use these names for things of its own. */
__attribute__((__mipskit_replaceable__)) long random(void), lrand48(void), mrand48(void),
    nrand48(unsigned short[3]), jrand48(unsigned short[3]);
__attribute__((__mipskit_replaceable__)) void srandom(unsigned), srand48(long);
__attribute__((__mipskit_replaceable__)) double drand48(void), erand48(unsigned short[3]);
__attribute__((__mipskit_replaceable__)) int posix_memalign(void **, size_t, size_t), mkstemp(char *),
    mkstemps(char *, int), setenv(const char *, const char *, int), unsetenv(const char *), putenv(char *),
    rand_r(unsigned *);
__attribute__((__mipskit_replaceable__)) char *mkdtemp(char *), *realpath(const char *, char *);
__attribute__((__mipskit_replaceable__)) void *reallocarray(void *, size_t, size_t);
__attribute__((__mipskit_replaceable__)) size_t malloc_usable_size(void *);
#define alloca(size) __builtin_alloca(size)

/* BSD's function of this name takes its arguments in another order, so a program has to ask for GNU's. */
#ifdef _GNU_SOURCE
void qsort_r(void *, size_t, size_t, int (*)(const void *, const void *, void *), void *);
#endif

#endif
