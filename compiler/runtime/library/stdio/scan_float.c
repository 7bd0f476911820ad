/* Floating-point numbers from text (C11 7.22.1.3), correctly rounded.

   When the digits and the power of ten are both exact in a double, one operation gives the answer (Clinger, How
   to Read Floating Point Numbers Accurately, 1990). A few more digits are done in pairs of doubles. Otherwise the
   number is a ratio of large integers. */
#include <stdlib.h>

#include "../math/pair.h"
#include "scanner.h"

/* A tie between two doubles has at most 768 digits, so later ones matter only by not all being zero. */
enum { MAX_DECIMAL_DIGITS = 780, MAX_HEX_DIGITS = 20, MAX_EXPONENT = 100000000 };

/* The value digits * base^scale, or a little more if `inexact`. */
struct significand {
    struct big digits;
    int count, scale;
    bool inexact;
};

bool __accept(struct scanner *scanner, int wanted) {
    int c = peek(scanner);
    if (c != wanted && (wanted < 'a' || c != wanted - 32)) return false;
    advance(scanner);
    return true;
}

static bool accept_word(struct scanner *scanner, const char *word) {
    while (*word && __accept(scanner, *word)) word++;
    return !*word;
}

/* Reads digits with at most one point among them, and returns whether there was a digit. */
static bool scan_digits(struct scanner *scanner, unsigned base, struct significand *number) {
    int limit = base == 10 ? MAX_DECIMAL_DIGITS : MAX_HEX_DIGITS;
    bool after_point = false, any = false;
    u32 group = 0, weight = 1;
    for (;; advance(scanner)) {
        int c = peek(scanner);
        unsigned digit = digit_value(c);
        if (c == '.' && !after_point) {
            after_point = true;
            continue;
        }
        if (digit >= base) break;
        any = true;
        number->scale -= after_point;
        if (number->count == limit) {
            number->scale++;
            number->inexact |= digit != 0;
        } else if (digit != 0 || number->count > 0) {
            number->count++;
            group = group * base + digit, weight *= base;
            if (weight >= 1 << 28) __big_multiply_add(&number->digits, weight, group), group = 0, weight = 1;
        }
    }
    __big_multiply_add(&number->digits, weight, group);
    return any;
}

static int scan_exponent(struct scanner *scanner, char letter, size_t *good) {
    if (!__accept(scanner, letter)) return 0;
    bool negative = accept_sign(scanner);
    int exponent = 0;
    for (unsigned digit; (digit = peek(scanner) - '0') < 10; *good = scanner->taken) {
        advance(scanner);
        if (exponent < MAX_EXPONENT) exponent = exponent * 10 + digit;
    }
    return negative ? -exponent : exponent;
}

static void multiply_by_power_of_five(struct big *number, int power) {
    for (; power >= 13; power -= 13) __big_multiply_add(number, 1220703125, 0);
    u32 factor = 1;
    while (power-- > 0) factor *= 5;
    __big_multiply_add(number, factor, 0);
}

/* Divides by 10^power, finding the quotient bit by bit until there are more bits than the result can hold. */
static double round_quotient(struct significand *number, int power, enum precision precision) {
    struct big *rest = &number->digits, divisor;
    __big_set(&divisor, 1);
    multiply_by_power_of_five(&divisor, power);
    int excess = big_bit_length(rest) - big_bit_length(&divisor), bits = precision + 2;
    __big_shift_left(excess > 0 ? &divisor : rest, excess > 0 ? excess : -excess);
    u64 quotient = 0;
    for (int i = 0; i < bits; i++) {
        bool fits = __big_compare(rest, &divisor) >= 0;
        if (fits) __big_subtract(rest, &divisor);
        quotient = 2 * quotient + fits;
        __big_multiply_add(rest, 2, 0);
    }
    bool inexact = number->inexact || rest->length > 0;
    __big_set(rest, quotient);
    return __big_round(rest, excess - power - (bits - 1), inexact, precision);
}

static const double powers[] = {1e0,  1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,  1e8,  1e9,  1e10, 1e11,
                                1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22};

/* Rounds digits of up to 64 bits with an exponent of up to 44 in size. Returns 0 if the value is too near a tie to be
   sure. */
