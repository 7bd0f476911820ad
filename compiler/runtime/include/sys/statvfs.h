/* The size of a file system, from POSIX. A run must not depend on the host's, so the functions fail with ENOSYS. */
#ifndef _SYS_STATVFS_H
#define _SYS_STATVFS_H

typedef unsigned long fsblkcnt_t, fsfilcnt_t;

struct statvfs {
    unsigned long f_bsize, f_frsize;
    fsblkcnt_t f_blocks, f_bfree, f_bavail;
    fsfilcnt_t f_files, f_ffree, f_favail;
    unsigned long f_fsid, __unused, f_flag, f_namemax, __spare[6];
};

#define ST_RDONLY 1
#define ST_NOSUID 2

int statvfs(const char *, struct statvfs *), fstatvfs(int, struct statvfs *);

#endif
