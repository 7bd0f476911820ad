/* The system interface, made of Linux's o32 calls. */
#include "system.h"

enum {
    READ = 4003, WRITE = 4004, OPEN = 4005, CLOSE = 4006, UNLINK = 4010, LSEEK = 4019, RENAME = 4038,
    BRK = 4045, NANOSLEEP = 4166, CLOCK_GETTIME = 4263,
};

/* The number comes last, so that the arguments are in the kernel's registers already. */
int __linux_call(int first, int second, int third, int number);

int __system_open(const char *path, int flags, int mode) { return __linux_call((int)path, flags, mode, OPEN); }
int __system_close(int descriptor) { return __linux_call(descriptor, 0, 0, CLOSE); }
int __system_unlink(const char *path) { return __linux_call((int)path, 0, 0, UNLINK); }
int __system_rename(const char *from, const char *to) { return __linux_call((int)from, (int)to, 0, RENAME); }
int __system_clock(int clock, struct timespec *now) { return __linux_call(clock, (int)now, 0, CLOCK_GETTIME); }
int __system_sleep(const struct timespec *duration) { return __linux_call((int)duration, 0, 0, NANOSLEEP); }

int __system_read(int descriptor, void *buffer, size_t size) {
    return __linux_call(descriptor, (int)buffer, size, READ);
}

int __system_write(int descriptor, const void *bytes, size_t size) {
    return __linux_call(descriptor, (int)bytes, size, WRITE);
}

long __system_seek(int descriptor, long offset, int origin) {
    return __linux_call(descriptor, offset, origin, LSEEK);
}

char *__system_grow_heap(int bytes) {
    unsigned old_end = __linux_call(0, 0, 0, BRK);
    unsigned new_end = old_end + bytes;
    return (unsigned)__linux_call(new_end, 0, 0, BRK) == new_end ? (char *)old_end : NULL;
}
