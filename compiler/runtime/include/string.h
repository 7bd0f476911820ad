/* String handling (C11 7.24). */
#ifndef _STRING_H
#define _STRING_H

typedef unsigned size_t;

#define NULL ((void *)0)

void *memcpy(void *, const void *, size_t);
void *memmove(void *, const void *, size_t);
void *memset(void *, int, size_t);
void *memchr(const void *, int, size_t);
int memcmp(const void *, const void *, size_t);
size_t strlen(const char *);
char *strcpy(char *, const char *), *strncpy(char *, const char *, size_t);
char *strcat(char *, const char *), *strncat(char *, const char *, size_t);
int strcmp(const char *, const char *), strncmp(const char *, const char *, size_t);
int strcoll(const char *, const char *);
size_t strxfrm(char *, const char *, size_t);
char *strchr(const char *, int), *strrchr(const char *, int);
size_t strspn(const char *, const char *), strcspn(const char *, const char *);
char *strpbrk(const char *, const char *), *strstr(const char *, const char *);
char *strtok(char *, const char *);
char *strerror(int);

/* From POSIX and BSD. A program may use these names for things of its own. */
__attribute__((__mipskit_replaceable__)) char *strdup(const char *), *strndup(const char *, size_t),
    *stpcpy(char *, const char *), *strtok_r(char *, const char *, char **), *strsep(char **, const char *),
    *stpncpy(char *, const char *, size_t), *strchrnul(const char *, int), *strcasestr(const char *, const char *),
    *strsignal(int);
__attribute__((__mipskit_replaceable__)) size_t strnlen(const char *, size_t);
__attribute__((__mipskit_replaceable__)) int strcasecmp(const char *, const char *),
    strncasecmp(const char *, const char *, size_t), ffs(int);
__attribute__((__mipskit_replaceable__)) void bzero(void *, size_t), *mempcpy(void *, const void *, size_t),
    bcopy(const void *, void *, size_t), explicit_bzero(void *, size_t), *memrchr(const void *, int, size_t),
    *memccpy(void *, const void *, int, size_t), *memmem(const void *, size_t, const void *, size_t);

/* As in glibc, strerror_r gives the text under _GNU_SOURCE, and otherwise an error number. */
#ifdef _GNU_SOURCE
__attribute__((__mipskit_replaceable__)) char *strerror_r(int, char *, size_t);
#else
int __xpg_strerror_r(int, char *, size_t);
#define strerror_r __xpg_strerror_r
#endif

#endif
