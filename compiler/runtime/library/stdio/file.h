/* Streams (C11 7.21.2).

   Standard output and error hold nothing back between calls. So what a program printed before a fault is
   seen, and it stays in order with the system calls of any assembly code that is linked in. */
#ifndef FILE_H
#define FILE_H

#include <stdio.h>

#include "../system/system.h"

/* While a stream reads, the bytes from `next` to `read_end` are unread. While it writes, those from `buffer`
   to `next` are unwritten, and there is room up to `write_end`. The end that is not in use is null. */
struct _IO_FILE {
    byte *next, *read_end, *write_end;
    byte *buffer; /* with PUSHBACK bytes of room before it */
    size_t capacity;
    int descriptor;
    unsigned flags;
    FILE *older; /* in the list of opened files */
};

enum { READABLE = 1, WRITABLE = 2, UNBUFFERED = 4, AT_END = 8, FAILED = 16, APPENDS = 32, ON_DEVICE = 64, BY_LINES = 128 };
enum { PUSHBACK = 8 };

/* What stands in for the system behind a stream that is ON_DEVICE, whose `descriptor` is then the address of this.
   The results are as those of the system. */
struct device {
    int (*read)(struct device *, void *, size_t);
    int (*write)(struct device *, const void *, size_t);
    long (*seek)(struct device *, long, int);
    int (*close)(struct device *);
};

INLINE struct device *device_of(const FILE *file) { return (struct device *)file->descriptor; }

/* Calls the stream's device, or else the system. */
#define ASK(file, call, ...)                                                                \
    ((file)->flags & ON_DEVICE ? device_of(file)->call(device_of(file), ##__VA_ARGS__)      \
                               : __system_##call((file)->descriptor, ##__VA_ARGS__))

FILE *__open_device(struct device *device, const char *mode);

/* Gives how many bytes were written. */
size_t __write_bytes(FILE *file, const void *bytes, size_t size);

/* Reads more, once all is read. Gives the next byte without taking it, or EOF. */
int __refill(FILE *file);

/* Writes what is unwritten, and gives back what is unread if it can. */
int __settle(FILE *file);

INLINE int fail(FILE *file, int number) {
    file->flags |= FAILED;
    errno = number;
    return EOF;
}

#endif
