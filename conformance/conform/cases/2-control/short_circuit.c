// rule: `&&` does not work out its right operand if the left one is zero.
int both_stops() { int no = 0; int x = 5; int result = no && (x = 6); return x * 10 + result; }

// rule: `&&` works out its right operand if the left one is not zero.
int both_goes_on() { int yes = 2; int x = 5; int result = yes && (x = 4); return x * 10 + result; }

// rule: `||` does not work out its right operand if the left one is not zero.
int either_stops() { int yes = -3; int x = 5; int result = yes || (x = 6); return x * 10 + result; }

// rule: `||` works out its right operand if the left one is zero.
int either_goes_on() { int no = 0; int x = 5; int result = no || (x = 6); return x * 10 + result; }

// rule: In a condition too, `&&` and `||` stop as soon as the answer is known.
int in_conditions() {
    int no = 0;
    int x = 1;
    int result = 0;
    if (no && (x = 2)) result = result + 10;
    if (!no || (x = 3)) result = result + 200;
    if (no != 0 && 100 / no > 1) result = result + 3000;
    return result + x;
}

// rule: `&&` and `||` take their operands as truths, and not bit by bit.
int not_bitwise() {
    int one = 1;
    int two = 2;
    int four = 4;
    return (one && two) + (two || four) * 10 + (0 || four) * 100;
}

// rule: `&&` binds more tightly than `||`.
int both_first() {
    int yes = 1;
    int no = 0;
    return (yes || no && no) + (no && no || yes) * 10 + ((yes || no) && no) * 100;
}

// rule: A comparison binds more tightly than `&&` and `||`.
int comparison_first() { int x = 5; return (x == 5 && x != 1) + (x < 0 || x > 4) * 10 + (2 == x && 0 == 0) * 100; }

// rule: The left operand of `&&` and `||` is worked out before the right one.
int in_order() { int x = 0; int result = (x = 3) && (x = x * 2) && (x = x + 1); return x * 10 + result; }

// rule: An operand that waits for `&&` or `||` survives on both of its paths.
int within_arithmetic() { int x = 7; int no = 0; return x * 100 + (no && x) * 10 + (x * 3 - (x || no) * (no || x)); }

// rule: `!`, `&&` and `||` combine in any way, as values and as conditions.
int truth_table() {
    int row = 0;
    int result = 0;
    while (row < 8) {
        int x = row % 2;
        int y = row / 2 % 2 * 5;
        int z = -(row / 4);
        result = result * 7 + (x && y || z) + (!(x || y) && !z);
        if (!(x && !y) && (z || !x) || y && !z) result = result + 3;
        row = row + 1;
    }
    return result;
}
