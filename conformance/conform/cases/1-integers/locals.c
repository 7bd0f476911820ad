// rule: A local holds what was last assigned to it.
int assigned_twice() {
    int x;
    x = 5;
    x = 305419896;
    return x;
}

// rule: Each local has a place of its own.
int eight_locals() {
    int first = 1;
    int second = 2;
    int third = 3;
    int fourth = 4;
    int fifth = 5;
    int sixth = 6;
    int seventh = 7;
    int eighth = 8;
    first = first * 10 + second;
    first = first * 10 + third;
    first = first * 10 + fourth;
    first = first * 10 + fifth;
    first = first * 10 + sixth;
    first = first * 10 + seventh;
    return first * 10 + eighth;
}

// rule: A local holds all 32 bits, and a store to it leaves its neighbours alone.
int whole_words() {
    int low = -1;
    int middle = 2023406814;
    int high = -1;
    low = 0;
    high = -65536;
    return middle + low + high;
}

// rule: Assignment copies a value, so a later change of the original does not show.
int copied() {
    int x = 7;
    int y = x;
    x = x + 100;
    return y * 1000 + x;
}

// rule: Two locals can be exchanged through a third.
int exchanged() {
    int x = 3;
    int y = 8;
    int held = x;
    x = y;
    y = held;
    return x * 10 + y;
}

// rule: An operator leaves the locals that are its operands as they were.
int operands_survive() {
    int x = 17;
    int y = 5;
    int z = x / y + x % y + x * y + -x + !y + (x < y) + (x - y) + (x == y);
    return z * 10000 + x * 100 + y;
}

// rule: An assignment reads all of its right side before it changes its left.
int reads_itself() {
    int x = 6;
    int y = 20;
    x = y - x * x + x;
    y = 100 / y - y;
    return x * 100 + y;
}

// rule: `=` groups from the right, and its value is what was assigned.
int chained() {
    int x;
    int y;
    int z;
    x = y = 9;
    z = (y = 4) + 1;
    return x * 100 + y * 10 + z;
}

// rule: Names that begin alike, or begin like a keyword, are different names.
int similar_names() {
    int total = 1;
    int total2 = 20;
    int integer = 300;
    int returned = 4000;
    int Total = 50000;
    return total + total2 + integer + returned + Total;
}

// rule: `return` leaves the function at once.
int returns_early() {
    int x = 1;
    return x;
    x = 2;
    return x;
}

// rule: A comment runs to the end of its line.
int commented() {
    int x = 8; // x = 9;
    // x = 10;
    return x / 2; // 4
}

// rule: A statement leaves nothing behind in a register or on the stack.
int many_statements() {
    int x = 1;
    x = x + 1; x = x * 3; x = x - 2; x = x * 5; x = x + 7; x = x * 2; x = x - 9; x = x * 3; x = x + 4; x = x * 7;
    x = x - 1; x = x * 2; x = x + 5; x = x / 3; x = x + 8; x = x * 9; x = x - 4; x = x % 997; x = x + 6; x = x * 4;
    return x;
}
