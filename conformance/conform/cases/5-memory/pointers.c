int outside(int value);

int table[6] = {10, 21, 32, 43, 54, 65};
int shared = 5;
int *remembered;
int *to_shared = &shared;
int *to_third = table + 2;
int *to_last = &table[5];

void exchange(int *p, int *q) { int held = *p; *p = *q; *q = held; }
int *larger(int *p, int *q) { if (*p > *q) return p; return q; }
int store_both(int *p, int *q) { *p = 1; *q = 2; return *p; }

// rule: A store through a pointer changes the variable that it points to.
// try: (3)
int through_pointer(int x) {
    int y = x;
    int *p = &y;
    *p = *p + 10;
    y = y * 2;
    return *p * 100 + y;
}

// rule: A callee can change a local whose address it is given.
// try: (1, 2)
int exchanged(int x, int y) { int first = x; int second = y; exchange(&first, &second); return first * 10 + second; }

// rule: A parameter has an address, whether it came in a register or on the stack.
// try: (1, 2, 3, 4, 5, 6)
int parameter_addresses(int p1, int p2, int p3, int p4, int p5, int p6) {
    exchange(&p1, &p6);
    exchange(&p4, &p5);
    outside(0);
    exchange(&p2, &p3);
    return ((((p1 * 10 + p2) * 10 + p3) * 10 + p4) * 10 + p5) * 10 + p6;
}

// rule: Adding to a pointer counts elements.
// try: (0) (3)
int added(int i) { int *p = table + i; return *p + *(p + 2) * 100 + *(1 + p) * 10000; }

// rule: Subtracting from a pointer counts elements, and an index may be negative.
// try: (-1) (-4)
int subtracted(int i) { int *p = &table[5]; return p[i] + *(p - 2) * 100 + *(p - -i) * 10000; }

// rule: The difference of two pointers counts elements, and may be negative.
// try: (5, 1) (1, 5) (2, 2)
int distance(int i, int j) { return &table[i] - &table[j]; }

// rule: `++`, `--` and `+=` move a pointer by whole elements.
// try: (2)
int stepped(int step) {
    int *p = table;
    int total = *p++;
    total = total * 100 + *++p;
    p += step;
    total = total * 100 + *p--;
    p -= 2;
    return total * 100 + *p;
}

// rule: Pointers into one array compare as their indices do.
// try: (1, 4) (4, 1) (3, 3)
int compared(int i, int j) {
    int *p = table + i;
    int *q = table + j;
    int count = 0;
    int *each;
    for (each = p; each < q; each++) count++;
    return (p < q) + (p == q) * 2 + (p >= q) * 4 + (p != q) * 8 + count * 100;
}

// rule: A null pointer is false, and any other is true.
// try: (0) (1)
int null_test(int wanted) { int *p = 0; if (wanted) p = &shared; if (p && *p == 5) return 1; return !p * 2; }

// rule: A function may return a pointer.
// try: (4, 9) (9, 4)
int returned(int x, int y) { *larger(&x, &y) = 0; return x * 10 + y; }

// rule: A pointer may point to a pointer.
// try: (7)
int twice_removed(int x) {
    int y = 1;
    int *p = &y;
    int **handle = &p;
    **handle = 2;
    *handle = &x;
    **handle = **handle + 30;
    return x * 10 + y;
}

// rule: Two pointers may point to the same variable.
int aliased() { int x = 0; int y = 0; int same = store_both(&x, &x); return same * 10 + store_both(&x, &y); }

// rule: A store through a pointer may change a global.
// try: (8)
int aliased_global(int x) {
    int before = shared;
    remembered = &shared;
    *remembered = x;
    return before * 100 + shared;
}

// rule: An array may hold pointers.
// try: (0) (1) (2)
int pointer_array(int i) {
    int x = 100;
    int *places[3];
    places[0] = &x;
    places[1] = &table[4];
    places[2] = table;
    return *places[i] + places[2][1];
}

// rule: A global pointer may start as the address of a global, or of an element of one.
int initialised() { return (to_shared == &shared) + *to_third * 10 + to_last[-1] * 1000; }
