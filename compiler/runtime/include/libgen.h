/* The two parts of a path, from POSIX. Both functions may change their argument. */
#ifndef _LIBGEN_H
#define _LIBGEN_H

char *basename(char *), *dirname(char *);

#endif
