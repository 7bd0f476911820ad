/* Formatted output (C11 7.21.6.1). print_float.c has the conversions of floating-point numbers. */
#include <stdlib.h>
#include <string.h>
#include <wchar.h>

#include "file.h"
#include "format.h"

static NOINLINE void drain(struct output *out) {
    size_t length = out->next - out->start;
    if (out->file && __write_bytes(out->file, out->start, length) != length) out->failed = true;
    out->earlier += length;
    out->next = out->start = out->space;
    out->end = out->space + sizeof out->space;
}

/* Finds room for as many of the `wanted` bytes as fit, and for at least one. Returns the end of that room. */
INLINE char *make_room(struct output *out, size_t wanted) {
    if (unlikely(out->next == out->end)) drain(out);
    return out->next + smaller(wanted, out->end - out->next);
}

/* Fills the room that is left, drains it, and goes on with the rest of the text. */
static NOINLINE void put_in_pieces(struct output *out, const char *text, size_t length) {
    for (size_t piece; length > 0; text += piece, length -= piece) {
        char *end = make_room(out, length);
        piece = end - out->next;
        __put_text(out, text, piece);
    }
}

NOINLINE void __put_text(struct output *out, const char *text, size_t length) {
    char *next = out->next;
    if (unlikely(length > (size_t)(out->end - next))) return put_in_pieces(out, text, length);
    for (char *end = out->next = next + length; next != end;) *next++ = *text++;
}

NOINLINE void __put_repeated(struct output *out, char c, int count) {
    while (count > 0) {
        char *end = make_room(out, count), *next = out->next;
        count -= end - next;
        out->next = end;
        do *next++ = c;
        while (next != end);
    }
}

/* Puts the bytes before a zero or `stop`, and returns the place of that byte. */
INLINE const char *put_until(struct output *out, const char *text, char stop) {
    char *next = out->next, *end = out->end;
    for (char c; (c = *text) && c != stop; text++) {
        if (unlikely(next == end)) {
            out->next = next;
            drain(out);
            next = out->next, end = out->end;
        }
        *next++ = c;
    }
    out->next = next;
    return text;
}

NOINLINE int __begin_field(struct output *out, const struct conversion *conversion, const char *prefix, int length) {
    int prefix_length = 0;
    while (prefix[prefix_length]) prefix_length++;
    int padding = conversion->width - prefix_length - length;
    if (padding > 0 && !(conversion->flags & (LEFT | ZEROS))) __put_repeated(out, ' ', padding);
    if (prefix_length > 0) __put_text(out, prefix, prefix_length);
    if (conversion->flags & LEFT) return padding;
    if (padding > 0 && conversion->flags & ZEROS) __put_repeated(out, '0', padding);
    return 0;
}

static NOINLINE void put_field(struct output *out, const struct conversion *conversion, const char *prefix, int zeros,
                               const char *text, int length) {
    int after = conversion->width || *prefix ? __begin_field(out, conversion, prefix, zeros + length) : 0;
    if (zeros > 0) __put_repeated(out, '0', zeros);
    __put_text(out, text, length);
    if (after > 0) __put_repeated(out, ' ', after);
}

/* Takes four digits at a time off a large number, dividing 16 bits at a time so as to need no wide division. */
INLINE char *wide_decimal_digits(char *first, u64 value) {
    u32 high = high_half(value), low = value;
    while (high) {
        u32 upper = high % 10000 << 16 | low >> 16, lower = upper % 10000 << 16 | (low & 0xffff);
        high /= 10000;
        low = upper / 10000 << 16 | lower / 10000;
        u32 group = lower % 10000;
        for (int i = 0; i < 4; i++, group /= 10) *--first = '0' + group % 10;
    }
    return decimal_digits(first, low);
}

static void put_integer(struct output *out, struct conversion *conversion, u64 value, const char *prefix) {
    char digits[64], *end = digits + sizeof digits, *first = end, letter = conversion->letter;
    if (letter == 'd' || letter == 'u') {
        first = wide_decimal_digits(end, value);
    } else {
        const char *alphabet = letter == 'X' ? "0123456789ABCDEF" : "0123456789abcdef";
        int bits = letter == 'o' ? 3 : letter == 'b' ? 1 : 4;
        for (u32 high = high_half(value), low = value; high | low; high >>= bits) {
            *--first = alphabet[low & ((1 << bits) - 1)];
            low = low >> bits | high << (32 - bits);
        }
        if (conversion->flags & ALTERNATE && value && letter != 'o')
            prefix = letter == 'X' ? "0X" : letter == 'b' ? "0b" : "0x";
    }
    int length = end - first, zeros = (conversion->precision < 0 ? 1 : conversion->precision) - length;
    if (zeros <= 0) zeros = letter == 'o' && conversion->flags & ALTERNATE;
    if (conversion->precision >= 0) conversion->flags &= ~ZEROS;
    if (conversion->width | *prefix | zeros) put_field(out, conversion, prefix, zeros, first, length);
    else __put_text(out, first, length);
}

