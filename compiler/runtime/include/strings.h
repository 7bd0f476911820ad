/* BSD's string functions. */
#ifndef _STRINGS_H
#define _STRINGS_H

typedef unsigned size_t;

int strcasecmp(const char *, const char *), strncasecmp(const char *, const char *, size_t);
int bcmp(const void *, const void *, size_t), ffs(int);
void bcopy(const void *, void *, size_t), bzero(void *, size_t);
char *index(const char *, int), *rindex(const char *, int);

#endif
