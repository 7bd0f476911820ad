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
    const struct device *device;
    int descriptor; /* the handle that the device takes */
    unsigned flags;
    FILE *older; /* the next stream in the list of opened ones */
};

enum {
    READABLE = 1, WRITABLE = 2, UNBUFFERED = 4, AT_END = 8, FAILED = 16, APPENDS = 32,
    IN_MEMORY = 64, LINE_BUFFERED = 128,
};

/* How many bytes ungetc can always put back. */
enum { PUSHBACK = 8 };

/* Opens a stream on memory. The device's functions receive `handle` in place of a descriptor. */
FILE *__open_in_memory(const struct device *device, void *handle, const char *mode);

/* Returns how many bytes were written. */
size_t __write_bytes(FILE *file, const void *bytes, size_t size);

/* Fills the buffer again once all of it is read. Returns the next byte without taking it, or EOF. */
int __refill(FILE *file);

/* Empties the buffer: writes the bytes that are unwritten, or seeks back over those that are unread. */
int __settle(FILE *file);

INLINE int fail(FILE *file, int number) {
    file->flags |= FAILED;
    errno = number;
    return EOF;
}

#endif