static void put_string(struct output *out, struct conversion *conversion, const char *text) {
    if (!text) text = "(null)";
    if (conversion->width == 0 && conversion->precision < 0) {
        put_until(out, text, 0);
        return;
    }
    int length = 0;
    while (length != conversion->precision && text[length]) length++;
    conversion->flags &= ~ZEROS;
    put_field(out, conversion, "", 0, text, length);
}

/* The precision and width count bytes of UTF-8. */
static void put_wide_string(struct output *out, struct conversion *conversion, const wchar_t *text) {
    char bytes[MB_CUR_MAX];
    size_t length = 0, count = 0, limit = conversion->precision < 0 ? -1 : conversion->precision;
    for (; length < limit && text[count]; count++) {
        int size = wctomb(bytes, text[count]);
        if (size < 0) out->failed = true;
        if (size < 0 || length + size > limit) break;
        length += size;
    }
    conversion->flags &= ~ZEROS;
    int after = __begin_field(out, conversion, "", length);
    for (size_t i = 0; i < count; i++) __put_text(out, bytes, wctomb(bytes, text[i]));
    __put_repeated(out, ' ', after);
}

INLINE unsigned flag_for(char c) {
    return c == '0' ? ZEROS : c == '-' ? LEFT : c == '+' ? PLUS : c == ' ' ? SPACE : c == '#' ? ALTERNATE : 0;
}

INLINE int read_number(const char **format) {
    unsigned number = 0;
    for (unsigned digit; (digit = **format - '0') < 10; ++*format) number = number * 10 + digit;
    return number;
}

/* Returns the place of the argument that "%N$" means. A 64-bit argument takes an even pair of words, so the format is
   searched for what it says of each earlier argument. */
static NOINLINE va_list numbered_argument(const struct output *out, int number) {
    u32 address = (u32)out->arguments;
    for (int earlier = 1; earlier < number; earlier++) {
        u32 size = 4;
        for (const char *next = out->format; *next;) {
            if (*next++ != '%' || (*next == '%' && next++) || read_number(&next) != earlier || *next != '$') continue;
            while (*next && *next < 'A') next++;
            /* The 64-bit conversions are a, e, f and g, and those with j, ll or L. */
            unsigned letter = (next[*next == 'l'] | 32) - 'a';
            if (letter < 12 && 0xa71 >> letter & 1) size = 8;
        }
        address = (address + 2 * size - 1) & -size;
    }
    return (va_list)address;
}

/* Reads a width or a precision: a number, a star, or a star with the number of its argument. */
INLINE int read_amount(const struct output *out, const char **format, va_list *arguments) {
    bool is_star = **format == '*';
    *format += is_star;
    int number = read_number(format);
    if (!unlikely(is_star)) return number;
    if (**format != '$') return va_arg(*arguments, int);
    ++*format;
    return *(int *)numbered_argument(out, number);
}

/* Reads the flags, the width and the precision. What looks like a width chooses the argument if `$` follows it. */
INLINE const char *read_layout(const struct output *out, const char *format, va_list *arguments,
                               struct conversion *conversion) {
    for (;; format++) {
        for (unsigned flag; (flag = flag_for(*format)) || *format == '\''; format++) conversion->flags |= flag;
        conversion->width = read_amount(out, &format, arguments);
        if (!unlikely(*format == '$')) break;
        *arguments = numbered_argument(out, conversion->width);
    }
    if (conversion->width < 0) conversion->width = -conversion->width, conversion->flags |= LEFT;
    if (*format == '.') {
        format++;
        conversion->precision = read_amount(out, &format, arguments);
    }
    return format;
}

INLINE u64 integer_argument(va_list *arguments, enum size size, bool is_signed) {
    if (size == LONG_LONG) return va_arg(*arguments, u64);
    int value = va_arg(*arguments, int);
    if (is_signed) return size == CHAR ? (signed char)value : size == SHORT ? (short)value : value;
    return size == CHAR ? (byte)value : size == SHORT ? (unsigned short)value : (u32)value;
}

