/* The functions that glibc's headers turn standard calls into under _FORTIFY_SOURCE. Each is told how much `room` there
   is in its destination, and aborts where the standard function would overrun it. */
#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <syslog.h>
#include <unistd.h>
#include <wchar.h>

#include "../stdio/format.h"

/* Returns `size` if it fits, and otherwise aborts. */
static size_t fit(size_t size, size_t room) {
    if (size <= room) return size;
    fputs("buffer overflow detected\n", stderr);
    abort();
}

#define SIZED(result, name, to_type, from_type)                                       \
    result __##name##_chk(to_type to, from_type from, size_t size, size_t room) {     \
        return name(to, from, fit(size, room));                                       \
    }

SIZED(void *, memcpy, void *, const void *) SIZED(void *, memmove, void *, const void *)
SIZED(void *, mempcpy, void *, const void *) SIZED(void *, memset, void *, int)
SIZED(char *, strncpy, char *, const char *) SIZED(char *, stpncpy, char *, const char *)
SIZED(wchar_t *, wmemcpy, wchar_t *, const wchar_t *) SIZED(wchar_t *, wmemmove, wchar_t *, const wchar_t *)
SIZED(wchar_t *, wmemset, wchar_t *, wchar_t) SIZED(wchar_t *, wcsncpy, wchar_t *, const wchar_t *)
SIZED(size_t, mbstowcs, wchar_t *, const char *) SIZED(size_t, wcstombs, char *, const wchar_t *)
SIZED(ssize_t, read, int, void *) SIZED(ssize_t, readlink, const char *, char *)

char *__strcpy_chk(char *to, const char *from, size_t room) { return memcpy(to, from, fit(strlen(from) + 1, room)); }
char *__stpcpy_chk(char *to, const char *from, size_t room) { return fit(strlen(from) + 1, room), stpcpy(to, from); }
void __explicit_bzero_chk(void *block, size_t size, size_t room) { explicit_bzero(block, fit(size, room)); }
char *__getcwd_chk(char *buffer, size_t size, size_t room) { return getcwd(buffer, fit(size, room)); }
char *__realpath_chk(const char *path, char *to, size_t room) { return fit(PATH_MAX, room), realpath(path, to); }
int __gethostname_chk(char *name, size_t size, size_t room) { return gethostname(name, fit(size, room)); }
long __fdelt_chk(long descriptor) { return fit(descriptor, 1023) / 32; }
int __open_2(const char *path, int flags) { return open(path, flags, 0); }
int __open64_2(const char *path, int flags) { return open(path, flags, 0); }
int __openat_2(int folder, const char *path, int flags) { return openat(folder, path, flags, 0); }

char *__strncat_chk(char *to, const char *from, size_t most, size_t room) {
    return fit(strlen(to) + strnlen(from, most) + 1, room), strncat(to, from, most);
}

char *__strcat_chk(char *to, const char *from, size_t room) { return __strncat_chk(to, from, strlen(from), room); }

wchar_t *__wcscpy_chk(wchar_t *to, const wchar_t *from, size_t room) {
    return wmemcpy(to, from, fit(wcslen(from) + 1, room));
}

wchar_t *__wcscat_chk(wchar_t *to, const wchar_t *from, size_t room) {
    return fit(wcslen(to) + wcslen(from) + 1, room), wcscat(to, from);
}

wchar_t *__wcsncat_chk(wchar_t *to, const wchar_t *from, size_t limit, size_t room) {
    return fit(wcslen(to) + wcsnlen(from, limit) + 1, room), wcsncat(to, from, limit);
}

size_t __mbsrtowcs_chk(wchar_t *to, const char **text, size_t limit, mbstate_t *state, size_t room) {
    return mbsrtowcs(to, text, fit(limit, room), state);
}

size_t __wcsrtombs_chk(char *to, const wchar_t **text, size_t size, mbstate_t *state, size_t room) {
    return wcsrtombs(to, text, fit(size, room), state);
}

ssize_t __readlinkat_chk(int folder, const char *path, char *text, size_t size, size_t room) {
    return readlinkat(folder, path, text, fit(size, room));
}

ssize_t __pread_chk(int descriptor, void *buffer, size_t size, off_t offset, size_t room) {
    return pread(descriptor, buffer, fit(size, room), offset);
}

int __poll_chk(struct pollfd *entries, nfds_t count, int timeout, size_t room) {
    return poll(entries, fit(count, room / sizeof *entries), timeout);
}

char *__fgets_chk(char *line, size_t room, int size, FILE *file) {
    /* Only a line that is really too long is an overrun. */
    char *result = fgets(line, size > 0 ? smaller(size, room) : 0, file);
    if (result && strlen(line) + 1 == room && room > 1 && line[room - 2] != '\n' && ungetc(getc(file), file) != EOF)
        fit(size, room);
    return result;
}

size_t __fread_chk(void *elements, size_t room, size_t size, size_t count, FILE *file) {
    return fread(elements, size, size ? fit(count, room / size) : count, file);
}

int __vsnprintf_chk(char *text, size_t size, int level, size_t room, const char *format, va_list arguments) {
    return vsnprintf(text, fit(size, room), format, arguments);
}

int __vsprintf_chk(char *text, int level, size_t room, const char *format, va_list arguments) {
    int length = vsnprintf(text, room, format, arguments);
    return length < 0 ? length : (int)fit(length + 1, room) - 1;
}

int __vprintf_chk(int level, const char *format, va_list list) { return vprintf(format, list); }
int __vfprintf_chk(FILE *file, int level, const char *format, va_list list) { return vfprintf(file, format, list); }
int __vdprintf_chk(int to, int level, const char *format, va_list list) { return vdprintf(to, format, list); }
int __vasprintf_chk(char **text, int level, const char *format, va_list list) { return vasprintf(text, format, list); }

void __vsyslog_chk(int priority, int level, const char *format, va_list list) { vsyslog(priority, format, list); }

VARIADIC(__syslog_chk(int priority, int level, const char *format, ...), (vsyslog(priority, format, arguments), 0))
VARIADIC(__printf_chk(int level, const char *format, ...), vprintf(format, arguments))
VARIADIC(__fprintf_chk(FILE *file, int level, const char *format, ...), vfprintf(file, format, arguments))
VARIADIC(__dprintf_chk(int to, int level, const char *format, ...), vdprintf(to, format, arguments))
VARIADIC(__asprintf_chk(char **text, int level, const char *format, ...), vasprintf(text, format, arguments))
VARIADIC(__sprintf_chk(char *text, int level, size_t room, const char *format, ...),
         __vsprintf_chk(text, level, room, format, arguments))
VARIADIC(__snprintf_chk(char *text, size_t size, int level, size_t room, const char *format, ...),
         __vsnprintf_chk(text, size, level, room, format, arguments))
