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

#endif
