/* Reading and writing bytes and lines (C11 7.21.7, 7.21.8), and the state of a stream (7.21.9, 7.21.10). */
#include <stdlib.h>
#include <string.h>

#include "file.h"

static byte input_buffer[PUSHBACK + 2048];
static FILE standard_input = {
    .buffer = input_buffer + PUSHBACK, .capacity = sizeof input_buffer - PUSHBACK, .device = &__descriptor_device,
    .flags = READABLE,
};
static FILE standard_output = {.device = &__descriptor_device, .descriptor = 1, .flags = WRITABLE | UNBUFFERED};
static FILE standard_error = {.device = &__descriptor_device, .descriptor = 2, .flags = WRITABLE | UNBUFFERED};

FILE *stdin = &standard_input, *stdout = &standard_output, *stderr = &standard_error;

static size_t write_rest(FILE *file, const byte *bytes, size_t size, int count);

/* Writes past the buffer, and returns how many bytes were written. */
static NOINLINE size_t write_through(FILE *file, const byte *bytes, size_t size) {
    if (size == 0) return 0;
    int count = file->device->write(file->descriptor, bytes, size);
    return count == (int)size ? size : write_rest(file, bytes, size, count);
}

/* Goes on after a write that failed, or that took only `count` bytes. */
static NOINLINE size_t write_rest(FILE *file, const byte *bytes, size_t size, int count) {
    if (count <= 0) return !fail(file, count ? -count : EIO);
    return count + write_through(file, bytes + count, size - count);
}

/* Only an opened file has a buffer to write into. Pointers keep that code out of programs that open none. */
size_t (*__write_opened)(FILE *, const void *, size_t);
int (*__flush_opened)(FILE *);

NOINLINE int __flush_buffered(FILE *file) {
    size_t size = file->next - file->buffer;
    file->next = file->write_end = NULL;
    return write_through(file, file->buffer, size) == size ? 0 : EOF;
}

NOINLINE int __settle(FILE *file) {
    if (file->write_end) return __flush_opened(file);
    if (file->next < file->read_end && file->device->seek(file->descriptor, file->next - file->read_end, SEEK_CUR) < 0)
        return 0;
    file->next = file->read_end = NULL;
    return 0;
}

/* Empties the buffer and makes it ready for writing. */
static bool start_writing(FILE *file) {
    if (!(file->flags & WRITABLE)) return !fail(file, EBADF);
    if (file->next && __settle(file) == EOF) return false;
    file->read_end = NULL;
    file->next = file->buffer;
    if (!(file->flags & UNBUFFERED)) file->write_end = file->buffer + file->capacity;
    return true;
}

INLINE bool writes_directly(const FILE *file) {
    return (file->flags & (READABLE | WRITABLE | UNBUFFERED | IN_MEMORY)) == (WRITABLE | UNBUFFERED);
}

size_t __write_buffered(FILE *file, const void *bytes, size_t size) {
    if (!file->write_end || size > (size_t)(file->buffer + file->capacity - file->next)) {
        if (!start_writing(file)) return 0;
        if (!file->write_end || size > file->capacity) return write_through(file, bytes, size);
    }
    byte *start = file->next;
    file->next += size;
    memcpy(start, bytes, size);
    if (unlikely(file->flags & LINE_BUFFERED)) {
        /* Leaving no room in the buffer makes putc come this way too. */
        file->write_end = file->next;
        for (const byte *next = file->next - size; next < file->next; next++)
            if (*next == '\n') return __flush_buffered(file) == EOF ? 0 : size;
    }
    return size;
}

NOINLINE size_t __write_bytes(FILE *file, const void *bytes, size_t size) {
    if (writes_directly(file)) return write_through(file, bytes, size);
    if (__write_opened) return __write_opened(file, bytes, size);
    fail(file, EBADF);
    return 0;
}

static NOINLINE int write_byte(byte c, FILE *file) {
    if (writes_directly(file) && __system_write(file->descriptor, &c, 1) == 1) return c;
    return __write_bytes(file, &c, 1) ? c : EOF;
}

INLINE int put(int c, FILE *file) { return file->next < file->write_end ? *file->next++ = c : write_byte(c, file); }

int fputc(int c, FILE *file) { return put(c, file); }
int putc(int c, FILE *file) { return put(c, file); }
int putchar(int c) { return write_byte(c, stdout); }

int fputs(const char *text, FILE *file) {
    size_t length = strlen(text);
    return __write_bytes(file, text, length) == length ? 1 : EOF;
}

int puts(const char *text) {
    size_t length = strlen(text);
    return __write_bytes(stdout, text, length) == length && putchar('\n') != EOF ? (int)length + 1 : EOF;
}

size_t fwrite(const void *elements, size_t size, size_t count, FILE *file) {
    size_t total = size * count, done = total ? __write_bytes(file, elements, total) : 0;
    return done == 0 ? 0 : done == total ? count : done / size;
}

/* Reads past the buffer. Returns how many bytes came, and 0 at the end or on an error. */
static NOINLINE size_t read_through(FILE *file, void *to, size_t size) {
    if (!(file->flags & READABLE)) return !fail(file, EBADF);
    if (file->flags & AT_END) return 0;
    if (file->write_end && __flush_opened(file) == EOF) return 0;
    file->next = file->read_end = NULL;
    int count = file->device->read(file->descriptor, to, size);
    if (count < 0) return !fail(file, -count);
    if (count == 0) file->flags |= AT_END;
    return count;
}

