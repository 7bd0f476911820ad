/* What the parts of printf share, with each other and with scanf. */
#ifndef FORMAT_H
#define FORMAT_H

#include <stdarg.h>
#include <stdio.h>

#include "../internal.h"

/* Defines a variadic function, given the call that takes its arguments as a va_list. */
#define VARIADIC(signature, call)    \
    int signature {                  \
        va_list arguments;           \
        va_start(arguments, format); \
        int result = call;           \
        va_end(arguments);           \
        return result;               \
    }

/* What a length modifier asks for. size_t and ptrdiff_t are as wide as int. */
enum size { CHAR, SHORT, INT, LONG, LONG_LONG };

INLINE enum size read_size(const char **format) {
    char c = **format;
    if (c == 'h' || c == 'l') {
        bool doubled = (*format)[1] == c;
        *format += 1 + doubled;
        return c == 'l' ? LONG + doubled : SHORT - doubled;
    }
    if (c == 'j' || c == 'L') return ++*format, LONG_LONG;
    if (c == 'z' || c == 't') ++*format;
    return INT;
}

INLINE void store_integer(void *to, enum size size, u64 value) {
    if (size == CHAR) *(char *)to = value;
    else if (size == SHORT) *(short *)to = value;
    else if (size == LONG_LONG) *(u64 *)to = value;
    else *(int *)to = value;
}

enum { LEFT = 1, PLUS = 2, SPACE = 4, ALTERNATE = 8, ZEROS = 16 };

/* One conversion specification, such as %-8.3f. */
struct conversion {
    unsigned flags;
    int width;
    int precision; /* negative if none is given */
    char letter;
};

/* Formatted text collects between `start` and `end`. When that is full, the text goes to `file`, or is dropped if there
   is none. */
struct output {
    char *next, *end, *start;
    size_t earlier; /* how many bytes came before `start` */
    FILE *file;
    bool failed;
    /* The start of the format and of the arguments, from which "%2$s" finds its argument. */
    const char *format;
    va_list arguments;
    /* This is null in programs that are known to print no floating-point number, which then link none of that code. */
    void (*put_float)(struct output *, const struct conversion *, double);
    char space[256];
};

void __put_text(struct output *out, const char *text, size_t length);
void __put_repeated(struct output *out, char c, int count);
void __put_float(struct output *out, const struct conversion *conversion, double value);

/* Begins a field that holds a prefix, such as a sign, and `length` more bytes. It pads the field on the left and puts
   the prefix. Returns how many spaces must follow the field. */
int __begin_field(struct output *out, const struct conversion *conversion, const char *prefix, int length);

INLINE const char *sign_prefix(bool negative, unsigned flags) {
    return negative ? "-" : flags & PLUS ? "+" : flags & SPACE ? " " : "";
}

/* Writes a number backwards from `end`, and returns the place of its first digit. Zero has no digits. */
INLINE char *decimal_digits(char *end, u32 value) {
    for (; value; value /= 10) *--end = '0' + value % 10;
    return end;
}

#endif
