int outside(int value);

int total = 100;
int cells[4] = {1, 2, 3, 4};

// rule: `x++` gives the old value, and `++x` the new one.
// try: (5) (-1) (65535)
int increments(int x) { int old = x++; int fresh = ++x; return old * 10000 + fresh * 100 + x; }

// rule: `x--` gives the old value, and `--x` the new one.
// try: (5) (0) (65536)
int decrements(int x) { int old = x--; int fresh = --x; return old * 10000 + fresh * 100 + x; }

// rule: `++` and `--` work on globals, on elements and through pointers.
// try: (2)
int in_memory(int i) {
    int *p = &cells[0];
    int old = total++;
    old += cells[i]--;
    old += ++*p;
    old += (*p)++;
    return old * 10000 + total * 100 + cells[i] * 10 + cells[0];
}

// rule: `x -= y` subtracts the right side from the left, and likewise for the other arithmetic operators.
// try: (100, 7) (-100, 7)
int arithmetic(int x, int y) {
    x += y;
    outside(x);
    x -= y + 2;
    outside(x);
    x *= y - 1;
    outside(x);
    x /= y + 1;
    outside(x);
    x %= y;
    return x;
}

// rule: The bit operators have compound assignments too, and `>>=` keeps the sign.
// try: (4660, 3) (32769, 4)
int bits(int x, int y) {
    x <<= y;
    outside(x);
    x |= 98305;
    outside(x);
    x &= -4;
    outside(x);
    x ^= -65536;
    outside(x);
    x >>= y;
    return x;
}

// rule: The left side of a compound assignment is worked out once.
// try: (1)
int once(int i) {
    cells[i++] += 50;
    cells[outside(3)] *= 2;
    cells[outside(0)]++;
    return ((cells[0] * 100 + cells[1]) * 100 + cells[3]) * 10 + i;
}

// rule: The value of an assignment is what was stored.
// try: (3, 4)
int values(int x, int y) {
    int sum = (x += 2) * 10;
    sum += (cells[2] = y) + 1;
    total = cells[1] = sum -= 6;
    return total * 100 + cells[1] + x;
}

// rule: The address on the left of a compound assignment survives a call on its right.
// try: (2, 30)
int across_call(int i, int x) { cells[i] += outside(x); x -= outside(i); return cells[i] * 100 + x; }

// rule: `++` in a condition happens whichever way the condition goes.
// try: (3) (0)
int in_conditions(int n) {
    int rounds = 0;
    while (n--) rounds++;
    if (rounds++ == 3) rounds += 10;
    return rounds * 10 + n;
}
