int outside(int value);
void outside_note(int value);

// rule: `&&` makes the call on its right only if its left operand is not zero.
// try: (0, 5) (4, 0) (4, 2) (-1, 65536)
int both(int x, int y) { return outside(x) && outside(y); }

// rule: `||` makes the call on its right only if its left operand is zero.
// try: (0, 5) (4, 0) (0, 0) (-1, 2)
int either(int x, int y) { return outside(x) || outside(y); }

// rule: `&&` and `||` give 0 or 1, whatever their operands are.
// try: (0, 0) (0, -2) (2, 1) (65536, 0) (-4, -3)
int truths(int x, int y) { return (x && y) + (x || y) * 10 + (!x && y) * 100; }

// rule: Only the chosen arm of an `if` is run.
// try: (-5) (0) (1) (70000)
int arms(int x) {
    if (x < 0) outside_note(1); else if (x == 0) outside_note(2); else if (x > 1) outside_note(3); else outside_note(4);
    return x;
}

// rule: A value is true if it is not zero.
// try: (0) (1) (2) (-1) (65536) (-2147483648)
int is_true(int x) { if (x) outside_note(1); if (!x) outside_note(2); return 3; }

// rule: The condition of a loop is worked out once before each round, and once more at the end.
// try: (0) (4)
int condition_calls(int n) {
    int total = 0;
    while (outside(n) > 0) { total = total * 10 + n; n = n - 1; }
    return total;
}

// rule: An operand is worked out once, however often the instructions use it.
// try: (-17, 5)
int once(int x, int y) {
    return outside(x) % outside(y) + (outside(1) <= outside(2)) + outside(3) / 4 + outside(6) * 3;
}

// rule: A value that is set on one path does not show on the other.
// try: (1, 2) (2, 1) (5, 5) (-3, 3) (3, -3)
int chooses(int x, int y) {
    int low = x;
    int high = y;
    int size = x;
    if (x > y) { low = y; high = x; }
    if (size < 0) size = -size;
    if (x == y) high = 0;
    return low * 10000 + high * 100 + size;
}

// rule: A loop runs as often as its bounds say, which may be not at all.
// try: (0, 0) (3, 2) (-3, 4) (7, 8) (1, 30)
int rounds(int first, int last) {
    int total = 1;
    while (first < last) {
        if (first % 3 == 0) total = total + first; else total = total * 2 % 1009;
        first = first + 1;
    }
    return total;
}

// rule: Each `return` gives back the frame and the saved registers.
// try: (1) (2) (9) (97) (91)
int least_factor(int n) {
    int factor = 2;
    if (n < 2) return 0;
    while (factor * factor <= n) {
        if (n % factor == 0) return outside(factor) + n * 100;
        factor = factor + 1;
    }
    return n;
}
