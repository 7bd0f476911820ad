int outside(int value);

// rule: `for` tests before each round, and steps after it.
// try: (0) (1) (6)
int counted(int n) {
    int total = 0;
    int i;
    for (i = 0; i < n; i++) total = total * 10 + i + 1;
    return total * 10 + i;
}

// rule: `break` leaves the loop without running its step.
// try: (3) (20)
int broken(int stop) {
    int i;
    for (i = 0; i < 10; i++) { if (i == stop) break; }
    return i;
}

// rule: `continue` in a `for` goes on with the step.
// try: (9)
int continued(int n) {
    int total = 0;
    int i;
    for (i = 0; i < n; i++) { if (i % 3 == 1) continue; total = total * 5 + i; }
    return total;
}

// rule: `continue` in a `while` goes on with the condition.
// try: (8) (7)
int continued_while(int n) {
    int total = 0;
    while (n > 0) { n--; if (n % 2 == 0) continue; total = total * 10 + n; }
    return total;
}

// rule: `break` and `continue` belong to the innermost loop around them.
// try: (5)
int innermost(int n) {
    int total = 0;
    int i;
    int j;
    for (i = 0; i < n; i++) {
        for (j = 0; j < n; j++) {
            if (j == 1) continue;
            if (j > i) break;
            total = total * 2 + j;
        }
        total += 1000;
    }
    return total;
}

// rule: After an inner loop has ended, `break` and `continue` belong to the outer one again.
// try: (6)
int after_inner(int n) {
    int total = 0;
    int i;
    int j;
    for (i = 0; i < n; i++) {
        j = 0;
        while (j < 2) { total += outside(i); j++; }
        if (i == 1) continue;
        if (i == 4) break;
        total *= 3;
    }
    return total * 10 + i;
}

// rule: Any of the three parts of a `for` may be left out.
// try: (4)
int parts_left_out(int n) {
    int i = 0;
    int total = 0;
    for (; i < n;) total += ++i;
    for (;; i--) { if (i == 1) break; total *= 2; }
    for (;;) { if (++i > 5) return total * 10 + i; }
}

// rule: A loop may count down, in steps of any size.
// try: (10, 3) (-1, 1) (0, 1)
int downwards(int n, int step) {
    int total = 0;
    for (; n >= 0; n -= step) total = total * 11 + n + 1;
    return total;
}

// rule: Leaving a block by `break` or `continue` leaves the stack as it should be.
// try: (50)
int leaves_blocks(int n) {
    int total = 0;
    int i;
    for (i = 0; i < n; i++) {
        int values[2];
        values[0] = i;
        if (i % 2) { int odd = values[0]; total += odd; continue; }
        if (i > 40) { int last = outside(i); total += last; break; }
    }
    return total;
}
