int outside(int value);

int first_zeros[3];
int counter;
int start = 305419896;
int negative = -40000;
int zeros[6];
int more_zeros[4];
int last_zero;
int primes[5] = {2, 3, 5, 7, 11};
int partly[5] = {-1, 70000};
int last = 9;

// rule: A global without an initialiser starts as zero.
// try: (0) (5)
int starts_as_zero(int i) { return counter + zeros[i]; }

// rule: A global starts with the value of its initialiser.
int initialised() { return start + negative + last; }

// rule: The elements of an initialised array come in order.
// try: (0) (2) (4)
int prime(int i) { return primes[i]; }

// rule: The elements that an initialiser leaves out are zero.
// try: (0) (1) (2) (4)
int partly_given(int i) { return partly[i]; }

// rule: A global keeps its value from one call to the next.
// try: (5) (70000) (-1)
int accumulates(int x) { counter = counter + x; return counter; }

void bump() { counter = counter + 1; }

// rule: A global is read again after a call, which may have changed it.
int changed_by_callee() {
    int before = counter;
    bump();
    before = before + counter;
    bump();
    return before * 2 + counter;
}

// rule: A global is stored before a call, which may read it.
// try: (4)
int seen_by_callee(int x) { counter = x; x = accumulates(10); counter = counter * 2; return x * 100 + counter; }

// rule: Each global has a place of its own, as large as its type.
// try: (-1)
int neighbours(int x) {
    int i;
    for (i = 0; i < 6; i++) zeros[i] = x;
    for (i = 0; i < 3; i++) first_zeros[i] = x * 3;
    outside(more_zeros[0] + more_zeros[3] + last_zero);
    for (i = 0; i < 4; i++) more_zeros[i] = x * 2;
    outside(first_zeros[2] + zeros[0] * 10 + zeros[5] * 100 + last_zero);
    for (i = 0; i < 5; i++) partly[i] = x;
    return counter + start + negative + primes[0] + primes[4] + last;
}

// rule: The address of a global is not left in a temporary register across a call.
// try: (3)
int address_survives(int i) {
    primes[i] = outside(100);
    last = outside(200) + primes[i];
    return last + primes[i - 1];
}
