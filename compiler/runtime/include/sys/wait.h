/* Waiting for a child, from POSIX. A program here has none. */
#ifndef _SYS_WAIT_H
#define _SYS_WAIT_H

#include <bits/types.h>
#include <signal.h>

#define WNOHANG 1
#define WUNTRACED 2
#define WEXITSTATUS(status) ((status) >> 8 & 0xff)
#define WSTOPSIG(status) WEXITSTATUS(status)
#define WTERMSIG(status) ((status) & 0x7f)
#define WIFEXITED(status) (WTERMSIG(status) == 0)
#define WIFSTOPPED(status) (((status) & 0xff) == 0x7f)
#define WIFSIGNALED(status) ((unsigned)WTERMSIG(status) - 1 < 0x7e)
#define WCOREDUMP(status) ((status) & 0x80)

pid_t wait(int *), waitpid(pid_t, int *, int);

#endif
