int outside(int value);
int outside_five(int first, int second, int third, int fourth, int fifth);
int outside_nine(int p1, int p2, int p3, int p4, int p5, int p6, int p7, int p8, int p9);

// rule: Parameters on the stack are found above the frame, however large that is.
// try: (1, 2, 3, 4, 5, 6, 7)
int above_frame(int p1, int p2, int p3, int p4, int p5, int p6, int p7) {
    int first = outside(p5 * 10);
    int second = outside(p6 * 10);
    int third = outside(p7 * 10);
    return ((((((p1 * 9 + p2) * 9 + p3) * 9 + p4) * 9 + p5) * 9 + p6) * 9 + p7) + first * second * third;
}

// rule: A function may assign to a parameter that came on the stack.
// try: (1, 2, 3, 4, 5, 6)
int assigns_parameters(int p1, int p2, int p3, int p4, int p5, int p6) {
    p5 = p5 * 100 + p1;
    p6 = p6 * 100 + p2;
    outside(p3);
    p5 = p5 + p4;
    return p5 * 1000 + p6;
}

// rule: The room for outgoing arguments is that of the largest call, and no local lies in it.
// try: (100)
int largest_call(int x) {
    int first = x + 1;
    int second = x + 2;
    outside(first);
    outside_nine(1, 2, 3, 4, 5, 6, 7, 8, 9);
    outside_five(1, 2, 3, 4, second);
    return first * 1000 + second;
}

// rule: A callee may write over its arguments, so each call stores them afresh.
// try: (3, 50)
int same_arguments_again(int rounds, int x) {
    int total = outside_five(1, 2, 3, 4, x);
    total = total + outside_five(1, 2, 3, 4, x);
    while (rounds > 0) {
        total = total + outside_five(rounds, 2, 3, 4, x);
        rounds = rounds - 1;
    }
    return total + x;
}

// rule: Incoming and outgoing arguments on the stack keep apart.
// try: (11, 22, 33, 44, 55, 66)
int in_and_out(int p1, int p2, int p3, int p4, int p5, int p6) {
    int result = outside_nine(p6, p5, p4, p3, p2, p1, p6, p5, p1);
    return result + p5 * 100 + p6 * 10000;
}

// rule: `$sp` is aligned at a call whatever the number of locals is.
// try: (1)
int one_local(int x) { int y = outside(x); return y + outside_five(x, y, x, y, x); }

// rule: `$sp` is aligned at a call whatever the number of locals is.
// try: (1)
int two_locals(int x) { int y = outside(x); int z = outside(y + 1); return y + z + outside_five(x, y, z, y, x); }

// rule: Stack arguments that change places in a recursive call are all kept.
// try: (5, 1, 2, 3, 4, 5, 6) (0, 1, 2, 3, 4, 5, 6)
int rotates(int n, int p1, int p2, int p3, int p4, int p5, int p6) {
    if (n == 0) return ((((p1 * 10 + p2) * 10 + p3) * 10 + p4) * 10 + p5) * 10 + p6;
    return rotates(n - 1, p2, p3, p4, p5, p6, p1);
}
