/* Finding the files that match a pattern, from POSIX. */
#ifndef _GLOB_H
#define _GLOB_H

#include <bits/large_files.h>

typedef unsigned size_t;

typedef struct __glob {
    size_t gl_pathc;
    char **gl_pathv;
    size_t gl_offs;
    int __spare[6];
} glob_t;

#define GLOB_ERR 1
#define GLOB_MARK 2
#define GLOB_NOSORT 4
#define GLOB_DOOFFS 8
#define GLOB_NOCHECK 16
#define GLOB_APPEND 32
#define GLOB_NOESCAPE 64
#define GLOB_NOSPACE 1
#define GLOB_ABORTED 2
#define GLOB_NOMATCH 3

int glob(const char *, int, int (*)(const char *, int), glob_t *);
void globfree(glob_t *);

#endif
