/* Random bytes, which are the same in every run. */
#ifndef _SYS_RANDOM_H
#define _SYS_RANDOM_H

#include <bits/types.h>

#define GRND_NONBLOCK 1

ssize_t getrandom(void *, size_t, unsigned);
int getentropy(void *, size_t);

#endif
