// rule: `if` runs its statement when the condition is not zero.
int taken() { int x = 1; int result = 5; if (x) result = 6; return result; }

// rule: `if` skips its statement when the condition is zero.
int skipped() { int x = 0; int result = 5; if (x) result = 6; return result; }

// rule: Any value but zero is true.
int other_truths() {
    int even = 2;
    int negative = -1;
    int large = 65536;
    int least = -2147483647 - 1;
    int result = 0;
    if (even) result = result + 1;
    if (negative) result = result + 10;
    if (large) result = result + 100;
    if (least) result = result + 1000;
    if (!negative) result = result + 10000;
    return result;
}

// rule: After the first arm of an `if`, the `else` arm is skipped.
int first_arm() { int x = 3; int result = 0; if (x > 2) result = result + 1; else result = result + 20; return result; }

// rule: The `else` arm runs when the condition is zero.
int second_arm() {
    int x = 2;
    int result = 0;
    if (x > 2) result = result + 1; else result = result + 20;
    return result;
}

// rule: An `else` belongs to the nearest `if`.
int nearest_if() {
    int yes = 1;
    int no = 0;
    int result = 0;
    if (yes) if (no) result = result + 1; else result = result + 20;
    if (no) if (yes) result = result + 300; else result = result + 4000;
    return result;
}

// rule: Of a chain of `else if`, only the first arm whose condition holds is run.
int chain() {
    int x = 25;
    int result = 0;
    if (x < 10) result = result + 1;
    else if (x < 20) result = result + 20;
    else if (x < 30) result = result + 300;
    else if (x < 40) result = result + 4000;
    else result = result + 50000;
    return result;
}

// rule: Each `if` within another has labels of its own.
int nested() {
    int x = 5;
    int result = 0;
    if (x > 0) {
        if (x > 9) { result = 1; } else { result = 2; }
        result = result * 10;
        if (x > 4) { if (x == 6) { result = result + 3; } result = result + 4; }
    } else {
        if (x < -9) { result = 5; } else { result = 6; }
    }
    return result * 10 + 7;
}

// rule: A `return` within a block leaves the whole function, and gives its frame back.
int returns_from_block() {
    int x = 4;
    if (x == 4) {
        int inner = x * 2;
        if (inner == 8) { return inner + 1; }
        return 100;
    }
    return 200;
}

// rule: A block may declare locals, which leave those around it alone.
int block_locals() {
    int outer = 7;
    int result = 0;
    { int first = 20; result = result + first; }
    { int second = 300; { int third = 4000; result = result + third; } result = result + second; }
    if (outer < 0) { int unused = 1; result = unused; }
    return result + outer;
}

// rule: A block may be empty.
int empty_blocks() { int x = 1; if (x) {} else { x = 2; } if (!x) { x = 3; } else {} {} return x; }

// rule: A constant condition decides as any other does.
int constant_conditions() {
    int x = 0;
    if (1) x = x + 1;
    if (0) x = x + 20; else x = x + 300;
    while (0) x = 4;
    return x;
}

// rule: What comes after a branch runs only on its own path.
int after_branches() {
    int x = 0;
    int y = 10;
    if (x) { y = y + 1; }
    x = x + 2;
    if (x) { y = y * 2; } else { y = 0; }
    y = y + 3;
    return y * 10 + x;
}
