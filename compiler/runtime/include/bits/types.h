/* The types that several of POSIX's headers share. */
#ifndef _BITS_TYPES_H
#define _BITS_TYPES_H

#include <bits/large_files.h>

typedef unsigned size_t;
__attribute__((__mipskit_replaceable__)) typedef unsigned mode_t, uid_t, gid_t, id_t, nlink_t, useconds_t;
__attribute__((__mipskit_replaceable__)) typedef int ssize_t, pid_t, clockid_t, key_t;
__attribute__((__mipskit_replaceable__)) typedef long off_t, time_t, clock_t, suseconds_t, blksize_t, blkcnt_t;
__attribute__((__mipskit_replaceable__)) typedef unsigned long ino_t;
__attribute__((__mipskit_replaceable__)) typedef unsigned long long dev_t;

#endif
