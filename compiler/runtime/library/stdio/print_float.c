/* The floating-point conversions of printf, correctly rounded.

   A double is an integer times a power of two, so its decimal expansion ends. Its whole part gives up digits
   by division, and its fraction by multiplication, both exact. Only as many digits are made as are needed. */
#include "../math/big.h"
#include "format.h"

/* The value 0.DIGITS * 10^point. No double has more than 767 significant digits. */
struct decimal {
    int count, point;
    char digits[800];
};

static void take_whole_part(struct decimal *decimal, struct big *whole) {
    char *end = decimal->digits + sizeof decimal->digits, *first = end;
    for (; whole->length > 1; big_trim(whole)) {
        u32 rest = 0;
        for (int i = whole->length - 1; i >= 0; i--) {
            u32 upper = rest << 16 | whole->words[i] >> 16, lower = upper % 10000 << 16 | (whole->words[i] & 0xffff);
            whole->words[i] = upper / 10000 << 16 | lower / 10000;
            rest = lower % 10000;
        }
        for (int i = 0; i < 4; i++, rest /= 10) *--first = '0' + rest % 10;
    }
    if (whole->length > 0) first = decimal_digits(first, whole->words[0]);
    decimal->count = decimal->point = end - first;
    for (int i = 0; i < decimal->count; i++) decimal->digits[i] = first[i];
}

/* Multiplies a fraction by 10^9, and takes what is carried past its binary point as digits. The point comes after
   `words` words. */
static void take_nine_digits(struct decimal *decimal, struct big *fraction, int words) {
    __big_multiply_add(fraction, 1000000000, 0);
    u32 group = fraction->length > words ? fraction->words[--fraction->length] : 0;
    big_trim(fraction);
    char digits[9], *first = decimal_digits(digits + 9, group);
    if (decimal->count == 0) decimal->point -= first - digits;
    else while (first != digits) *--first = '0';
    while (first != digits + 9) decimal->digits[decimal->count++] = *first++;
}

/* Rounds to `count` digits: to nearest, and to an even digit on a tie. It drops trailing zeros. */
static void round_digits(struct decimal *decimal, int count, bool inexact) {
    char *digits = decimal->digits;
    if (count >= 0 && count < decimal->count) {
        for (int i = count + 1; i < decimal->count; i++) inexact |= digits[i] != '0';
        bool odd = count > 0 && digits[count - 1] & 1;
        if (digits[count] > '5' || (digits[count] == '5' && (inexact || odd))) {
            while (count > 0 && digits[count - 1] == '9') count--;
            if (count > 0) digits[count - 1]++;
            else digits[count++] = '1', decimal->point++;
        }
    }
    if (count < decimal->count) decimal->count = count < 0 ? 0 : count;
    while (decimal->count > 0 && digits[decimal->count - 1] == '0') decimal->count--;
    if (decimal->count == 0) decimal->point = 1;
}

/* Converts a value, rounded to `digits` digits. They are counted after the point if `fixed`, and otherwise in all. */
static void to_decimal(struct decimal *decimal, double value, int digits, bool fixed) {
    struct big number;
    int exponent;
    u64 integer = decompose(value, &exponent);
    int fraction_bits = exponent < 0 ? -exponent : 0, words = (fraction_bits + 31u) / 32;
    u64 whole = fraction_bits < 64 ? integer >> fraction_bits : 0;
    __big_set(&number, whole);
    if (exponent > 0) __big_shift_left(&number, exponent);
    take_whole_part(decimal, &number);

    __big_set(&number, whole ? integer - (whole << fraction_bits) : integer);
    __big_shift_left(&number, 32 * words - fraction_bits);
    while (number.length > 0 && decimal->count <= digits + (fixed ? decimal->point : 0))
        take_nine_digits(decimal, &number, words);
    round_digits(decimal, digits + (fixed ? decimal->point : 0), number.length > 0);
}

/* Puts `count` digits from position `from`. Those before the first and after the last are zeros. */
static void put_digits(struct output *out, const struct decimal *decimal, int from, int count) {
    if (from < 0) {
        int zeros = smaller(-from, count);
        __put_repeated(out, '0', zeros);
        from = 0, count -= zeros;
    }
    int known = from < decimal->count ? smaller(decimal->count - from, count) : 0;
    __put_text(out, decimal->digits + from, known);
    __put_repeated(out, '0', count - known);
}

