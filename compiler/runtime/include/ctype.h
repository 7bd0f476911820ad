/* Character handling (C11 7.4), in the "C" locale. */
#ifndef _CTYPE_H
#define _CTYPE_H

int isalnum(int);
int isalpha(int);
int isblank(int);
int iscntrl(int);
int isdigit(int);
int isgraph(int);
int islower(int);
int isprint(int);
int ispunct(int);
int isspace(int);
int isupper(int);
int isxdigit(int);
int tolower(int);
int toupper(int);
__attribute__((__mipskit_replaceable__)) int isascii(int), toascii(int);

/* The classes that are a single range need no call. */
#define isalpha(c) (((unsigned)(c) | 32) - 'a' < 26)
#define isdigit(c) ((unsigned)(c) - '0' < 10)
#define isgraph(c) ((unsigned)(c) - '!' < 94)
#define islower(c) ((unsigned)(c) - 'a' < 26)
#define isprint(c) ((unsigned)(c) - ' ' < 95)
#define isupper(c) ((unsigned)(c) - 'A' < 26)

/* These need no call either. The library has the same definitions, for a program that takes their addresses. */
#ifndef __CTYPE_INLINE
#define __CTYPE_INLINE extern __inline__ __attribute__((__gnu_inline__, __always_inline__))
#endif
__CTYPE_INLINE int isalnum(int __c) { return isalpha(__c) | isdigit(__c); }
__CTYPE_INLINE int isspace(int __c) { return (__c == ' ') | ((unsigned)__c - '\t' < 5); }
__CTYPE_INLINE int tolower(int __c) { return __c + 32 * isupper(__c); }
__CTYPE_INLINE int toupper(int __c) { return __c - 32 * islower(__c); }

#endif
