int on_the_way_back(int n);

// rule: Recursion is limited only by the size of the stack.
// try: (100) (10000) = 50005000
int sum_to(int n) { if (n == 0) return 0; return sum_to(n - 1) + n; }

// rule: The locals of each of thousands of activations survive.
// try: (200) (5000) = 0
int keeps_locals(int n) {
    int triple = n * 3;
    int next = n + 1;
    int wrong = 0;
    if (n > 0) wrong = keeps_locals(n - 1);
    if (triple != n * 3 || next != n + 1) wrong = wrong + 1;
    return wrong;
}

// rule: The stack arguments of each of thousands of activations survive.
// try: (50, 1, 2, 3, 4, 5) (4000, 1, 2, 3, 4, 5) = 36001
int keeps_arguments(int n, int p1, int p2, int p3, int p4, int p5) {
    if (n == 0) return p1;
    return keeps_arguments(n - 1, p1, p3, p2, p5, p4) % 1000003 + p4 + p5;
}

// rule: Two functions may call each other thousands of times.
// try: (99) (6000) = 9000
int on_the_way_down(int n) { if (n == 0) return 0; return on_the_way_back(n - 1) + 1; }

int on_the_way_back(int n) { if (n == 0) return 0; return on_the_way_down(n - 1) + 2; }
