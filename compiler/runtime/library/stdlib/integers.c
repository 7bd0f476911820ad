/* Reading integers from text (C11 7.22.1, 7.8.2), and the small functions of integer arithmetic (7.22.6). */
#include <inttypes.h>
#include <limits.h>
#include <stdlib.h>

#include "../internal.h"

struct parsed {
    u64 magnitude;
    bool negative, overflowed;
};

static const char *skip_prefix(const char *text, int *base) {
    bool hexadecimal = text[0] == '0' && (text[1] | 32) == 'x' && digit_value(text[2]) < 16;
    if (*base == 0) *base = hexadecimal ? 16 : text[0] == '0' ? 8 : 10;
    return hexadecimal && *base == 16 ? text + 2 : text;
}

static void parse(const char *text, char **end, int base, struct parsed *result) {
    const char *next = text;
    while (is_space(*next)) next++;
    result->negative = *next == '-';
    result->overflowed = false;
    if (*next == '-' || *next == '+') next++;
    if (base != 10) next = skip_prefix(next, &base);
    if (base < 2 || base > 36) errno = EINVAL, base = 0;
    const char *first = next;
    u32 high = 0, low = 0;
    unsigned digit;
    for (; (digit = digit_value(*next)) < (unsigned)base && low < 1 << 26; next++) low = low * base + digit;
    for (; (digit = digit_value(*next)) < (unsigned)base; next++) {
        u64 low_product = (u64)low * (u32)base + digit;
        u64 high_product = (u64)high * (u32)base + high_half(low_product);
        if (unlikely(high_half(high_product))) result->overflowed = true;
        high = high_product, low = low_product;
    }
    result->magnitude = from_halves(high, low);
    if (end) *end = (char *)(next == first ? text : next);
}

/* A signed type reaches one further below zero than above it; an unsigned one wraps when negated. */
static u64 convert(const char *text, char **end, int base, bool is_signed, u64 largest) {
    struct parsed parsed;
    parse(text, end, base, &parsed);
    if (is_signed && parsed.negative) largest++;
    if (parsed.overflowed || parsed.magnitude > largest) {
        errno = ERANGE;
        return largest;
    }
    return parsed.negative ? -parsed.magnitude : parsed.magnitude;
}

long strtol(const char *text, char **end, int base) { return convert(text, end, base, true, LONG_MAX); }
long long strtoll(const char *text, char **end, int base) { return convert(text, end, base, true, LLONG_MAX); }
intmax_t strtoimax(const char *text, char **end, int base) { return strtoll(text, end, base); }
uintmax_t strtoumax(const char *text, char **end, int base) { return strtoull(text, end, base); }

unsigned long strtoul(const char *text, char **end, int base) {
    return convert(text, end, base, false, ULONG_MAX);
}

unsigned long long strtoull(const char *text, char **end, int base) {
    return convert(text, end, base, false, ULLONG_MAX);
}

/* Up to nine plain digits cannot overflow. */
int atoi(const char *text) {
    const char *next = text;
    unsigned value = 0;
    for (unsigned digit; (digit = *next - '0') < 10; next++) value = value * 10 + digit;
    return next != text && next - text <= 9 ? (int)value : strtol(text, NULL, 10);
}

long atol(const char *text) { return atoi(text); }
long long atoll(const char *text) { return strtoll(text, NULL, 10); }

int abs(int value) { return value < 0 ? -(unsigned)value : value; }
long labs(long value) { return abs(value); }
long long llabs(long long value) { return value < 0 ? -(u64)value : value; }
intmax_t imaxabs(intmax_t value) { return llabs(value); }

div_t div(int a, int b) { return (div_t){a / b, a % b}; }
ldiv_t ldiv(long a, long b) { return (ldiv_t){a / b, a % b}; }
lldiv_t lldiv(long long a, long long b) { return (lldiv_t){a / b, a % b}; }
imaxdiv_t imaxdiv(intmax_t a, intmax_t b) { return (imaxdiv_t){a / b, a % b}; }
