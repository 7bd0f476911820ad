/* The status of files, from POSIX. The structure is that of Linux on MIPS. */
#ifndef _SYS_STAT_H
#define _SYS_STAT_H

#include <bits/modes.h>
#include <bits/timespec.h>
#include <bits/types.h>

struct stat {
    unsigned long st_dev, __after_device[3];
    ino_t st_ino;
    mode_t st_mode;
    nlink_t st_nlink;
    uid_t st_uid;
    gid_t st_gid;
    unsigned long st_rdev, __before_size[2];
    off_t st_size, __after_size;
    struct timespec st_atim, st_mtim, st_ctim;
    blksize_t st_blksize;
    blkcnt_t st_blocks;
    long __spare[14];
};

#define st_atime st_atim.tv_sec
#define st_mtime st_mtim.tv_sec
#define st_ctime st_ctim.tv_sec
#define S_IREAD S_IRUSR
#define S_IWRITE S_IWUSR
#define S_IEXEC S_IXUSR
#define S_ISFIFO(mode) (((mode) & S_IFMT) == S_IFIFO)
#define S_ISCHR(mode) (((mode) & S_IFMT) == S_IFCHR)
#define S_ISDIR(mode) (((mode) & S_IFMT) == S_IFDIR)
#define S_ISBLK(mode) (((mode) & S_IFMT) == S_IFBLK)
#define S_ISREG(mode) (((mode) & S_IFMT) == S_IFREG)
#define S_ISLNK(mode) (((mode) & S_IFMT) == S_IFLNK)
#define S_ISSOCK(mode) (((mode) & S_IFMT) == S_IFSOCK)
#define UTIME_NOW 0x3fffffff
#define UTIME_OMIT 0x3ffffffe

int fchmodat(int, const char *, mode_t, int);
int stat(const char *, struct stat *), lstat(const char *, struct stat *), fstat(int, struct stat *);
int fstatat(int, const char *, struct stat *, int);
int chmod(const char *, mode_t), fchmod(int, mode_t);
int mkdir(const char *, mode_t), mkdirat(int, const char *, mode_t);
int mkfifo(const char *, mode_t), mknod(const char *, mode_t, dev_t);
int utimensat(int, const char *, const struct timespec[2], int), futimens(int, const struct timespec[2]);
mode_t umask(mode_t);

#endif
