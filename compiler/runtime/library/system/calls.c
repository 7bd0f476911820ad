/* The functions of POSIX that are one system call each, or nearly. Under `--target spim` they fail with ENOSYS. */
#define _LARGEFILE64_SOURCE
#include <fcntl.h>
#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <sys/file.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/random.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/times.h>
#include <sys/uio.h>
#include <sys/utsname.h>
#include <time.h>
#include <unistd.h>
#include <utime.h>

#include "call.h"

long syscall(long number, ...) {
    va_list list;
    va_start(list, number);
    const int *words = (const int *)list;
    return posix_result(__system_call(number, words[0], words[1], words[2], words[3], words[4], words[5]));
}

/* Files by name. */

int stat(const char *path, struct stat *status) { return CALL(stat, path, status); }
int lstat(const char *path, struct stat *status) { return CALL(lstat, path, status); }
int access(const char *path, int mode) { return CALL(access, path, mode); }
int faccessat(int folder, const char *path, int mode, int flags) { return CALL(faccessat, folder, path, mode); }
int chmod(const char *path, mode_t mode) { return CALL(chmod, path, mode); }
int chown(const char *path, uid_t user, gid_t group) { return CALL(chown, path, user, group); }
int lchown(const char *path, uid_t user, gid_t group) { return CALL(lchown, path, user, group); }
int mkdir(const char *path, mode_t mode) { return CALL(mkdir, path, mode); }
int mkdirat(int folder, const char *path, mode_t mode) { return CALL(mkdirat, folder, path, mode); }
int rmdir(const char *path) { return CALL(rmdir, path); }
int chdir(const char *path) { return CALL(chdir, path); }
int link(const char *old, const char *new) { return CALL(link, old, new); }
int symlink(const char *target, const char *path) { return CALL(symlink, target, path); }
int unlinkat(int folder, const char *path, int flags) { return CALL(unlinkat, folder, path, flags); }
int truncate(const char *path, off_t size) { return CALL(truncate64, path, 0, size, size >> 31); }
ssize_t readlink(const char *path, char *text, size_t size) { return CALL(readlink, path, text, size); }
mode_t umask(mode_t mask) { return CALL(umask, mask); }

int renameat(int old_folder, const char *old, int new_folder, const char *new) {
    return CALL(renameat, old_folder, old, new_folder, new);
}

int symlinkat(const char *target, int folder, const char *path) { return CALL(symlinkat, target, folder, path); }

ssize_t readlinkat(int folder, const char *path, char *text, size_t size) {
    return CALL(readlinkat, folder, path, text, size);
}

int linkat(int old_folder, const char *old, int new_folder, const char *new, int flags) {
    return CALL(linkat, old_folder, old, new_folder, new, flags);
}

int fchownat(int folder, const char *path, uid_t user, gid_t group, int flags) {
    return CALL(fchownat, folder, path, user, group, flags);
}

/* Linux cannot change the permissions of a symbolic link itself. */
int fchmodat(int folder, const char *path, mode_t mode, int flags) {
    struct stat status;
    if (flags & AT_SYMLINK_NOFOLLOW && fstatat(folder, path, &status, flags) == 0 && S_ISLNK(status.st_mode))
        return posix_result(-EOPNOTSUPP);
    return CALL(fchmodat, folder, path, mode);
}

int openat(int folder, const char *path, int flags, ...) {
    return CALL(openat, folder, path, flags, flags & O_CREAT ? LAST_ARGUMENT(flags) : 0);
}

/* The kernel has this call only for the wide structure, which is narrowed here. */
int fstatat(int folder, const char *path, struct stat *status, int flags) {
    struct stat64 wide;
    if (fstatat64(folder, path, &wide, flags) < 0) return -1;
    if (high_half(wide.st_ino) || wide.st_size != (off_t)wide.st_size) return posix_result(-EOVERFLOW);
    *status = (struct stat){
        .st_dev = wide.st_dev, .st_ino = wide.st_ino, .st_mode = wide.st_mode, .st_nlink = wide.st_nlink,
        .st_uid = wide.st_uid, .st_gid = wide.st_gid, .st_rdev = wide.st_rdev, .st_size = wide.st_size,
        .st_atim = wide.st_atim, .st_mtim = wide.st_mtim, .st_ctim = wide.st_ctim,
        .st_blksize = wide.st_blksize, .st_blocks = wide.st_blocks,
    };
    return 0;
}

int utimensat(int folder, const char *path, const struct timespec times[2], int flags) {
    return CALL(utimensat, folder, path, times, flags);
}

int utimes(const char *path, const struct timeval times[2]) {
    struct timespec exact[2];
    for (int i = 0; times && i < 2; i++) exact[i] = (struct timespec){times[i].tv_sec, times[i].tv_usec * 1000};
    return utimensat(AT_FDCWD, path, times ? exact : NULL, 0);
}

int utime(const char *path, const struct utimbuf *times) {
    return utimes(path, times ? (struct timeval[]){{times->actime, 0}, {times->modtime, 0}} : NULL);
}

/* Files by descriptor. A 64-bit offset takes an even argument and the next. */