/* Puts a number with `whole` digits before the point and `places` after it, and then the suffix, which is an exponent
   or "". */
static void put_number(struct output *out, const struct conversion *conversion, const char *prefix,
                       const struct decimal *decimal, int whole, int places, const char *suffix, int suffix_length) {
    int shown = whole > 0 ? whole : 1;
    bool has_point = places > 0 || conversion->flags & ALTERNATE;
    int after = __begin_field(out, conversion, prefix, shown + has_point + places + suffix_length);
    put_digits(out, decimal, whole - shown, shown);
    __put_text(out, ".", has_point);
    put_digits(out, decimal, whole, places);
    __put_text(out, suffix, suffix_length);
    __put_repeated(out, ' ', after);
}

static void put_scientific(struct output *out, const struct conversion *conversion, const char *prefix,
                           const struct decimal *decimal, int places, char letter) {
    char suffix[8], *end = suffix + sizeof suffix;
    int exponent = decimal->point - 1;
    char *first = decimal_digits(end, exponent < 0 ? -exponent : exponent);
    while (end - first < (letter == 'E' ? 2 : 1)) *--first = '0';
    *--first = exponent < 0 ? '-' : '+';
    *--first = letter | (conversion->letter & 32);
    put_number(out, conversion, prefix, decimal, 1, places, first, end - first);
}

static void put_hexadecimal(struct output *out, const struct conversion *conversion, const char *sign, double value) {
    enum { FRACTION_DIGITS = FRACTION_BITS / 4 };
    struct decimal hex;
    int exponent, places = conversion->precision, lower_case = conversion->letter & 32;
    u64 integer = decompose(value, &exponent);
    if (places >= 0 && places < FRACTION_DIGITS) {
        u64 unit = 1ULL << 4 * (FRACTION_DIGITS - places);
        integer = (integer + unit / 2 - !(integer & unit)) & -unit;
    }
    hex.count = 1 + FRACTION_DIGITS;
    hex.point = value == 0 ? 1 : exponent + FRACTION_BITS + 1;
    for (int i = FRACTION_DIGITS; i >= 0; i--, integer >>= 4)
        hex.digits[i] = "0123456789ABCDEF"[integer & 15] | lower_case;
    while (hex.count > 1 && hex.digits[hex.count - 1] == '0') hex.count--;
    char prefix[] = {*sign, '0', 'X' | lower_case, 0};
    put_scientific(out, conversion, prefix + !*sign, &hex, places < 0 ? hex.count - 1 : places, 'P');
}

void __put_float(struct output *out, const struct conversion *conversion, double value) {
    const char *sign = sign_prefix(is_negative(value), conversion->flags);
    int style = conversion->letter | 32, places = conversion->precision < 0 ? 6 : conversion->precision;
    /* An infinity or a NaN is recognised by its bits, since SPIM raises an exception when a NaN is compared. */
    if (size_class(value) >= size_class(HUGE_VAL)) {
        struct conversion spaced = *conversion;
        spaced.flags &= ~ZEROS;
        int after = __begin_field(out, &spaced, sign, 3);
        __put_text(out, &(isnan(value) ? "NANnan" : "INFinf")[conversion->letter == style ? 3 : 0], 3);
        __put_repeated(out, ' ', after);
        return;
    }
    if (style == 'a') {
        put_hexadecimal(out, conversion, sign, value);
        return;
    }
    struct decimal decimal;
    if (style == 'g' && places > 0) places--;
    to_decimal(&decimal, value, smaller(places, 2000) + (style != 'f'), style == 'f');
    if (style == 'g') {
        int exponent = decimal.point - 1;
        style = exponent < -4 || exponent > places ? 'e' : 'f';
        if (!(conversion->flags & ALTERNATE)) places = decimal.count - 1;
        if (style == 'f') places -= exponent;
        if (places < 0) places = 0;
    }
    if (style == 'e') put_scientific(out, conversion, sign, &decimal, places, 'E');
    else put_number(out, conversion, sign, &decimal, decimal.point, places, "", 0);
}
