/* The functions that glibc's headers turn calls into under _FILE_OFFSET_BITS=64. The structures are the kernel's
   own. */
#define _LARGEFILE64_SOURCE
#include <fcntl.h>
#include <glob.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>

#include "../system/call.h"

#define HALVES(offset) (u32)(offset), high_half(offset)

FILE *fopen64(const char *path, const char *mode) { return fopen(path, mode); }
FILE *freopen64(const char *path, const char *mode, FILE *file) { return freopen(path, mode, file); }
FILE *tmpfile64(void) { return tmpfile(); }
int mkstemp64(char *pattern) { return mkstemp(pattern); }
int open64(const char *path, int flags, ...) { return open(path, flags, LAST_ARGUMENT(flags)); }
int openat64(int folder, const char *path, int flags, ...) { return openat(folder, path, flags, LAST_ARGUMENT(flags)); }
int creat64(const char *path, mode_t mode) { return creat(path, mode); }
int fcntl64(int descriptor, int command, ...) { return CALL(fcntl64, descriptor, command, LAST_ARGUMENT(command)); }
int stat64(const char *path, struct stat64 *status) { return CALL(stat64, path, status); }
int lstat64(const char *path, struct stat64 *status) { return CALL(lstat64, path, status); }
int fstat64(int descriptor, struct stat64 *status) { return CALL(fstat64, descriptor, status); }
int truncate64(const char *path, long long size) { return CALL(truncate64, path, 0, HALVES(size)); }
int ftruncate64(int descriptor, long long size) { return CALL(ftruncate64, descriptor, 0, HALVES(size)); }
long long ftello64(FILE *file) { return ftell(file); }
void globfree64(glob_t *found) { globfree(found); }

int glob64(const char *pattern, int flags, int (*on_error)(const char *, int), glob_t *found) {
    return glob(pattern, flags, on_error, found);
}

int fstatat64(int folder, const char *path, struct stat64 *status, int flags) {
    return CALL(fstatat64, folder, path, status, flags);
}

int fseeko64(FILE *file, long long offset, int origin) {
    return offset == (long)offset ? fseek(file, offset, origin) : posix_result(-EOVERFLOW);
}

long long lseek64(int descriptor, long long offset, int origin) {
    long long position;
    return CALL(_llseek, descriptor, high_half(offset), (u32)offset, &position, origin) < 0 ? -1 : position;
}

ssize_t pread64(int descriptor, void *buffer, size_t size, long long offset) {
    return CALL(pread64, descriptor, buffer, size, 0, HALVES(offset));
}

ssize_t pwrite64(int descriptor, const void *bytes, size_t size, long long offset) {
    return CALL(pwrite64, descriptor, bytes, size, 0, HALVES(offset));
}

void *mmap64(void *hint, size_t size, int rights, int flags, int descriptor, long long offset) {
    if (offset != (off_t)offset) return (void *)posix_result(-EOVERFLOW);
    return mmap(hint, size, rights, flags, descriptor, offset);
}
