// A call in the right operand must not disturb the left one, wherever that is kept.
// test: call mixed(3, 4) = 207
// test: call nested(2) = 3

int square(int x) { return x * x; }

int difference(int x, int y) { return x - y; }

int mixed(int a, int b) { return (a + b) * square(a) - square(b) * (square(a + 1) - square(b + 1)); }

int nested(int a) { return difference(difference(square(a), 1), difference(7, difference(square(a + 1), a))); }