/* Returns false if there is no such conversion. */
INLINE bool convert(struct output *out, struct conversion *conversion, enum size size, va_list *arguments) {
    switch (conversion->letter) {
    case 'd': case 'i': {
        long long value = integer_argument(arguments, size, true);
        conversion->letter = 'd';
        put_integer(out, conversion, value < 0 ? -(u64)value : value, sign_prefix(value < 0, conversion->flags));
        return true;
    }
    case 'u': case 'o': case 'x': case 'X': case 'b':
        put_integer(out, conversion, integer_argument(arguments, size, false), "");
        return true;
    case 'p': {
        u32 address = va_arg(*arguments, u32);
        conversion->flags |= ALTERNATE;
        if (address) put_integer(out, conversion, address, "");
        else put_string(out, conversion, "(nil)");
        return true;
    }
    case 'c': {
        char bytes[MB_CUR_MAX];
        int code = va_arg(*arguments, int), length = 1;
        bytes[0] = code;
        conversion->flags &= ~ZEROS;
        if (size == LONG && (length = wctomb(bytes, code)) < 0) out->failed = true;
        else put_field(out, conversion, "", 0, bytes, length);
        return true;
    }
    case 's': {
        const void *text = va_arg(*arguments, void *);
        if (size == LONG && text) put_wide_string(out, conversion, text);
        else put_string(out, conversion, text);
        return true;
    }
    case 'a': case 'A': case 'e': case 'E': case 'f': case 'F': case 'g': case 'G':
        out->put_float(out, conversion, va_arg(*arguments, double));
        return true;
    case 'n':
        store_integer(va_arg(*arguments, void *), size, out->earlier + (out->next - out->start));
        return true;
    case '%':
        __put_text(out, "%", 1);
        return true;
    default:
        return false;
    }
}

static int put_formatted(struct output *out, const char *format, va_list given) {
    va_list arguments;
    va_copy(arguments, given);
    out->format = format, out->arguments = given;
    out->start = out->next;
    out->earlier = 0;
    out->failed = false;
    while (*(format = put_until(out, format, '%'))) {
        const char *percent = format++;
        struct conversion conversion = {0, 0, -1, 0};
        if (*format <= '9') format = read_layout(out, format, &arguments, &conversion);
        enum size size = read_size(&format);
        if ((conversion.letter = *format)) format++;
        if (!convert(out, &conversion, size, &arguments)) __put_text(out, percent, format - percent);
    }
    va_end(arguments);
    if (out->file) drain(out);
    return out->failed ? -1 : (int)(out->earlier + (out->next - out->start));
}

INLINE int put_to_file(struct output *out, FILE *file, const char *format, va_list arguments) {
    out->next = out->space;
    out->end = out->space + sizeof out->space;
    out->file = file;
    return put_formatted(out, format, arguments);
}

int vfprintf(FILE *file, const char *format, va_list arguments) {
    struct output out;
    out.put_float = __put_float;
    return put_to_file(&out, file, format, arguments);
}

static int vprintf_without_floats(const char *format, va_list arguments) {
    struct output out;
    out.put_float = NULL;
    return put_to_file(&out, stdout, format, arguments);
}

int vsnprintf(char *text, size_t size, const char *format, va_list arguments) {
    struct output out;
    size_t room = size ? smaller(size - 1, ~(u32)text / 2) : 0;
    out.next = text;
    out.end = text + room;
    out.file = NULL;
    out.put_float = __put_float;
    int length = put_formatted(&out, format, arguments);
    if (size > 0) text[out.start == text ? (size_t)(out.next - text) : room] = 0;
    return length;
}

int vasprintf(char **text, const char *format, va_list arguments) {
    va_list again;
    va_copy(again, arguments);
    int length = vsnprintf(NULL, 0, format, again);
    va_end(again);
    *text = length < 0 ? NULL : malloc(length + 1);
    return *text ? vsprintf(*text, format, arguments) : -1;
}

int vdprintf(int descriptor, const char *format, va_list arguments) {
    FILE file = {.device = &__descriptor_device, .descriptor = descriptor, .flags = WRITABLE | UNBUFFERED};
    return vfprintf(&file, format, arguments);
}

int vprintf(const char *format, va_list arguments) { return vfprintf(stdout, format, arguments); }
int vsprintf(char *text, const char *format, va_list arguments) { return vsnprintf(text, -1, format, arguments); }

VARIADIC(printf(const char *format, ...), vfprintf(stdout, format, arguments))
VARIADIC(fprintf(FILE *file, const char *format, ...), vfprintf(file, format, arguments))
VARIADIC(sprintf(char *text, const char *format, ...), vsnprintf(text, -1, format, arguments))
VARIADIC(snprintf(char *text, size_t size, const char *format, ...), vsnprintf(text, size, format, arguments))
VARIADIC(asprintf(char **text, const char *format, ...), vasprintf(text, format, arguments))
VARIADIC(dprintf(int descriptor, const char *format, ...), vdprintf(descriptor, format, arguments))

/* The compiler calls this in place of printf when it sees that the format has no floating-point conversion. */
VARIADIC(__printf_without_floats(const char *format, ...), vprintf_without_floats(format, arguments))

wint_t putwchar(wchar_t wide) { return __printf_without_floats("%lc", wide) < 0 ? WEOF : (wint_t)wide; }

/* The conversions mean the same in a wide format, so it is enough to narrow the format. */
static int print_wide(const wchar_t *wide, va_list arguments) {
    size_t size = wcstombs(NULL, wide, 0) + 1;
    char *format = size ? malloc(size) : NULL;
    if (!format) return -1;
    wcstombs(format, wide, size);
    int result = vprintf(format, arguments);
    free(format);
    return result;
}

VARIADIC(wprintf(const wchar_t *format, ...), print_wide(format, arguments))
