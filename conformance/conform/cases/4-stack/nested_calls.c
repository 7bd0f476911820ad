int outside(int value);
int outside_four(int first, int second, int third, int fourth);
int outside_six(int first, int second, int third, int fourth, int fifth, int sixth);

int digits(int w, int x, int y, int z) { return w * 1000 + x * 100 + y * 10 + z; }
int six_digits(int u, int v, int w, int x, int y, int z) { return u * 100000 + v * 10000 + digits(w, x, y, z); }

// rule: An argument survives a call within a later argument.
// try: (5, 9)
int call_in_last(int x, int y) { return outside_four(x + 1, y + 2, x * y, outside(7)); }

// rule: An argument survives a call within an earlier argument.
// try: (5, 9)
int call_in_first(int x, int y) { return outside_four(outside(7), x + 1, y + 2, x * y); }

// rule: Every argument may be a call.
// try: (2)
int calls_in_all(int x) { return outside_four(outside(x), outside(x + 1), outside(x + 2), outside(x + 3)); }

// rule: An argument on the stack survives a call within another argument, which has stack arguments of its own.
// try: (10)
int stack_within_stack(int x) {
    return outside_six(x, outside_six(1, 2, 3, 4, 5, 6), x + 2, x + 3, x + 4, outside_six(7, 8, 9, 10, 11, 12));
}

// rule: An argument on the stack survives a call within an earlier argument.
// try: (10)
int stack_after_call(int x) { return outside_six(outside_six(1, 2, 3, 4, 5, 6), x, x + 2, x + 3, x + 4, x + 5); }

// rule: The stack is aligned at a call however many arguments and operands are waiting.
// try: (3)
int waiting_operands(int x) {
    return x + outside_six(x, x * outside(1), 3, 4, x - outside_four(1, x + outside(2), 3, 4), x + (x * outside(5)));
}

// rule: Calls of the same function nest to any depth.
// try: (1, 2)
int same_function(int x, int y) {
    return digits(x, digits(0, 0, 0, y), digits(0, 0, digits(0, 0, 0, 0), 3), digits(0, 0, 0, digits(0, 0, 0, 4)));
}

// rule: Calls with stack arguments nest within the functions of one file too.
// try: (1, 2)
int own_functions(int x, int y) {
    return six_digits(x, y, six_digits(0, 0, 0, 0, 0, 3), 4, six_digits(0, 0, 0, 0, 0, 5), digits(0, 0, 0, 6));
}

// rule: A recursive call may be an argument of another.
// try: (2, 3) (3, 2)
int ackermann(int m, int n) {
    if (m == 0) return n + 1;
    if (n == 0) return ackermann(m - 1, 1);
    return ackermann(m - 1, ackermann(m, n - 1));
}

// rule: An argument survives `&&`, `||` and division within another argument.
// try: (0, 7) (6, 7)
int branches_in_arguments(int x, int y) {
    return outside_six(x + 1, x && outside(y), y / 2, x || outside(y + 1), y % 4, x && y);
}
