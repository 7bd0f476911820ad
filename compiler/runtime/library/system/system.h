/* The little that the library asks of the system. linux.c and spim.c each provide all of it.
   A negative result is an error number, negated. */
#ifndef SYSTEM_H
#define SYSTEM_H

#include "../internal.h"

struct timespec;

int __system_open(const char *path, int flags, int mode);
int __system_close(int descriptor);
int __system_read(int descriptor, void *buffer, size_t size);
int __system_write(int descriptor, const void *bytes, size_t size);
long __system_seek(int descriptor, long offset, int origin);
int __system_unlink(const char *path);
int __system_rename(const char *from, const char *to);
int __system_clock(int clock, struct timespec *now);
int __system_sleep(const struct timespec *duration);
_Noreturn void __system_exit(int status);

/* Moves the end of the heap, and gives the old end or NULL. Assembly code may move it too. */
char *__system_grow_heap(int bytes);

/* Set by the start-up code. The environment follows the arguments, after a null pointer. */
extern char **__arguments, **environ;
extern void *__stack_top;

/* Ends with the status by which a shell reports death from a signal. */
INLINE _Noreturn void die_of(int signal) { __system_exit(128 + signal); }

/* Turns a result of the above into POSIX's kind: -1, with errno set. */
INLINE int posix_result(int result) {
    if (result >= 0) return result;
    errno = -result;
    return -1;
}

#endif
