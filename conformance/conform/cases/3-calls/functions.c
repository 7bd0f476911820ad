void outside_note(int value);
int defined_later(int x, int y);

int seven(void) { return 7; }
int digits(int w, int x, int y, int z) { return w * 1000 + x * 100 + y * 10 + z; }
int changes_parameter(int x) { x = x + 50; return x; }
int busy(int x) { int first = x * 3; int second = x - 8; int third = first * second; return third - first / 2; }
void does_nothing() {}

// rule: Arguments reach the parameters in order.
// try: (1, 2) (9, 4)
int in_order(int x, int y) { return digits(x, y, x + 2, y + 2); }

// rule: Working out one argument does not destroy a parameter that a later argument needs.
// try: (1, 2, 3, 4)
int from_parameters(int w, int x, int y, int z) { return digits(z - w, w + x, y - x + w, w) + 1; }

// rule: A function may be called before it is defined, once it has a prototype.
// try: (30, 4)
int calls_ahead(int x, int y) { return defined_later(y, x) + seven(); }

int defined_later(int x, int y) { return x - y * 2; }

// rule: Arguments are passed by value.
// try: (3)
int by_value(int x) { int y = changes_parameter(x); return x * 100 + y; }

// rule: The locals of a callee do not overlap those of its caller.
// try: (12)
int separate_locals(int x) {
    int first = x + 1;
    int second = x + 2;
    int third = busy(x);
    return first * 10000 + second * 100 + third + busy(first);
}

// rule: A `void` function returns when it reaches its last brace.
// try: (6)
void falls_off(int x) { outside_note(x); does_nothing(); outside_note(x + 1); }

// rule: `return` without a value leaves a `void` function.
// try: (0) (1)
void returns_early(int x) {
    if (x) { outside_note(10); return; }
    outside_note(20);
}

// rule: A result may be ignored.
// try: (2)
int ignores_results(int x) { seven(); busy(x); falls_off(x); return x; }

int third_link(int x) { outside_note(x); return x + 3; }
int second_link(int x) { return third_link(x * 2) * 5; }

// rule: Each function in a chain of calls returns to its own caller.
// try: (4)
int first_link(int x) { return second_link(x + 1) - x; }
