/* Common definitions (C11 7.19). */
#ifndef _STDDEF_H
#define _STDDEF_H

typedef unsigned size_t;
typedef int ptrdiff_t;
typedef int wchar_t;
typedef struct { long long __integer; long double __floating; } max_align_t;

#define NULL ((void *)0)
#define offsetof(type, member) __builtin_offsetof(type, member)

#endif