NOINLINE int __refill(FILE *file) {
    size_t count = read_through(file, file->buffer, file->flags & UNBUFFERED ? 1 : file->capacity);
    if (count == 0) return EOF;
    file->next = file->buffer;
    file->read_end = file->buffer + count;
    return *file->next;
}

static NOINLINE int refill_and_get(FILE *file) { return __refill(file) == EOF ? EOF : *file->next++; }

INLINE int get(FILE *file) { return file->next < file->read_end ? *file->next++ : refill_and_get(file); }

/* Returns how many bytes can be taken now, after reading more if there are none. */
INLINE size_t available(FILE *file) {
    return file->next < file->read_end || __refill(file) != EOF ? file->read_end - file->next : 0;
}

int fgetc(FILE *file) { return get(file); }
int getc(FILE *file) { return get(file); }
int getchar(void) { return get(stdin); }

int ungetc(int c, FILE *file) {
    if (c == EOF || !(file->flags & READABLE)) return EOF;
    if (!file->read_end) {
        if (__settle(file) == EOF) return EOF;
        file->next = file->read_end = file->buffer;
    }
    if (file->next == file->buffer - PUSHBACK) return EOF;
    file->flags &= ~AT_END;
    return *--file->next = c;
}

size_t fread(void *elements, size_t size, size_t count, FILE *file) {
    size_t total = size * count, done = 0;
    while (done < total) {
        byte *to = (byte *)elements + done;
        size_t part = total - done;
        if (file->next >= file->read_end && part >= file->capacity) {
            part = read_through(file, to, part);
        } else if ((part = smaller(part, available(file)))) {
            memcpy(to, file->next, part);
            file->next += part;
        }
        if (part == 0) return done / size;
        done += part;
    }
    return total ? count : 0;
}

/* Copies at most `limit` bytes, up to and including a delimiter. Returns how many it copied. */
static size_t read_until(FILE *file, char *to, size_t limit, byte delimiter) {
    size_t length = 0;
    for (size_t part; length < limit && (part = smaller(limit - length, available(file)));) {
        const byte *found = memchr(file->next, delimiter, part);
        if (found) part = found + 1 - file->next;
        memcpy(to + length, file->next, part);
        file->next += part;
        length += part;
        if (found) break;
    }
    return length;
}

char *fgets(char *line, int size, FILE *file) {
    if (size <= 0) return NULL;
    size_t length = read_until(file, line, size - 1, '\n');
    if (length == 0 && size > 1) return NULL;
    line[length] = 0;
    return line;
}

char *gets(char *line) {
    size_t length = read_until(stdin, line, -1, '\n');
    if (length == 0) return NULL;
    line[length - (line[length - 1] == '\n')] = 0;
    return line;
}

int getdelim(char **line, size_t *size, int delimiter, FILE *file) {
    size_t length = 0;
    if (!*line) *size = 0;
    do {
        if (length + 1 >= *size) {
            size_t larger_size = *size < 60 ? 120 : 2 * *size;
            char *larger = realloc(*line, larger_size);
            if (!larger) return fail(file, ENOMEM);
            *line = larger, *size = larger_size;
        }
        length += read_until(file, *line + length, *size - 1 - length, delimiter);
    } while (length + 1 == *size && (*line)[length - 1] != (char)delimiter);
    (*line)[length] = 0;
    return length ? (int)length : -1;
}

int getline(char **line, size_t *size, FILE *file) { return getdelim(line, size, '\n', file); }

int fseek(FILE *file, long offset, int origin) {
    if (__settle(file) == EOF || posix_result(file->device->seek(file->descriptor, offset, origin)) < 0) return -1;
    file->next = file->read_end = NULL;
    file->flags &= ~AT_END;
    return 0;
}

long ftell(FILE *file) {
    int origin = file->write_end && file->flags & APPENDS ? SEEK_END : SEEK_CUR;
    long position = posix_result(file->device->seek(file->descriptor, 0, origin));
    if (position < 0) return -1;
    if (file->write_end) return position + (file->next - file->buffer);
    return file->read_end ? position - (file->read_end - file->next) : position;
}

int fgetpos(FILE *file, fpos_t *position) { return (position->__offset = ftell(file)) < 0 ? -1 : 0; }
int fsetpos(FILE *file, const fpos_t *position) { return fseek(file, position->__offset, SEEK_SET); }

void rewind(FILE *file) {
    fseek(file, 0, SEEK_SET);
    clearerr(file);
}

void clearerr(FILE *file) { file->flags &= ~(AT_END | FAILED); }
int feof(FILE *file) { return (file->flags & AT_END) != 0; }
int ferror(FILE *file) { return (file->flags & FAILED) != 0; }
int fileno(FILE *file) { return file->flags & IN_MEMORY ? posix_result(-EBADF) : file->descriptor; }
int fseeko(FILE *file, off_t offset, int origin) { return fseek(file, offset, origin); }
off_t ftello(FILE *file) { return ftell(file); }

/* No thread is interrupted inside the library, so the plain functions take no lock either. */
int getc_unlocked(FILE *file) { return get(file); }
int getchar_unlocked(void) { return get(stdin); }
int putc_unlocked(int c, FILE *file) { return put(c, file); }
int putchar_unlocked(int c) { return putchar(c); }

void perror(const char *prefix) {
    const char *message = strerror(errno);
    if (prefix && *prefix) __write_bytes(stderr, prefix, strlen(prefix)), __write_bytes(stderr, ": ", 2);
    __write_bytes(stderr, message, strlen(message));
    write_byte('\n', stderr);
}
