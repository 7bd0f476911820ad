/* The plainest system calls of POSIX. */
#ifndef _UNISTD_H
#define _UNISTD_H

typedef unsigned size_t, useconds_t;
typedef int ssize_t, pid_t, intptr_t;
typedef long off_t;

#define NULL ((void *)0)
#define STDIN_FILENO 0
#define STDOUT_FILENO 1
#define STDERR_FILENO 2
#define SEEK_SET 0
#define SEEK_CUR 1
#define SEEK_END 2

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

#endif
