/* Reading and writing in pieces, from POSIX. */
#ifndef _SYS_UIO_H
#define _SYS_UIO_H

#include <bits/types.h>

struct iovec {
    void *iov_base;
    size_t iov_len;
};

ssize_t readv(int, const struct iovec *, int), writev(int, const struct iovec *, int);

#endif
