/* Formatted input (C11 7.21.6.2). */
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <wchar.h>

#include "../math/bits.h"
#include "file.h"
#include "format.h"
#include "scanner.h"

#define NO_LIMIT ((size_t)-1)

struct byte_set {
    u32 words[8];
};

static NOINLINE void skip_space(struct scanner *scanner) {
    while (is_space(peek(scanner))) advance(scanner);
}

/* A number that is too large becomes the nearest that a long, or a long long, can hold. */
static bool scan_integer(struct scanner *scanner, unsigned base, bool is_signed, enum size size, void *to) {
    int sign = peek(scanner);
    if (sign == '-' || sign == '+') advance(scanner);
    bool zero = base != 10 && __accept(scanner, '0');
    if (zero && base != 8 && __accept(scanner, 'x')) base = 16;
    if (base == 0) base = zero ? 8 : 10;
    size_t start = scanner->taken;
    u64 value = 0, largest = (size == LONG_LONG ? ULLONG_MAX : ULONG_MAX);
    bool overflowed = false;
    for (unsigned digit; (digit = digit_value(peek(scanner))) < base; advance(scanner)) {
        u64 low = (u64)(u32)value * base + digit, high = (u64)high_half(value) * base + high_half(low);
        overflowed |= high_half(high) != 0;
        value = from_halves(high, low);
    }
    if (!zero && scanner->taken == start) return false;
    if (is_signed) largest = largest / 2 + (sign == '-');
    if (overflowed || value > largest) value = largest, errno = ERANGE;
    else if (sign == '-') value = -value;
    if (to) store_integer(to, size, value);
    return true;
}

static bool scan_real(struct scanner *scanner, enum size size, void *to) {
    size_t good;
    double value = __scan_float(scanner, size >= LONG ? DOUBLE : SINGLE, &good);
    /* "infinit" is no number, and it is too late to give back all but its "inf". */
    if (good != scanner->taken && size_class(value) == size_class(HUGE_VAL)) return false;
    if (good && to && size >= LONG) *(double *)to = value;
    else if (good && to) *(float *)to = value;
    return good != 0;
}

/* Reads the set that follows "%[", and returns the place of its closing bracket. */
static const char *read_set(const char *format, struct byte_set *set) {
    bool negated = *format == '^';
    const byte *next = (const byte *)format + negated;
    *set = (struct byte_set){{0}};
    for (const byte *first = next; *next && (*next != ']' || next == first); next++) {
        unsigned low = *next;
        if (next[1] == '-' && next[2] != ']' && next[2] >= low) next += 2;
        for (; low <= *next; low++) set->words[low / 32] |= 1u << low % 32;
    }
    for (int i = 0; negated && i < 8; i++) set->words[i] = ~set->words[i];
    return (const char *)next;
}

/* Reads the bytes that are in the set, or any bytes if there is no set. Wide characters are decoded from UTF-8. */
static bool scan_text(struct scanner *scanner, const struct byte_set *set, bool wide, void *to) {
    size_t start = scanner->taken, count = 0;
    mbstate_t state = {0};
    for (int c; (c = peek(scanner)) != EOF && (!set || set->words[c >> 5] >> (c & 31) & 1); advance(scanner)) {
        if (!wide) {
            if (to) ((char *)to)[count++] = c;
            continue;
        }
        int used = mbrtowc(to ? (wchar_t *)to + count : NULL, (const char *)scanner->next, 1, &state);
        if (used == -1) return false;
        if (used >= 0) count++;
        else if (scanner->limit != NO_LIMIT) scanner->limit++;
    }
    if (scanner->taken == start) return false;
    if (to && set && wide) ((wchar_t *)to)[count] = 0;
    else if (to && set) ((char *)to)[count] = 0;
    return true;
}

/* Scans for %c, %s or %[. `*format` points to the conversion's letter, and is left at its last byte. */
static NOINLINE bool scan_characters(struct scanner *scanner, const char **format, bool wide, void *to) {
    static const struct byte_set not_space = {{~(0x1fu << '\t'), ~1u, ~0u, ~0u, ~0u, ~0u, ~0u, ~0u}};
    struct byte_set set;
    const struct byte_set *wanted = **format == 'c' ? NULL : **format == 's' ? &not_space : &set;
    if (wanted == &set && !*(*format = read_set(*format + 1, &set))) return false;
    return scan_text(scanner, wanted, wide, to);
}

/* Scans for "%ms" and its like, reading ever larger pieces into a block from the heap. The function is weak so that the
   linker can leave it out, with the heap, when the compiler has seen that no format needs it. */
