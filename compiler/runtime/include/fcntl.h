/* Opening files, from POSIX. The flags are those of Linux on MIPS. */
#ifndef _FCNTL_H
#define _FCNTL_H

typedef unsigned mode_t;

#define O_RDONLY 0
#define O_WRONLY 1
#define O_RDWR 2
#define O_ACCMODE 3
#define O_APPEND 0x8
#define O_CREAT 0x100
#define O_TRUNC 0x200
#define O_EXCL 0x400
#define S_IRUSR 0400
#define S_IWUSR 0200
#define S_IRGRP 040
#define S_IROTH 04

int open(const char *, int, ...), creat(const char *, mode_t);

#endif
