int outside(int value);

// rule: `?:` works out only the operand that it chooses.
// try: (0) (1) (-2) (65536)
int chooses(int x) { return x ? outside(10) : outside(20); }

// rule: `?:` gives its second operand if the condition holds, and otherwise its third.
// try: (3, 9) (9, 3) (-4, 2) (4, 4)
int extremes(int x, int y) { return (x < y ? x : y) * 100 + (x > y ? x : y) + (x == 4 ? 10000 : 0) + (y ? 0 : x); }

// rule: `?:` groups from the right.
// try: (-5) (0) (5) (50)
int chained(int x) { return x < 0 ? 1 : x == 0 ? 2 : x < 10 ? 3 : 4; }

// rule: An operand that waits for `?:` survives on both of its paths.
// try: (0, 6) (1, 6)
int waits(int x, int y) { return y * 1000 - (x ? outside(y) + 1 : y * y) * (x || y > 9 ? 2 : 3); }

// rule: `&` binds more tightly than `^`, and `^` more tightly than `|`.
// try: (12, 10, 6) (5, 3, 9)
int bit_order(int x, int y, int z) { return (x | y ^ z & x) * 10000 + (x ^ y & z) * 100 + (x & y | z ^ y); }

// rule: A shift binds less tightly than `+`, and more tightly than `<`.
// try: (3, 2) (1, 1)
int shift_order(int x, int y) { return (x << y + 1) * 100 + (x < 1 << y) * 10 + (256 >> y >> 1 == 32); }

// rule: A comparison binds more tightly than `&`, and `|` more tightly than `&&`.
// try: (2, 2) (6, 1) (1, 2)
int comparison_order(int x, int y) { return (x & y == 2) + (x | y && 0) * 10 + (~x & 7) * 100; }

// rule: Shifts and masks together pick out a field, with or without its sign.
// try: (305419896) (-1698898192) (-1)
int fields(int x) { return (x >> 12 & 255) + (x >> 28) * 1000 + (x & 255) * 100000 + ((x & 32767) << 4 >> 8); }

// rule: Masks and shifts together put a field into a word.
// try: (-1, 0) (0, 255) (305419896, 421)
int inserted(int x, int y) { return x & ~65280 | (y & 255) << 8; }

// rule: `~` combines with the other bit operators.
// try: (12, 10) (-1, 65536)
int inverted(int x, int y) { return ~(x | y) ^ (~x & y) ^ ~(x ^ 40000); }

// rule: A loop can take a word apart bit by bit.
// try: (0) (-1) (305419896) (-2147483648)
int count_bits(int x) {
    int count = 0;
    int i;
    for (i = 0; i < 32; i++) count += x >> i & 1;
    return count;
}

// rule: A sum of products is exact.
// try: (3, -4, 5, 6) (46340, 46340, -46340, 46339)
int products(int w, int x, int y, int z) { return w * x + y * z - w * 3; }
