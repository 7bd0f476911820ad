// rule: `*` binds more tightly than `+` and `-`.
int product_first() { int x = 2; int y = 3; int z = 7; return x + y * z - z * x; }

// rule: `/` and `%` bind more tightly than `+` and `-`.
int quotient_first() { int x = 20; int y = 6; return x + x / y - x % y * 5 + 100 % y; }

// rule: `-` groups from the left.
int difference_from_left() { int x = 100; int y = 30; int z = 7; return x - y - z; }

// rule: `+` and `-` bind equally, and group from the left.
int sum_from_left() { int x = 100; int y = 30; int z = 7; return x - y + z; }

// rule: `/` groups from the left.
int quotient_from_left() { int x = 1000; int y = 20; int z = 5; return x / y / z; }

// rule: `*`, `/` and `%` bind equally, and group from the left.
int product_from_left() { int x = 17; int y = 5; int z = 3; return x / y * z + x * y % z * 100 + x % y * z * 1000; }

// rule: `*` and `/` bind equally, and group from the left.
int product_then_quotient() { int x = 17; int y = 5; int z = 3; return x * y / z; }

// rule: Arithmetic binds more tightly than a comparison.
int arithmetic_first() { int x = 3; int y = 4; return (x + 5 < y * 3) + (x - 1 == y - 2) * 2 + (9 > x + 9) * 4; }

// rule: `<` and `>` bind more tightly than `==` and `!=`.
int order_first() { int x = 3; int y = 4; return (0 == x > y) + (x != x < y) * 2 + (2 == x < y) * 4; }

// rule: Comparisons group from the left.
int comparisons_from_left() {
    int x = 5;
    int y = 4;
    int z = 3;
    return (x > y > z) + (x == x == 1) * 2 + (z < y < 2) * 4;
}

// rule: A unary operator binds more tightly than a binary one.
int unary_first() { int x = 5; int y = 0; return -x + 8 + !y * 100 + (!x + 3) * 1000; }

// rule: Brackets come before all operators.
int brackets() { int x = 2; int y = 3; int z = 7; return (x + y) * (z - (y - x)) - ((z)) % (x + y); }

// rule: The left operand survives while the right one is worked out.
int leaning_right() { int x = 5; int y = 11; return x * 2 - (y * 3 - (x * 4 - (y * 5 - (x + y)))); }

// rule: The results of both operands survive until they are used.
int balanced() {
    int x = 5;
    int y = 11;
    int z = -3;
    return ((x + y) * (x - z) - (y - z) * (z + 1)) * ((y / x + y % x) - (z * z - x * y));
}

// rule: A quotient, a remainder and a product in one expression do not disturb each other.
int several_products() { int x = 1234; int y = 57; return x / y * (x % y) + x * y / (y % 10) - x % (y / 4); }

// rule: A long chain of operators needs no more registers than a short one.
int long_chain() {
    int x = 3;
    return x + 1 + x + 2 + x + 3 + x + 4 + x + 5 + x + 6 + x + 7 + x + 8 + x + 9 + x + 10 + x + 11 - x * 12 - x * 13;
}
