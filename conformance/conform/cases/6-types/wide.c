long long outside_wide(long long value);
unsigned outside_unsigned(unsigned value);

char before_total = 1;
long long total = -81985529216486896LL;
unsigned long long largest = 18446744073709551615ULL;
unsigned high_bit = 2147483648u;
long long steps[3] = {1, -1, 4294967296LL};

// rule: An initialiser gives both words of a `long long`, the low one first.
// try: (0) (1) (2)
long long initialised(int i) { return total + steps[i] + before_total; }

// rule: Unsigned constants and globals may have their top bit set.
unsigned long long top_bits() { return largest - high_bit - 4000000000u; }

// rule: `++` and `--` carry between the two words.
// try: (4294967295) (4294967296) (-1) (0)
long long carries(long long x) { long long y = x; x++; --y; outside_wide(y); return x; }

// rule: A compound assignment changes both words in memory.
// try: (1, 4294967295) (2, -3)
long long compound(int i, long long x) { steps[i] += x; steps[i] *= 3; steps[i] >>= 1; return steps[i]; }

// rule: A product of two words is exact if one of them is first converted to `long long`.
// try: (2147483647, 2147483647) (-2147483648, 3) (-5, -7)
long long signed_product(int x, int y) { return (long long)x * y + 1; }

// rule: A product of two unsigned words is exact if one of them is first converted to `unsigned long long`.
// try: (4294967295, 4294967295) (2147483648, 3)
unsigned long long unsigned_product(unsigned x, unsigned y) { return (unsigned long long)x * y; }

// rule: A sum of wide products carries between the two words.
// try: (4294967295, -70000, 90000) (-1, 65536, 65536)
long long accumulated(long long sum, int x, int y) { sum += (long long)x * y; return sum - (long long)y * y; }

// rule: A product of two `unsigned` values wraps before it is widened.
// try: (65536, 65537)
long long narrow_product(unsigned x, unsigned y) { return x * y; }

// rule: A `long long` is true if either of its words is not zero.
// try: (0) (1) (4294967296) (-9223372036854775808)
int wide_truth(long long x) { int count = 0; if (x) count++; return count + (x ? 10 : 20) + (x && count) * 100; }

// rule: Both words of a `long long` survive a call.
// try: (81985529216486895, -4294967297)
long long survives(long long x, long long y) { return x - outside_wide(y) + (y - outside_wide(7)); }

// rule: The operands of `?:` are converted to a common type.
// try: (0, -1) (1, -1)
long long chosen(int which, int x) { outside_wide(which ? x : 1u); return which ? x : 5000000000LL; }

// rule: The count of a shift does not change the type of the result.
// try: (-64, 3)
long long shifted(int x, unsigned count) { long long wide_count = count; return (x >> count) + (x >> wide_count); }

// rule: An `int` that meets an `unsigned` in a compound assignment is converted to it.
// try: (-8, 2)
int divided(int x, unsigned y) { x /= y; return x; }

// rule: An unsigned loop may cross the top bit.
// try: (2147483646, 2147483650) (4294967294, 4294967295)
unsigned crosses(unsigned first, unsigned last) {
    unsigned sum = 0;
    for (; first < last; first++) sum += outside_unsigned(first);
    return sum;
}

// rule: Unsigned arithmetic wraps at each step.
// try: (1) (4000000000)
unsigned hashed(unsigned x) {
    int i;
    for (i = 0; i < 8; i++) { x = x * 2654435761u + 2147483647u; x = x << 13 | x >> 19; x ^= x >> 7; x -= 3000000000u; }
    return x;
}
