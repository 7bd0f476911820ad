/* The system interface, made of the calls that both SPIM and MARS have. They cannot seek, remove files or read a
   clock. */
#include <fcntl.h>
#include <spim.h>

#include "system.h"

/* The linker gathers the constructors of all files between these. */
extern void (*__init_array_start[])(void), (*__init_array_end[])(void);

/* Runs the constructors, and returns the third argument of main. */
char **__prepare_main(int count, char **arguments, void *stack_top) {
    __arguments = arguments;
    __stack_top = stack_top;
    environ = arguments + count + 1;
    for (void (**next)(void) = __init_array_start; (u32)next < (u32)__init_array_end; next++) (*next)();
    return environ;
}

/* MARS knows three ways to open a file: 0 reads, 1 writes afresh and 9 appends. SPIM hands the flags to
   its host, where 1 creates nothing. So Linux's flags are tried first, and MARS refuses those. */
int __system_open(const char *path, int flags, int mode) {
    enum { HOST_CREATE = 0x40, HOST_EXCLUSIVE = 0x80, HOST_TRUNCATE = 0x200, HOST_APPEND = 0x400 };
    int host_flags = (flags & O_ACCMODE) | (flags & O_CREAT ? HOST_CREATE : 0) |
                     (flags & O_EXCL ? HOST_EXCLUSIVE : 0) | (flags & O_TRUNC ? HOST_TRUNCATE : 0) |
                     (flags & O_APPEND ? HOST_APPEND : 0);
    int descriptor = spim_open(path, host_flags, mode);
    if (descriptor < 0 && (flags & (O_ACCMODE | O_CREAT | O_EXCL)) == (O_WRONLY | O_CREAT))
        descriptor = spim_open(path, flags & O_APPEND ? 9 : 1, mode);
    return descriptor < 0 ? -ENOENT : descriptor;
}

int __system_close(int descriptor) {
    spim_close(descriptor);
    return 0;
}

/* MARS reports the end of the input as an error. */
int __system_read(int descriptor, void *buffer, size_t size) {
    int count = spim_read(descriptor, buffer, size);
    return count < 0 ? 0 : count;
}

/* Only the print calls reach the console window of QtSpim. */
int __system_write(int descriptor, const void *bytes, size_t size) {
    if (descriptor != 1) return spim_write(descriptor, bytes, size) < 0 ? -EIO : (int)size;
    for (size_t i = 0; i < size; i++) print_char(((const byte *)bytes)[i]);
    return size;
}

long __system_seek(int descriptor, long offset, int origin) { return -ESPIPE; }
int __system_call(int number, ...) { return -ENOSYS; }
int __system_unlink(const char *path) { return -ENOSYS; }
int __system_rename(const char *from, const char *to) { return -ENOSYS; }
int __system_clock(int clock, struct timespec *now) { return -ENOSYS; }
int __system_sleep(const struct timespec *duration) { return 0; }
void __system_exit(int status) { spim_exit2(status); }
char *__system_grow_heap(int bytes) { return bytes < 0 ? NULL : spim_sbrk(bytes); }
