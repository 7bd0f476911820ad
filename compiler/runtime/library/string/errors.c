/* The texts of error numbers, which are those of glibc. */
#define _GNU_SOURCE
#include <string.h>

#include "../internal.h"

#define ERRORS(_) \
    _(0, "Success") _(EPERM, "Operation not permitted") _(ENOENT, "No such file or directory") \
    _(ESRCH, "No such process") _(EINTR, "Interrupted system call") _(EIO, "Input/output error") \
    _(ENXIO, "No such device or address") _(E2BIG, "Argument list too long") _(ENOEXEC, "Exec format error") \
    _(EBADF, "Bad file descriptor") _(ECHILD, "No child processes") _(EAGAIN, "Resource temporarily unavailable") \
    _(ENOMEM, "Cannot allocate memory") _(EACCES, "Permission denied") _(EFAULT, "Bad address") \
    _(EBUSY, "Device or resource busy") _(EEXIST, "File exists") _(EXDEV, "Invalid cross-device link") \
    _(ENODEV, "No such device") _(ENOTDIR, "Not a directory") _(EISDIR, "Is a directory") \
    _(EINVAL, "Invalid argument") _(ENFILE, "Too many open files in system") _(EMFILE, "Too many open files") \
    _(ENOTTY, "Inappropriate ioctl for device") _(EFBIG, "File too large") _(ENOSPC, "No space left on device") \
    _(ESPIPE, "Illegal seek") _(EROFS, "Read-only file system") _(EMLINK, "Too many links") _(EPIPE, "Broken pipe") \
    _(EDOM, "Numerical argument out of domain") _(ERANGE, "Numerical result out of range") \
    _(EDEADLK, "Resource deadlock avoided") _(ENOLCK, "No locks available") _(ENAMETOOLONG, "File name too long") \
    _(EOVERFLOW, "Value too large for defined data type") \
    _(EILSEQ, "Invalid or incomplete multibyte or wide character") _(ENOSYS, "Function not implemented") \
    _(ELOOP, "Too many levels of symbolic links") _(ENOTEMPTY, "Directory not empty") \
    _(EOPNOTSUPP, "Operation not supported") _(EAFNOSUPPORT, "Address family not supported by protocol") \
    _(ECONNRESET, "Connection reset by peer") _(ETIMEDOUT, "Connection timed out") \
    _(ECONNREFUSED, "Connection refused") _(ECANCELED, "Operation canceled")
#define NUMBER(number, text) number,
#define SIZE(number, text) sizeof text,
#define TEXT(number, text) text "\0"

/* The texts lie end to end, which takes far less room than a table of pointers. */
char *strerror(int number) {
    static const byte numbers[] = {ERRORS(NUMBER)}, sizes[] = {ERRORS(SIZE)};
    const char *text = ERRORS(TEXT) "Unknown error";
    for (size_t i = 0; i < sizeof numbers && numbers[i] != number; i++) text += sizes[i];
    return (char *)text;
}

char *strerror_r(int number, char *buffer, size_t size) { return strerror(number); }

int __xpg_strerror_r(int number, char *buffer, size_t size) {
    if (memccpy(buffer, strerror(number), 0, size)) return 0;
    if (size > 0) buffer[size - 1] = 0;
    return ERANGE;
}
