/* The functions of <unistd.h> and <fcntl.h> that SPIM and MARS can serve too. */
#include <fcntl.h>
#include <stdarg.h>
#include <time.h>
#include <unistd.h>

#include "system.h"

int open(const char *path, int flags, ...) {
    va_list arguments;
    va_start(arguments, flags);
    int mode = flags & O_CREAT ? va_arg(arguments, int) : 0;
    va_end(arguments);
    return posix_result(__system_open(path, flags, mode));
}

ssize_t read(int descriptor, void *buffer, size_t size) {
    return posix_result(__descriptor_device.read(descriptor, buffer, size));
}

ssize_t write(int descriptor, const void *bytes, size_t size) {
    return posix_result(__descriptor_device.write(descriptor, bytes, size));
}

off_t lseek(int descriptor, off_t offset, int origin) {
    return posix_result(__system_seek(descriptor, offset, origin));
}

int creat(const char *path, mode_t mode) { return open(path, O_WRONLY | O_CREAT | O_TRUNC, mode); }
int close(int descriptor) { return posix_result(__system_close(descriptor)); }
int unlink(const char *path) { return posix_result(__system_unlink(path)); }
void _exit(int status) { __system_exit(status); }

/* A run must not depend on where it is watched from, nor on what else the host is running. */
int isatty(int descriptor) {
    errno = ENOTTY;
    return 0;
}

pid_t getpid(void) { return 1; }

void *sbrk(intptr_t bytes) {
    char *old_end = __system_grow_heap(bytes);
    return old_end ? old_end : (void *)posix_result(-ENOMEM);
}

int nanosleep(const struct timespec *duration, struct timespec *left) {
    return posix_result(__sleep(duration));
}

int usleep(useconds_t microseconds) {
    struct timespec duration = {microseconds / 1000000, microseconds % 1000000 * 1000};
    return nanosleep(&duration, NULL);
}

unsigned sleep(unsigned seconds) {
    struct timespec duration = {seconds, 0};
    nanosleep(&duration, NULL);
    return 0;
}