__attribute__((weak)) bool __scan_allocated(struct scanner *scanner, const char **format, enum size size, void *to) {
    const char *conversion = *format;
    size_t start = scanner->taken, limit = scanner->limit, length = 0;
    char *text = NULL;
    do {
        size_t room = 2 * length + 64;
        char *larger = realloc(text, room + 1);
        if (!larger) return free(text), false;
        text = larger, *format = conversion;
        scanner->limit = smaller(limit, start + room);
        scan_characters(scanner, format, false, text + length);
        length = scanner->taken - start;
    } while (scanner->taken == scanner->limit && scanner->limit != limit);
    text[length] = 0;
    void *result = length ? text : NULL;
    if (result && size == LONG && (result = reallocarray(NULL, length + 1, sizeof(wchar_t))))
        mbstowcs(result, text, length + 1);
    if (result != text) free(text);
    if (to) *(void **)to = result;
    else free(result);
    return result != NULL;
}

/* `*format` points to the conversion's letter, and is left at its last byte. */
INLINE bool scan_field(struct scanner *scanner, const char **format, enum size size, bool allocates, void *to) {
    switch (**format) {
    case 'd': return scan_integer(scanner, 10, true, size, to);
    case 'i': return scan_integer(scanner, 0, true, size, to);
    case 'u': return scan_integer(scanner, 10, false, size, to);
    case 'o': return scan_integer(scanner, 8, false, size, to);
    case 'x': case 'X': case 'p': return scan_integer(scanner, 16, false, size, to);
    case 'a': case 'A': case 'e': case 'E': case 'f': case 'F': case 'g': case 'G':
        return scan_real(scanner, size, to);
    case 'c': case 's': case '[': {
        const char *last = *format;
        bool matches = allocates ? __scan_allocated(scanner, &last, size, to)
                                 : scan_characters(scanner, &last, size == LONG, to);
        return *format = last, matches;
    }
    default: return false;
    }
}

static int scan(struct scanner *scanner, const char *format, va_list arguments) {
    int assigned = 0;
    for (; *format; format++) {
        if (is_space(*format)) {
            skip_space(scanner);
            continue;
        }
        if (*format != '%' || *++format == '%') {
            if (*format == '%') skip_space(scanner);
            int c = peek(scanner);
            if (c != (byte)*format) return c == EOF && assigned == 0 ? EOF : assigned;
            advance(scanner);
            continue;
        }
        void *to = *format == '*' ? format++, NULL : va_arg(arguments, void *);
        size_t width = 0;
        for (unsigned digit; (digit = *format - '0') < 10; format++) width = width * 10 + digit;
        bool allocates = *format == 'm';
        format += allocates;
        enum size size = read_size(&format);
        if (*format == 'n') {
            if (to) store_integer(to, size, scanner->taken);
            continue;
        }
        if (*format != 'c' && *format != '[') skip_space(scanner);
        if (peek(scanner) == EOF) return assigned == 0 ? EOF : assigned;
        if (width > 0 || *format == 'c') scanner->limit = scanner->taken + (width ? width : 1);
        if (!scan_field(scanner, &format, size, allocates, to)) break;
        scanner->limit = NO_LIMIT;
        assigned += to != NULL;
    }
    return assigned;
}

static int refill_from_file(struct scanner *scanner) {
    FILE *file = scanner->file;
    if (scanner->next) file->next = (byte *)scanner->next;
    int c = file->next < file->read_end ? *file->next : __refill(file);
    scanner->next = c == EOF ? NULL : file->next;
    scanner->end = c == EOF ? NULL : file->read_end;
    return c;
}

int vfscanf(FILE *file, const char *format, va_list arguments) {
    struct scanner scanner = {NULL, NULL, 0, NO_LIMIT, refill_from_file, file};
    int result = scan(&scanner, format, arguments);
    if (scanner.next) file->next = (byte *)scanner.next;
    return result;
}

/* Looks only a little way ahead for the end, so that a long text can be read piece by piece in linear time. */
static int refill_from_string(struct scanner *scanner) {
    scanner->end += strnlen((const char *)scanner->next, 16);
    return *scanner->next ? *scanner->next : EOF;
}

int vsscanf(const char *text, const char *format, va_list arguments) {
    struct scanner scanner = {(const byte *)text, (const byte *)text, 0, NO_LIMIT, refill_from_string, NULL};
    return scan(&scanner, format, arguments);
}

int vscanf(const char *format, va_list arguments) { return vfscanf(stdin, format, arguments); }

VARIADIC(scanf(const char *format, ...), vfscanf(stdin, format, arguments))
VARIADIC(fscanf(FILE *file, const char *format, ...), vfscanf(file, format, arguments))
VARIADIC(sscanf(const char *text, const char *format, ...), vsscanf(text, format, arguments))
