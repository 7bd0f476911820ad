int outside(int value);
int outside_four(int first, int second, int third, int fourth);

// rule: A parameter survives a call, though the callee may change the argument registers and their home area.
// try: (11, -222, 3333, -44444)
int parameters_survive(int w, int x, int y, int z) {
    outside(1);
    return w + x * 2 + y * 3 + z * 4;
}

// rule: A local survives a call, though the callee may change the temporary registers and its home area.
// try: (5) (-40000)
int locals_survive(int x) {
    int first = x + 1;
    int second = x * 2;
    int third = x - 30;
    int fourth = x * x / 7;
    int fifth = 500 - x;
    int sixth = x / 3;
    outside_four(1, 2, 3, 4);
    return first + second * 2 + third * 3 + fourth % 1000 + fifth * 5 + sixth * 6;
}

// rule: The left operand survives a call in the right one.
// try: (7, 3) (-90, 1000)
int operand_survives(int x, int y) { return x * y - outside(y); }

// rule: The result of one call survives the next call.
// try: (7, 3) (-90, 1000)
int result_survives(int x, int y) { return outside(x) * 1000 - outside(y); }

// rule: Several operands survive the calls to their right.
// try: (7, 3)
int operands_survive(int x, int y) { return (x + 1) - ((y + 2) * ((x - y) - (outside(x) - (x * y + outside(y))))); }

// rule: A call may change HI and LO.
// try: (1234, 57) (-1234, 57)
int product_survives(int x, int y) {
    int product = x * y;
    int quotient = x / y;
    int rest = x % y;
    outside(0);
    return product + quotient * 7 + rest * 11;
}

// rule: A value survives each of many calls in a loop.
// try: (5, 3)
int survives_loop(int rounds, int step) {
    int total = 0;
    while (rounds > 0) {
        total = total * 3 + outside(rounds) * step;
        rounds = rounds - 1;
    }
    return total + step;
}

// rule: A function that calls on only one path keeps its return address and saved registers on both.
// try: (0, 9) (1, 9) (2, 9)
int calls_on_one_path(int which, int x) {
    int kept = x * 7;
    if (which == 0) return kept;
    if (which == 1) { outside(kept); return kept + x; }
    outside(x);
    outside(kept);
    return kept - x;
}

// rule: A parameter that has been assigned keeps its new value across a call.
// try: (4, 6)
int assigned_parameter(int x, int y) {
    x = x * 10;
    outside(y);
    y = y + x;
    outside(x);
    return x * 1000 + y;
}

// rule: A large constant that is needed on both sides of a call is not left in a temporary register.
// try: (9)
int constant_survives(int x) {
    int y = outside(x + 305419896);
    int z = outside(y - 305419896);
    return z + 305419896;
}
