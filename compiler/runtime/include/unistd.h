/* The system calls of POSIX. Those that need another process fail with ENOSYS. */
#ifndef _UNISTD_H
#define _UNISTD_H

#include <bits/types.h>

typedef int intptr_t;

#define NULL ((void *)0)
#define _POSIX_VERSION 200809L
#define _POSIX_THREADS 200809L
#define _POSIX_TIMERS 200809L
#define _POSIX_MONOTONIC_CLOCK 0
#define STDIN_FILENO 0
#define STDOUT_FILENO 1
#define STDERR_FILENO 2
#define SEEK_SET 0
#define SEEK_CUR 1
#define SEEK_END 2
#define F_OK 0
#define X_OK 1
#define W_OK 2
#define R_OK 4
#define _PC_NAME_MAX 3
#define _PC_PATH_MAX 4
#define _PC_PIPE_BUF 5
#define _SC_ARG_MAX 0
#define _SC_CLK_TCK 2
#define _SC_OPEN_MAX 4
#define _SC_PAGESIZE 30
#define _SC_PAGE_SIZE _SC_PAGESIZE
#define _SC_GETGR_R_SIZE_MAX 69
#define _SC_GETPW_R_SIZE_MAX 70
#define _SC_LOGIN_NAME_MAX 71
#define _SC_NPROCESSORS_CONF 83
#define _SC_NPROCESSORS_ONLN 84

ssize_t read(int, void *, size_t), write(int, const void *, size_t);
off_t lseek(int, off_t, int);
int close(int), unlink(const char *), isatty(int), usleep(useconds_t);
unsigned sleep(unsigned);
pid_t getpid(void);
void *sbrk(intptr_t);
_Noreturn void _exit(int);

extern char *optarg;
extern int optind, opterr, optopt;
int getopt(int, char *const[], const char *);

/* A program may use these names for things of its own. */
__attribute__((__mipskit_replaceable__)) ssize_t pread(int, void *, size_t, off_t),
    pwrite(int, const void *, size_t, off_t), readlink(const char *, char *, size_t),
    readlinkat(int, const char *, char *, size_t);
__attribute__((__mipskit_replaceable__)) int access(const char *, int), faccessat(int, const char *, int, int),
    chdir(const char *), fchdir(int), rmdir(const char *), unlinkat(int, const char *, int),
    link(const char *, const char *), symlink(const char *, const char *), truncate(const char *, off_t),
    ftruncate(int, off_t), fsync(int), fdatasync(int), dup(int), dup2(int, int), pipe(int[2]),
    chown(const char *, uid_t, gid_t), lchown(const char *, uid_t, gid_t), fchown(int, uid_t, gid_t),
    getpagesize(void), gethostname(char *, size_t), getentropy(void *, size_t), setuid(uid_t), setgid(gid_t),
    seteuid(uid_t), setegid(gid_t), setpgid(pid_t, pid_t), nice(int), pause(void),
    execl(const char *, const char *, ...), execle(const char *, const char *, ...),
    execlp(const char *, const char *, ...), execv(const char *, char *const[]), execvp(const char *, char *const[]),
    execve(const char *, char *const[], char *const[]), pipe2(int[2], int), dup3(int, int, int),
    linkat(int, const char *, int, const char *, int), symlinkat(const char *, int, const char *),
    fchownat(int, const char *, uid_t, gid_t, int), getgroups(int, gid_t *), setreuid(uid_t, uid_t),
    setregid(gid_t, gid_t), chroot(const char *), tcsetpgrp(int, pid_t), daemon(int, int),
    sethostname(const char *, size_t);
__attribute__((__mipskit_replaceable__)) void sync(void), swab(const void *, void *, ssize_t);
__attribute__((__mipskit_replaceable__)) pid_t getppid(void), fork(void), vfork(void), setsid(void),
    getpgrp(void), getpgid(pid_t), tcgetpgrp(int);
__attribute__((__mipskit_replaceable__)) unsigned getuid(void), geteuid(void), getgid(void), getegid(void),
    alarm(unsigned);
__attribute__((__mipskit_replaceable__)) char *getcwd(char *, size_t), *getlogin(void), *ttyname(int);
__attribute__((__mipskit_replaceable__)) long sysconf(int), syscall(long, ...), pathconf(const char *, int),
    fpathconf(int, int);
__attribute__((__mipskit_replaceable__)) extern char **environ;

#endif
