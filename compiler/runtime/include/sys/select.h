/* Waiting for descriptors, from POSIX. Every open descriptor but a pipe is always ready. */
#ifndef _SYS_SELECT_H
#define _SYS_SELECT_H

#include <bits/timespec.h>
#include <bits/types.h>

struct timeval {
    time_t tv_sec;
    suseconds_t tv_usec;
};

#define FD_SETSIZE 1024

typedef struct { unsigned __bits[FD_SETSIZE / 32]; } fd_set;

#define FD_ZERO(set) ((void)__builtin_memset(set, 0, sizeof(fd_set)))
#define FD_SET(descriptor, set) ((void)((set)->__bits[(descriptor) / 32] |= 1u << (descriptor) % 32))
#define FD_CLR(descriptor, set) ((void)((set)->__bits[(descriptor) / 32] &= ~(1u << (descriptor) % 32)))
#define FD_ISSET(descriptor, set) ((int)((set)->__bits[(descriptor) / 32] >> (descriptor) % 32 & 1))

__attribute__((__mipskit_replaceable__)) int select(int, fd_set *, fd_set *, fd_set *, struct timeval *);

#endif
