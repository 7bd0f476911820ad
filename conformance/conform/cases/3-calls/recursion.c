int outside(int value);
int is_odd(int n);

// rule: Each activation has its own parameters and return address.
// try: (0) (1) (5) (12)
int factorial(int n) { if (n < 2) return 1; return n * factorial(n - 1); }

// rule: The result of one recursive call survives the next.
// try: (2) (13)
int fibonacci(int n) { if (n < 2) return n; return fibonacci(n - 1) + fibonacci(n - 2); }

// rule: A call in tail position works out all its arguments before it changes a parameter.
// try: (1071, 462) (17, 5000)
int divisor(int x, int y) { if (y == 0) return x; return divisor(y, x % y); }

// rule: Two functions may call each other.
// try: (10) (31)
int is_even(int n) { if (n == 0) return 1; return is_odd(n - 1); }

int is_odd(int n) { if (n == 0) return 0; return is_even(n - 1); }

// rule: Each activation has its own locals.
// try: (6)
int own_locals(int n) {
    int before = n * 3;
    int after = 0;
    if (n > 0) after = own_locals(n - 1);
    return after * 4 + before + outside(n);
}

// rule: Parameters that change places in a recursive call are all kept.
// try: (4, 1, 2, 3)
int towers(int n, int source, int target, int spare) {
    int moves = 0;
    if (n == 0) return 0;
    moves = towers(n - 1, source, spare, target);
    moves = moves * 2 + source * 3 + target;
    return (moves + towers(n - 1, spare, target, source)) % 100003;
}