static double round_in_pairs(const struct big *digits, int exponent, enum precision precision) {
    int size = exponent < 0 ? -exponent : exponent;
    pair whole = ordered_sum(digits->length > 1 ? digits->words[1] * 0x1p32 : 0, digits->words[0]);
    pair power = exact_product(powers[size / 2], powers[size - size / 2]);
    pair value = exponent < 0 ? over(whole, power) : times(whole, power);
    if (precision == SINGLE) return (u32)bits_of(value.high) << 3 == 1u << 31 ? 0 : value.high;
    return value.high + value.low * (1 + 0x1p-30) == value.high ? value.high : 0;
}

static double round_decimal(struct significand *number, int exponent, enum precision precision) {
    struct big *digits = &number->digits;
    int exact_powers = precision == SINGLE ? 10 : 22;
    if (digits->length == 0) return 0;
    if (big_bit_length(digits) <= (int)precision && exponent >= -exact_powers && exponent <= exact_powers) {
        double value = digits->words[0] + (digits->length > 1 ? digits->words[1] * 0x1p32 : 0);
        return exponent < 0 ? value / powers[-exponent] : value * powers[exponent];
    }
    int reach = precision == SINGLE ? 18 : 44;
    if (digits->length <= 2 && exponent >= -reach && exponent <= reach) {
        double value = round_in_pairs(digits, exponent, precision);
        if (value != 0) return value;
    }
    if (number->count + exponent > 310) return range_error(HUGE_VAL);
    if (number->count + exponent < -330) return range_error(0);
    if (exponent < 0) return round_quotient(number, -exponent, precision);
    multiply_by_power_of_five(digits, exponent);
    return __big_round(digits, exponent, number->inexact, precision);
}

static double scan_named(struct scanner *scanner, size_t *good) {
    bool infinite = (peek(scanner) | 32) == 'i';
    if (!accept_word(scanner, infinite ? "inf" : "nan")) return 0;
    *good = scanner->taken;
    if (!infinite && __accept(scanner, '(')) {
        while (digit_value(peek(scanner)) < 36 || peek(scanner) == '_') advance(scanner);
        if (__accept(scanner, ')')) *good = scanner->taken;
    }
    if (infinite && accept_word(scanner, "inity")) *good = scanner->taken;
    return infinite ? HUGE_VAL : NAN;
}

static double scan_magnitude(struct scanner *scanner, enum precision precision, size_t *good) {
    int first = peek(scanner) | 32;
    if (first == 'i' || first == 'n') return scan_named(scanner, good);
    bool zero = __accept(scanner, '0');
    if (zero) *good = scanner->taken;
    bool hexadecimal = zero && __accept(scanner, 'x');
    struct significand number;
    number.digits.length = number.count = number.scale = 0;
    number.inexact = false;
    if (!scan_digits(scanner, hexadecimal ? 16 : 10, &number) && (hexadecimal || !zero)) return 0;
    *good = scanner->taken;
    int exponent = scan_exponent(scanner, hexadecimal ? 'p' : 'e', good);
    if (hexadecimal) return __big_round(&number.digits, exponent + 4 * number.scale, number.inexact, precision);
    return round_decimal(&number, exponent + number.scale, precision);
}

double __scan_float(struct scanner *scanner, enum precision precision, size_t *good) {
    *good = 0;
    bool negative = accept_sign(scanner);
    double value = scan_magnitude(scanner, precision, good);
    return negative && *good ? from_bits(bits_of(value) | 1ULL << 63) : value;
}

/* No number goes on past a zero byte, so the scanner needs no end. */
static double from_text(const char *text, char **end, enum precision precision) {
    struct scanner scanner = {(const byte *)text, NULL, 0, -1, NULL, NULL};
    while (is_space(peek(&scanner))) advance(&scanner);
    size_t good;
    double value = __scan_float(&scanner, precision, &good);
    if (end) *end = (char *)text + good;
    return value;
}

double strtod(const char *text, char **end) { return from_text(text, end, DOUBLE); }
float strtof(const char *text, char **end) { return from_text(text, end, SINGLE); }
long double strtold(const char *text, char **end) { return strtod(text, end); }
double atof(const char *text) { return strtod(text, NULL); }
