/* Opening, closing and naming files (C11 7.21.4, 7.21.5). */
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>

#include "../system/call.h"
#include "file.h"

enum { CAPACITY = 4096 };

extern void (*__flush_at_exit)(void);
extern size_t (*__write_opened)(FILE *, const void *, size_t);
extern int (*__flush_opened)(FILE *);
size_t __write_buffered(FILE *, const void *, size_t);
int __flush_buffered(FILE *);

/* The head of the list of opened streams. */
static FILE *newest;

static void flush_all(void) { fflush(NULL); }

int fflush(FILE *file) {
    if (file) return __settle(file);
    int result = 0;
    for (file = newest; file; file = file->older)
        if (file->write_end) result |= __settle(file);
    return result;
}

/* Returns the flags for open that a mode such as "rb+" stands for, or -1. */
static NOINLINE int open_flags(const char *mode) {
    int flags = *mode == 'r' ? O_RDONLY : *mode == 'w' ? O_WRONLY | O_CREAT | O_TRUNC
              : *mode == 'a' ? O_WRONLY | O_CREAT | O_APPEND : posix_result(-EINVAL);
    while (flags >= 0 && *++mode)
        flags = *mode == '+' ? (flags & ~O_ACCMODE) | O_RDWR : *mode == 'x' ? flags | O_EXCL : flags;
    return flags;
}

static int open_descriptor(const char *path, int flags) {
    int descriptor = flags < 0 ? -1 : posix_result(__system_open(path, flags, 0666));
    if (descriptor >= 0 && (flags & (O_APPEND | O_ACCMODE)) == (O_APPEND | O_WRONLY))
        __system_seek(descriptor, 0, SEEK_END);
    return descriptor;
}

static FILE *attach(FILE *file, int descriptor, int flags) {
    int access = flags & O_ACCMODE;
    file->next = file->read_end = file->write_end = NULL;
    file->device = &__descriptor_device, file->descriptor = descriptor;
    file->flags = (access != O_WRONLY ? READABLE : 0) | (access != O_RDONLY ? WRITABLE : 0) |
                  (flags & O_APPEND ? APPENDS : 0);
    __flush_at_exit = flush_all;
    __write_opened = __write_buffered;
    __flush_opened = __flush_buffered;
    return file;
}

static FILE *new_stream(int descriptor, int flags) {
    FILE *file = (descriptor | flags) < 0 ? NULL : malloc(sizeof *file + PUSHBACK + CAPACITY);
    if (!file) return NULL;
    file->buffer = (byte *)(file + 1) + PUSHBACK, file->capacity = CAPACITY, file->older = newest;
    newest = attach(file, descriptor, flags);
    if (descriptor == 1 || descriptor == 2) file->flags |= UNBUFFERED;
    return file;
}

/* SPIM and MARS cannot tell how a descriptor was opened, so there the mode is taken on trust. */
FILE *fdopen(int descriptor, const char *mode) {
    int actual = __system_call(SYS_fcntl, descriptor, F_GETFL), wanted = open_flags(mode);
    if (actual == -EBADF) return errno = EBADF, NULL;
    if (actual >= 0 && (actual & O_ACCMODE) != O_RDWR && (actual ^ wanted) & O_ACCMODE) return errno = EINVAL, NULL;
    if (actual >= 0 && wanted >= 0 && wanted & ~actual & O_APPEND)
        __system_call(SYS_fcntl, descriptor, F_SETFL, actual | O_APPEND);
    return new_stream(descriptor, wanted);
}

FILE *__open_in_memory(const struct device *device, void *handle, const char *mode) {
    FILE *file = new_stream(0, open_flags(mode));
    if (file) file->device = device, file->descriptor = (int)handle, file->flags |= IN_MEMORY;
    return file;
}

FILE *fopen(const char *path, const char *mode) {
    int flags = open_flags(mode), descriptor = open_descriptor(path, flags);
    FILE *file = new_stream(descriptor, flags);
    if (!file && descriptor >= 0) __system_close(descriptor);
    return file;
}

/* Returns the link to a file in the list of opened ones. The three standard streams are not in it. */
static FILE **link_to(FILE *file) {
    FILE **link = &newest;
    while (*link && *link != file) link = &(*link)->older;
    return *link ? link : NULL;
}

static int detach(FILE *file) {
    int settled = __settle(file), closed = file->device->close(file->descriptor);
    file->next = file->read_end = NULL;
    file->flags = 0;
    return posix_result(closed) < 0 ? EOF : settled;
}

int fclose(FILE *file) {
    int result = detach(file);
    FILE **link = link_to(file);
    if (link) {
        *link = file->older;
        free(file);
    }
    return result;
}

FILE *freopen(const char *path, const char *mode, FILE *file) {
    if (!path) return file;
    detach(file);
    int flags = open_flags(mode), descriptor = open_descriptor(path, flags);
    if (descriptor < 0) return NULL;
    attach(file, descriptor, flags);
    if (!file->buffer) file->flags &= ~READABLE;
    if (file->flags & WRITABLE && !link_to(file)) file->flags |= UNBUFFERED;
    return file;
}

/* A stream keeps its own buffer, and one that is unbuffered stays so. */
int setvbuf(FILE *file, char *buffer, int mode, size_t size) {
    if (mode != _IOFBF && mode != _IOLBF && mode != _IONBF) return EOF;
    file->flags = (file->flags & ~LINE_BUFFERED) | (mode == _IONBF ? UNBUFFERED : mode == _IOLBF ? LINE_BUFFERED : 0);
    return __settle(file);
}

void setbuf(FILE *file, char *buffer) { setvbuf(file, buffer, buffer ? _IOFBF : _IONBF, BUFSIZ); }
void setlinebuf(FILE *file) { setvbuf(file, NULL, _IOLBF, 0); }

int remove(const char *path) {
    int result = __system_unlink(path);
    return posix_result(result == -EISDIR ? __system_call(SYS_rmdir, path) : result);
}

int rename(const char *from, const char *to) { return posix_result(__system_rename(from, to)); }

/* The name is in /tmp or in the current folder, whichever the program may use. */
char *tmpnam(char *name) {
    static char own_name[L_tmpnam];
    static unsigned serial;
    if (!name) name = own_name;
    for (const char *folder = "/tmp/"; folder;) {
        char *next = stpcpy(stpcpy(name, folder), "file");
        for (unsigned digits = serial++, i = 0; i < 6; i++, digits /= 26) *next++ = 'a' + digits % 26;
        *next = 0;
        int descriptor = __system_open(name, O_RDONLY, 0);
        if (descriptor == -ENOENT) return name;
        if (descriptor >= 0) __system_close(descriptor);
        else folder = *folder ? "" : NULL;
    }
    errno = EACCES;
    return NULL;
}

FILE *tmpfile(void) {
    char name[L_tmpnam];
    FILE *file = tmpnam(name) ? fopen(name, "w+x") : NULL;
    if (file) remove(name);
    return file;
}
