/* A double as bits: a sign, 11 of exponent and 52 of fraction (IEEE 754). */
#ifndef BITS_H
#define BITS_H

#include <math.h>

#include "../internal.h"

enum { BIAS = 1023, FRACTION_BITS = 52 };

union double_bits {
    double value;
    u64 bits;
};

INLINE u64 bits_of(double value) { return (union double_bits){.value = value}.bits; }
INLINE double from_bits(u64 bits) { return (union double_bits){.bits = bits}.value; }
INLINE bool is_negative(double value) { return high_half(bits_of(value)) >> 31; }
INLINE int exponent_field(double value) { return high_half(bits_of(value)) >> 20 & 0x7ff; }
INLINE double magnitude(double value) { return __builtin_fabs(value); }
INLINE double with_sign_of(double size, double sign) { return is_negative(sign) ? -size : size; }

/* Returns an integer that rises with the magnitude, and is quicker to compare than a double. A NaN's is above those of
   all finite numbers. */
INLINE u32 size_class(double value) { return high_half(bits_of(value)) << 1; }

INLINE bool has_size_between(double value, double low, double high) {
    return size_class(value) - size_class(low) < size_class(high) - size_class(low);
}

/* Returns the value with the last `dropped` bits of its fraction cleared, which may be up to 32. */
INLINE double shortened(double value, int dropped) { return from_bits(bits_of(value) & -(1ULL << dropped)); }

/* The exponent must be from -1022 to 1023. */
INLINE double power_of_two(int exponent) { return from_bits(from_halves((u32)(exponent + BIAS) << 20, 0)); }

/* Splits a finite magnitude into an integer of at most 53 bits, times 2 to the `exponent`. */
INLINE u64 decompose(double value, int *exponent) {
    int field = exponent_field(value);
    u64 fraction = bits_of(value) & ((1ULL << FRACTION_BITS) - 1);
    *exponent = (field ? field : 1) - BIAS - FRACTION_BITS;
    return field ? fraction | 1ULL << FRACTION_BITS : fraction;
}

INLINE int leading_zeros(u64 bits) {
    return high_half(bits) ? __builtin_clz(high_half(bits)) : 32 + __builtin_clz((u32)bits);
}

INLINE double domain_error(void) {
    errno = EDOM;
    return NAN;
}

INLINE double range_error(double result) {
    errno = ERANGE;
    return result;
}

/* Sets errno if a result whose true value is finite and not zero has overflowed or underflowed. */
INLINE double check_range(double result) {
    return result == 0 || magnitude(result) == HUGE_VAL ? range_error(result) : result;
}

INLINE float narrow(double value) {
    float result = value;
    if (has_size_between(value, 0x1p-126, 0x1p127)) return result;
    return result != value && (result == 0 || magnitude(result) == HUGE_VAL) ? range_error(result) : result;
}

#endif
