/* Opening and locking files, from POSIX. The numbers are those of Linux on MIPS. */
#ifndef _FCNTL_H
#define _FCNTL_H

#include <bits/modes.h>
#include <bits/types.h>

#define O_RDONLY 0
#define O_WRONLY 1
#define O_RDWR 2
#define O_ACCMODE 3
#define O_APPEND 0x8
#define O_DSYNC 0x10
#define O_NONBLOCK 0x80
#define O_NDELAY O_NONBLOCK
#define O_CREAT 0x100
#define O_TRUNC 0x200
#define O_EXCL 0x400
#define O_NOCTTY 0x800
#define O_SYNC 0x4010
#define O_DIRECTORY 0x10000
#define O_NOFOLLOW 0x20000
#define O_CLOEXEC 0x80000

#define F_DUPFD 0
#define F_GETFD 1
#define F_SETFD 2
#define F_GETFL 3
#define F_SETFL 4
#define F_SETLK 6
#define F_SETLKW 7
#define F_GETLK 14
#define F_DUPFD_CLOEXEC 1030
#define FD_CLOEXEC 1
#define F_RDLCK 0
#define F_WRLCK 1
#define F_UNLCK 2

#define AT_FDCWD (-100)
#define AT_SYMLINK_NOFOLLOW 0x100
#define AT_EACCESS 0x200
#define AT_REMOVEDIR 0x200
#define AT_SYMLINK_FOLLOW 0x400
#define SEEK_SET 0
#define SEEK_CUR 1
#define SEEK_END 2

struct flock {
    short l_type, l_whence;
    off_t l_start, l_len;
    long __system;
    pid_t l_pid;
    long __spare[4];
};

int open(const char *, int, ...), creat(const char *, mode_t);
__attribute__((__mipskit_replaceable__)) int openat(int, const char *, int, ...), fcntl(int, int, ...);

#endif