int fstat(int descriptor, struct stat *status) { return CALL(fstat, descriptor, status); }
int fchmod(int descriptor, mode_t mode) { return CALL(fchmod, descriptor, mode); }
int fchown(int descriptor, uid_t user, gid_t group) { return CALL(fchown, descriptor, user, group); }
int fchdir(int descriptor) { return CALL(fchdir, descriptor); }
int futimens(int descriptor, const struct timespec times[2]) { return utimensat(descriptor, NULL, times, 0); }
int ftruncate(int descriptor, off_t size) { return CALL(ftruncate64, descriptor, 0, size, size >> 31); }
int fsync(int descriptor) { return CALL(fsync, descriptor); }
int fdatasync(int descriptor) { return fsync(descriptor); }
int dup(int descriptor) { return CALL(dup, descriptor); }
int dup2(int descriptor, int copy) { return CALL(dup2, descriptor, copy); }
int dup3(int descriptor, int copy, int flags) { return CALL(dup3, descriptor, copy, flags); }
int pipe2(int ends[2], int flags) { return CALL(pipe2, ends, flags); }
int pipe(int ends[2]) { return pipe2(ends, 0); }
int flock(int descriptor, int operation) { return CALL(flock, descriptor, operation); }
int fcntl(int descriptor, int command, ...) { return CALL(fcntl, descriptor, command, LAST_ARGUMENT(command)); }
int ioctl(int descriptor, unsigned long what, ...) { return CALL(ioctl, descriptor, what, LAST_ARGUMENT(what)); }
ssize_t readv(int from, const struct iovec *pieces, int count) { return CALL(readv, from, pieces, count); }
ssize_t writev(int to, const struct iovec *pieces, int count) { return CALL(writev, to, pieces, count); }

ssize_t pread(int descriptor, void *buffer, size_t size, off_t offset) {
    return CALL(pread64, descriptor, buffer, size, 0, offset, offset >> 31);
}

ssize_t pwrite(int descriptor, const void *bytes, size_t size, off_t offset) {
    return CALL(pwrite64, descriptor, bytes, size, 0, offset, offset >> 31);
}

/* This may return before anything is stored, and every write has already reached the host. */
void sync(void) {}

/* Memory. */

void *mmap(void *hint, size_t size, int rights, int flags, int descriptor, off_t offset) {
    return (void *)CALL(mmap, hint, size, rights, flags, descriptor, offset);
}

int munmap(void *start, size_t size) { return CALL(munmap, start, size); }
int mprotect(void *start, size_t size, int rights) { return CALL(mprotect, start, size, rights); }
int madvise(void *start, size_t size, int advice) { return CALL(madvise, start, size, advice); }
int msync(void *start, size_t size, int flags) { return CALL(msync, start, size, flags); }
int getpagesize(void) { return 4096; }

/* The process and its system. */

uid_t getuid(void) { return CALL(getuid, 0); }
uid_t geteuid(void) { return getuid(); }
gid_t getgid(void) { return CALL(getgid, 0); }
gid_t getegid(void) { return getgid(); }
int getgroups(int room, gid_t *groups) { return 0; }
pid_t getppid(void) { return 0; }
pid_t getpgrp(void) { return getpid(); }
pid_t getpgid(pid_t process) { return process == 0 || process == getpid() ? getpid() : posix_result(-ESRCH); }
int getpriority(int kind, id_t who) { return 0; }
int uname(struct utsname *names) { return CALL(uname, names); }
int getrlimit(int resource, struct rlimit *limit) { return CALL(getrlimit, resource, limit); }
int getrusage(int who, struct rusage *usage) { return CALL(getrusage, who, usage); }
clock_t times(struct tms *used) { return CALL(times, used); }
int clock_getres(int clock, struct timespec *step) { return CALL(clock_getres, clock, step); }
ssize_t getrandom(void *buffer, size_t size, unsigned flags) { return CALL(getrandom, buffer, size, flags); }
int getentropy(void *buffer, size_t size) { return size > 256 ? posix_result(-EIO) : getrandom(buffer, size, 0) >> 31; }

int clock_nanosleep(int clock, int flags, const struct timespec *time, struct timespec *left) {
    struct timespec duration = *time, now;
    int error = __system_clock(clock, &now);
    if (error || (u32)time->tv_nsec >= 1000000000) return error ? -error : EINVAL;
    if (flags & TIMER_ABSTIME) {
        duration = (struct timespec){time->tv_sec - now.tv_sec, time->tv_nsec - now.tv_nsec};
        if (duration.tv_nsec < 0) duration.tv_sec--, duration.tv_nsec += 1000000000;
        if (duration.tv_sec < 0) return 0;
    }
    return -__sleep(&duration);
}

int gethostname(char *name, size_t size) {
    struct utsname names;
    if (uname(&names) < 0) return -1;
    return memccpy(name, names.nodename, 0, size) ? 0 : posix_result(-ENAMETOOLONG);
}

long fpathconf(int descriptor, int name) {
    if (name == _PC_NAME_MAX) return NAME_MAX;
    return name == _PC_PATH_MAX ? PATH_MAX : name == _PC_PIPE_BUF ? PIPE_BUF : posix_result(-EINVAL);
}

long pathconf(const char *path, int name) { return fpathconf(-1, name); }

long sysconf(int name) {
    switch (name) {
    case _SC_ARG_MAX: return 131072;
    case _SC_GETGR_R_SIZE_MAX: case _SC_GETPW_R_SIZE_MAX: return 1024;
    case _SC_CLK_TCK: return 100;
    case _SC_LOGIN_NAME_MAX: return 256;
    case _SC_OPEN_MAX: return 1024;
    case _SC_PAGESIZE: return getpagesize();
    case _SC_NPROCESSORS_CONF: case _SC_NPROCESSORS_ONLN: return 1;
    default: return posix_result(-EINVAL);
    }
}

/* Adds or subtracts two times, for the macros timeradd and timersub. */
void __add_times(const struct timeval *first, const struct timeval *second, int sign, struct timeval *result) {
    long microseconds = first->tv_usec + sign * second->tv_usec;
    int carry = (microseconds >= 1000000) - (microseconds < 0);
    *result = (struct timeval){first->tv_sec + sign * second->tv_sec + carry, microseconds - carry * 1000000};
}
