/* The few calls that the library asks of the system. linux.c and spim.c each provide all of them. A negative result is
   an error number, negated. */
#ifndef SYSTEM_H
#define SYSTEM_H

#include "../internal.h"

struct pollfd;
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

/* Moves the end of the heap, and returns the old end or NULL. Assembly code may move it too. */
char *__system_grow_heap(int bytes);

/* The calls through which a stream reaches its bytes. Their results are like those of the system calls. */
struct device {
    int (*read)(int handle, void *buffer, size_t size);
    int (*write)(int handle, const void *bytes, size_t size);
    long (*seek)(int handle, long offset, int origin);
    int (*close)(int handle);
};

/* These start as the system's own calls. Once there are threads, those that wait are replaced by forms that let the
   other threads run. */
extern struct device __descriptor_device;
extern int (*__sleep)(const struct timespec *duration);
extern int (*__poll)(struct pollfd *entries, size_t count, int milliseconds);

/* The start-up code sets these. The environment follows the arguments, after a null pointer. */
extern char **__arguments, **environ;
extern void *__stack_top;

/* Ends with the status by which a shell reports death from a signal. */
INLINE _Noreturn void die_of(int signal) { __system_exit(128 + signal); }

/* Converts a result of the calls above to POSIX's convention: an error gives -1 and sets errno. */
INLINE int posix_result(int result) {
    if (result >= 0) return result;
    errno = -result;
    return -1;
}

#endif
